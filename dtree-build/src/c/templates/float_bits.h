/* Sums and ratios of floats, by their bits, for zero and normal numbers. */
static inline uint32_t $_f32_round_(uint32_t sign_and_exponent, uint32_t mantissa) {
    if (mantissa == 0) return 0;
    for (; !(mantissa >> 31); mantissa <<= 1) sign_and_exponent--;
    return ((sign_and_exponent - 1) << 23) + (mantissa >> 8) + ((mantissa & 0xff) + (mantissa >> 8 & 1) > 0x80);
}

static inline uint32_t $_f32_add_(uint32_t a, uint32_t b) {
    uint32_t large = a << 1 < b << 1 ? b : a, small = a ^ b ^ large;
    if (small << 1 == 0) return large;
    uint32_t own = (large << 8 | 0x80000000u) >> 1, other = (small << 8 | 0x80000000u) >> 1;
    for (uint32_t exponent = small << 1 >> 24; exponent < large << 1 >> 24; exponent++) {
        other = other >> 1 | (other & 1);
    }
    return $_f32_round_((large >> 23) + 1, (a ^ b) >> 31 ? own - other : own + other);
}

static inline uint32_t $_f32_ratio_(uint32_t count, uint32_t total) {
    uint32_t quotient = 0, exponent = 127 + 32;
    for (; count != 0 && !(quotient >> 31); count <<= 1, exponent--) {
        quotient = quotient << 1 | (count >= total);
        if (count >= total) count -= total;
    }
    return $_f32_round_(exponent, quotient | (count != 0));
}
