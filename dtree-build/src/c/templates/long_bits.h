static inline uint64_t $_long_bits_($_address_ stream, uint32_t at, unsigned width) {
    return (uint64_t)$_bits_(stream, at + 32, width - 32) << 32 | $_bits_(stream, at, 32);
}
