/* Reads a count in Elias's gamma code, and moves past it. */
static inline uint32_t $_count_($_address_ stream, uint32_t *at) {
    unsigned width = 0;
    while (!$_bits_(stream, *at, 1)) {
        ++*at;
        ++width;
    }
    uint32_t low = $_bits_(stream, *at, width + 1) >> 1;
    *at += width + 1;
    return ((uint32_t)1 << width) - 1 + low;
}
