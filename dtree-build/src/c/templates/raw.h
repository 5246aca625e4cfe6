static inline uint64_t $_rounded_(uint64_t real) {
@if is_narrow
    return $_widen_($_narrow_(real));
@else
    return real;
@end
}

/* The scores before the link. */
static inline void $_raw_(const $_features *row, uint64_t *sums) {
    unsigned score;
@if divisor
    for (score = 0; score < @scores; score++) sums[score] = 0;
@trees
    for (score = 0; score < @scores; score++) {
        uint64_t mean = $_rounded_($_over_(sums[score], @divisor));
        sums[score] = $_rounded_($_plus_($_rounded_($_times_(mean, @factor)), @base));
    }
@else
    for (score = 0; score < @scores; score++) sums[score] = @base;
@trees
@end
}
