/* Prints the least nanoseconds a row that emlearn's inline tree takes on rows.bin. */
#include <stdio.h>
#include <time.h>

#include "model.h"

static float rows[ROWS][WIDTH];
static volatile int32_t answers[ROWS];

int main(void) {
    FILE *file = fopen("rows.bin", "rb");
    if (!file || fread(rows, sizeof rows, 1, file) != 1) return 1;
    double least = 1e99;
    for (int run = 0; run < 30; run++) {
        struct timespec start, end;
        clock_gettime(CLOCK_MONOTONIC, &start);
        for (int row = 0; row < ROWS; row++) answers[row] = model_tree_0(rows[row], WIDTH);
        clock_gettime(CLOCK_MONOTONIC, &end);
        double taken = (end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec);
        if (taken < least) least = taken;
    }
    printf("%f\n", least / ROWS);
}
