static inline uint32_t $_table_leaf_(const $_features *row, uint32_t tree) {
    switch (tree) {
    default: return $_tree0_(row);
@cases
    }
}
