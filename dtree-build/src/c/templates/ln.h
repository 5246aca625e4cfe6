/* ln(1 + y) = 2 artanh(y / (2 + y)), by its series, for y from 0 to 1. */
static inline uint64_t $_ln_1p_(uint64_t y) {
    uint64_t s = $_over_(y, $_plus_($_from_int_(2), y)), sum = 0;
    for (int n = 17; n >= 0; n--) {
        sum = $_plus_($_over_($$_ONE_, $_from_int_(2 * n + 1)), $_times_(sum, $_times_(s, s)));
    }
    return $_times_($_plus_(s, s), sum);
}
