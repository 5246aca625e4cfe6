static inline uint64_t $_link_(uint64_t raw) {
    uint64_t x = $_times_(raw, @scale);
    return $_plus_(@amount, 0);
}
