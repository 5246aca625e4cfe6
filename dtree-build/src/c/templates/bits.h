/* An AVR would copy any other constant to its little RAM. */
#if defined(__AVR_HAVE_ELPMX__) && !defined(__clang__)
/* Its flash goes past the 64 KiB that a pointer can reach. */
typedef uint32_t $_address_;
#define $$_IN_FLASH_ __attribute__((__progmem__))
#define $$_ADDRESS_(bytes) __extension__({ \
    uint32_t address_; \
    __asm__("ldi %A0, lo8(%1)\n\tldi %B0, hi8(%1)\n\tldi %C0, hh8(%1)\n\tclr %D0" : "=d"(address_) : "i"(bytes)); \
    address_; })
static inline uint8_t $_byte_($_address_ at) {
    uint8_t byte;
    __asm__("out __RAMPZ__, %2\n\telpm %0, Z\n\tout __RAMPZ__, __zero_reg__" : "=r"(byte) : "z"((uint16_t)at), "r"((uint8_t)(at >> 16)));
    return byte;
}
#elif defined(__AVR_HAVE_LPMX__) && !defined(__clang__)
typedef const uint8_t *$_address_;
#define $$_IN_FLASH_ __attribute__((__progmem__))
#define $$_ADDRESS_(bytes) (bytes)
static inline uint8_t $_byte_($_address_ at) {
    uint8_t byte;
    __asm__("lpm %0, Z" : "=r"(byte) : "z"(at));
    return byte;
}
#else
typedef const uint8_t *$_address_;
#define $$_IN_FLASH_
#define $$_ADDRESS_(bytes) (bytes)
static inline uint8_t $_byte_($_address_ at) {
    return *at;
}
#endif

/* The number in 1 to 32 bits of a stream, whose bytes start with their lowest. */
static inline uint32_t $_bits_($_address_ stream, uint32_t at, unsigned width) {
    $_address_ next = stream + at / 8;
    uint32_t number = (uint32_t)$_byte_(next) >> at % 8;
    for (unsigned read = 8 - at % 8; read < width; read += 8) {
        number |= (uint32_t)$_byte_(++next) << read;
    }
    return number & (((uint32_t)2 << (width - 1)) - 1);
}
