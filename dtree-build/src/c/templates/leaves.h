    score = 0;
@if trees
    for (uint32_t tree = 0; tree < @trees; tree++) {
        uint32_t at = $_table_leaf_(row, tree);
@else
    for (uint32_t tree = 0; tree < @end; tree += @link_bits + @length) {
        uint32_t at = $_table_leaf_(row, tree + @link_bits);
@end
@if has_counts
@if has_total
        uint32_t total = 0, next = at;
        for (score = 0; score < @scores; score++) total += $_count_($_table_, &next);
@end
        for (score = 0; score < @scores; score++) {
            uint32_t number = $_count_($_table_, &at);
            sums[score] = @add;
        }
@else
        uint32_t number = @number;
        (void)at;
@if own_score
        score = (unsigned)@own_score;
        sums[score] = @add;
@else
        sums[score] = @add;
        if (++score == @scores) score = 0;
@end
@end
    }
