static inline float $_to_float_(uint32_t bits) {
    union { uint32_t bits; float value; } both = {bits};
    return both.value;
}
