/* The fixed part of the program that `headers.rs` builds. It answers for rows of text. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char line[1 << 20], *cells[20001];

static int read_row(FILE *file) {
    char **cell = cells;
    if (!fgets(line, sizeof line, file)) return 0;
    *cell = line;
    for (char *tab = line; (tab = strchr(tab, '\t')) != NULL; *++cell = ++tab) *tab = 0;
    return 1;
}

static void print_bits(const char *before, double value) {
    unsigned long long bits;
    memcpy(&bits, &value, sizeof bits);
    printf("%s%llu", before, bits);
}

#define regression(name, classes) print_bits("", name##_predict(&row));

#define classification(name, classes) \
    float shares[classes]; \
    name##_predict_proba(&row, shares); \
    printf("%s", name##_label(name##_predict(&row))); \
    for (int index = 0; index < classes; index++) print_bits(" ", shares[index]);

#define PROBE(name, task, classes, ...) \
    for (FILE *file = fopen(#name ".rows", "r"); read_row(file) || fclose(file); puts("")) { \
        name##_features row = {__VA_ARGS__}; \
        task(name, classes) \
    }
