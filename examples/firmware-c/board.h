/* The least that a program needs to start, print and stop, on an emulated micro:bit or Arduino Uno. */
#include <stdbool.h>
#include <stdint.h>

int main(void);

#ifdef __AVR__
#include <avr/io.h>
#include <avr/sleep.h>

static void print(const char *text) {
    UCSR0B = 1 << TXEN0;
    for (; *text; text++) {
        loop_until_bit_is_set(UCSR0A, UDRE0);
        UDR0 = *text;
    }
}

/* With interrupts off, sleep ends the simulation. */
static void stop(void) {
    sleep_mode();
}
#else
static void semihost(uint32_t operation, const void *argument) {
    register uint32_t r0 __asm__("r0") = operation;
    register const void *r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

static void print(const char *text) {
    semihost(0x04, text);
}

static void stop(void) {
    semihost(0x18, (const void *)0x20026);
}

__attribute__((section(".vectors"), used)) const struct { uint32_t stack; int (*reset)(void); } vectors = {0x20004000, main};
#endif
