/* A @ty is compared by a key that sorts as it does. That needs no floating-point unit, and no
 * compiler flag changes it. Both zeros have one key, and NaN is missing. */
static inline uint@bits{}_t $_@name{}_bits_(@ty value) {
    union { @ty value; uint@bits{}_t bits; } both = {value};
    return both.bits;
}

static inline uint@bits{}_t $_@name{}_key_(@ty value) {
    uint@bits{}_t bits = $_@name{}_bits_(value);
    return bits >> @sign ? 0 - bits : bits | (uint@bits{}_t)1 << @sign;
}

static inline bool $_is_@name{}_(@ty value) {
    return $_@name{}_bits_(value) << 1 <= @limit;
}

static inline bool $_@name{}_at_most_(@ty value, @ty threshold) {
    return $_is_@name{}_(value) && $_@name{}_key_(value) <= $_@name{}_key_(threshold);
}

static inline bool $_@name{}_above_(@ty value, @ty threshold) {
    return $_is_@name{}_(value) && $_@name{}_key_(value) > $_@name{}_key_(threshold);
}
