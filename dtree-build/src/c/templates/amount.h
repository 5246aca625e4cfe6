static inline @output $_predict(const $_features *row) {
    uint64_t raw;
    $_raw_(row, &raw);
@if is_narrow
    uint32_t bits = $_narrow_($_link_(raw));
    return $_to_float_(bits << 1 ? bits : 0);
@else
    return $_to_double_($_link_(raw));
@end
}
