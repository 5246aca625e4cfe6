/* The fixed part of the program that `boards.rs` builds. It checks each row against its digest. */
#include "board.h"
#include "model.h"

#ifdef __AVR__
#include <avr/pgmspace.h>
#else
#define PROGMEM
#define pgm_read_byte(at) (*(const volatile uint8_t *)(at))
#endif

#define NaN __builtin_nanf("")
#define inf __builtin_inff()

typedef struct {
    model_features row;
    uint32_t digest;
} example;

static const example examples[] PROGMEM = {
#include "rows.h"
};

static uint32_t bits(float value) {
    union { float value; uint32_t bits; } both = {value};
    return both.bits;
}

static uint32_t digest(const model_features *row) {
#ifdef MODEL_CLASSES
    float shares[MODEL_CLASSES];
    uint32_t folded = model_predict(row);
    model_predict_proba(row, shares);
    for (int index = 0; index < MODEL_CLASSES; index++) folded = 31 * folded + bits(shares[index]);
    return folded;
#else
    return bits(model_predict(row));
#endif
}

int main(void) {
    int wrong = model_self_test();
    for (unsigned index = 0; index < sizeof examples / sizeof examples[0]; index++) {
        example copy;
        for (unsigned at = 0; at < sizeof copy; at++) ((uint8_t *)&copy)[at] = pgm_read_byte((const uint8_t *)&examples[index] + at);
        wrong += digest(&copy.row) != copy.digest;
    }
    print(wrong == 0 ? "all right\n" : "wrong\n");
    stop();
    return 0;
}
