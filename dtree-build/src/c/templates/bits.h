/* An AVR would copy any other constant to its little RAM. */
#if defined(__AVR_HAVE_LPMX__) && !defined(__clang__)
#define $$_IN_FLASH_ __attribute__((__progmem__))
static inline uint8_t $_byte_(const uint8_t *at) {
    uint8_t byte;
    __asm__("lpm %0, Z" : "=r"(byte) : "z"(at));
    return byte;
}
#else
#define $$_IN_FLASH_
static inline uint8_t $_byte_(const uint8_t *at) {
    return *at;
}
#endif

/* The number in 1 to 32 bits of a stream, whose bytes start with their lowest. */
static inline uint32_t $_bits_(const uint8_t *stream, uint32_t at, unsigned width) {
    const uint8_t *next = stream + at / 8;
    uint32_t number = (uint32_t)$_byte_(next) >> at % 8;
    for (unsigned read = 8 - at % 8; read < width; read += 8) {
        number |= (uint32_t)$_byte_(++next) << read;
    }
    return number & (((uint32_t)2 << (width - 1)) - 1);
}
