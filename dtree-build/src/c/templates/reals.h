/* A score is the bits of a 64-bit float. Where a double is another size, or the compiler may round
 * it otherwise, integers work out the same bits. They also take less flash than a compiler's routines. */
#define $$_SIGN_ UINT64_C(0x8000000000000000)
#define $$_ONE_ UINT64_C(0x3ff0000000000000)

#if defined(__SIZEOF_DOUBLE__) && __SIZEOF_DOUBLE__ == 8 && defined(__FLT_EVAL_METHOD__) && \
    __FLT_EVAL_METHOD__ != 2 && !defined(__FAST_MATH__) && !defined($$_SOFTWARE_FLOATS) && \
    !(defined(__SOFTFP__) && defined(__OPTIMIZE_SIZE__))
static inline double $_to_double_(uint64_t bits) {
    union { uint64_t bits; double value; } both = {bits};
    return both.value;
}

/* It is volatile so that no product is fused with a sum. */
static inline uint64_t $_stored_(double value) {
    volatile union { double value; uint64_t bits; } both = {value};
    return both.bits;
}

/* It is volatile so that no quotient becomes a product with a reciprocal, and no + 0 is dropped. */
static inline double $_opaque_(uint64_t bits) {
    volatile double value = $_to_double_(bits);
    return value;
}

static inline uint64_t $_plus_(uint64_t a, uint64_t b) { return $_stored_($_to_double_(a) + $_opaque_(b)); }
static inline uint64_t $_times_(uint64_t a, uint64_t b) { return $_stored_($_to_double_(a) * $_to_double_(b)); }
static inline uint64_t $_over_(uint64_t a, uint64_t b) { return $_stored_($_to_double_(a) / $_opaque_(b)); }
static inline uint64_t $_from_int_(int32_t whole) { return $_stored_((double)whole); }
static inline int $_to_int_(uint64_t real) { return (int)$_to_double_(real); }
static inline uint64_t $_widen_(uint32_t bits) { return $_stored_((double)$_to_float_(bits)); }

static inline uint32_t $_narrow_(uint64_t real) {
    union { float value; uint32_t bits; } both = {(float)$_to_double_(real)};
    return both.bits;
}
#else
#ifdef __GNUC__
#define $$_SHARED_ static __attribute__((noinline, unused))
#else
#define $$_SHARED_ static inline
#endif

static inline int $_exponent_(uint64_t real) { return (int)(real << 1 >> 53); }
static inline uint64_t $_mantissa_(uint64_t real) { return $_exponent_(real) ? real << 11 | $$_SIGN_ : 0; }

/* The mantissa's lowest bit is set if any below it were lost. What underflows is too small for any float. */
$$_SHARED_ uint64_t $_round_(uint64_t sign, int exponent, uint64_t mantissa) {
    if (mantissa == 0) return 0;
    for (; mantissa < $$_SIGN_; mantissa <<= 1) exponent--;
    if (exponent < 1) return 0;
    if (exponent > 2046) return (sign & $$_SIGN_) | (uint64_t)2047 << 52;
    mantissa = (mantissa >> 11) + ((mantissa & 0x7ff) + (mantissa >> 11 & 1) > 0x400);
    return (sign & $$_SIGN_) + ((uint64_t)(exponent - 1) << 52) + mantissa;
}

$$_SHARED_ uint64_t $_plus_(uint64_t a, uint64_t b) {
    uint64_t large = a << 1 < b << 1 ? b : a, small = a ^ b ^ large;
    uint64_t own = $_mantissa_(large) >> 1, other = $_mantissa_(small) >> 1;
    for (int gap = $_exponent_(large) - $_exponent_(small); gap > 0 && other > 1; gap--) {
        other = other >> 1 | (other & 1);
    }
    return $_round_(large, $_exponent_(large) + 1, (a ^ b) >> 63 ? own - other : own + other);
}

$$_SHARED_ uint64_t $_times_(uint64_t a, uint64_t b) {
    uint64_t product = 0, term = $_mantissa_(a) >> 1;
    for (uint64_t rest = $_mantissa_(b) >> 11; rest != 0; rest >>= 1) {
        product = (product >> 1 | (product & 1)) + (rest & 1 ? term : 0);
    }
    return $_round_(a ^ b, $_exponent_(a) + $_exponent_(b) - 1022, product);
}

$$_SHARED_ uint64_t $_over_(uint64_t a, uint64_t b) {
    uint64_t quotient = 0, rest = $_mantissa_(a) >> 1, divisor = $_mantissa_(b) >> 1;
    for (int bit = 0; bit < 64; bit++, rest <<= 1) {
        quotient = quotient << 1 | (rest >= divisor);
        if (rest >= divisor) rest -= divisor;
    }
    return $_round_(a ^ b, $_exponent_(a) - $_exponent_(b) + 1023, quotient | (rest != 0));
}

static inline uint64_t $_from_int_(int32_t whole) {
    return $_round_(whole < 0 ? $$_SIGN_ : 0, 1023 + 31, (uint64_t)(whole < 0 ? -whole : whole) << 32);
}

static inline int $_to_int_(uint64_t real) {
    int whole = $_exponent_(real) < 1023 ? 0 : (int)($_mantissa_(real) >> (1023 + 63 - $_exponent_(real)));
    return real >> 63 ? -whole : whole;
}

static inline uint64_t $_widen_(uint32_t bits) {
    int exponent = (int)(bits << 1 >> 24);
    uint64_t mantissa = (uint64_t)(bits & 0x7fffff) << 40 | (exponent ? $$_SIGN_ : 0);
    return $_round_((uint64_t)bits << 32, (exponent ? exponent : 1) + 896, mantissa);
}

static inline uint32_t $_narrow_(uint64_t real) {
    int exponent = $_exponent_(real) - 896;
    uint32_t sign = (uint32_t)(real >> 63) << 31;
    uint32_t mantissa = (uint32_t)($_mantissa_(real) >> 32) | ((uint32_t)$_mantissa_(real) != 0);
    if (exponent > 254) return sign | 0x7f800000u;
    for (; exponent < 1; exponent++) mantissa = mantissa >> 1 | (mantissa & 1);
    return sign + ((uint32_t)(exponent - 1) << 23) + (mantissa >> 8) + ((mantissa & 0xff) + (mantissa >> 8 & 1) > 0x80);
}

static inline double $_to_double_(uint64_t bits) {
    union { uint64_t bits; double value; } both = {bits};
    return sizeof(double) == 8 ? both.value : (double)$_to_float_($_narrow_(bits));
}
#endif

static inline uint64_t $_minus_(uint64_t a, uint64_t b) { return $_plus_(a, b ^ $$_SIGN_); }

static inline bool $_exceeds_(uint64_t a, uint64_t b) {
    return (a >> 63 ? 0 - a : a | $$_SIGN_) > (b >> 63 ? 0 - b : b | $$_SIGN_);
}
