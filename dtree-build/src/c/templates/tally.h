/* It adds up the trees in integers alone. */
static inline $_class $_predict(const $_features *row) {
    uint32_t sums[@scores], highest = 0;
    unsigned score, best = 0;
    for (score = 0; score < @scores; score++) sums[score] = @start;
@trees
    for (score = 0; score < @scores; score++) {
@if is_float
        uint32_t key = sums[score] >> 31 ? 0 - sums[score] : sums[score] | 0x80000000u;
@else
        uint32_t key = sums[score];
@end
        if (key > highest) {
            highest = key;
            best = score;
        }
    }
@if has_cut
@if from
    best = highest < @from{}u ? !@class : @class;
@else
    best = @class;
@end
@end
    return ($_class)best;
}
