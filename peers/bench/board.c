/* The least Cortex-M program that checks `classify` on each row, and then stops the emulator. */
#include <stdint.h>

#include "rows.h"

int32_t classify(const float *row);

void reset(void) {
    register uint32_t call __asm__("r0"), reason __asm__("r1");
    uint32_t status = 0x20026; /* The application has exited. */
    for (unsigned row = 0; row < sizeof rows / sizeof rows[0]; row++) {
        if (classify(rows[row]) != answers[row]) status = 0x20023; /* It has failed. */
    }
    call = 0x18;
    reason = status;
    __asm__ volatile("bkpt 0xab" : : "r"(call), "r"(reason));
}

__attribute__((section(".vectors"), used)) void *const vectors[] = {(void *)0x20004000, reset};
