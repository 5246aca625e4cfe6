/* e^x = 2^k e^r, with Taylor's series for the small r. */
static inline uint64_t $_exp_(uint64_t x) {
    const uint64_t sign = x & $$_SIGN_, limit = @limit;
    if ((x ^ sign) > limit) x = limit | sign;
    int k = $_to_int_($_plus_($_times_(x, @log_e), sign | @half));
    uint64_t r = $_minus_(x, $_times_($_from_int_(k), @high));
    r = $_minus_(r, $_times_($_from_int_(k), @low));
    uint64_t sum = $$_ONE_;
    for (int n = 13; n > 0; n--) {
        sum = $_plus_($$_ONE_, $_times_(sum, $_times_(r, $_over_($$_ONE_, $_from_int_(n)))));
    }
    return $_times_($_times_(sum, (uint64_t)(1023 + k / 2) << 52), (uint64_t)(1023 + k - k / 2) << 52);
}
