/* Takes a row from the node that starts at a bit to its leaf. */
static inline uint32_t @name{}leaf_(const $_features *row, uint32_t at) {
    for (;;) {
        uint32_t leaves = $_bits_(@name, at, 2); /* 1: the passing side is a leaf. 2: the failing side is. */
@if is_shared
        uint32_t test = @tests_at + @index * @test_bits;
@else
        uint32_t test = at + 2;
@end
        @key_type key, operand = @operand;
        bool passes = @missing_passes;
        (void)test;
        if (@name{}key_(row, (unsigned)@slot, &key)) {
@if kind
            uint32_t kind = @kind, set = @sets_at + (uint32_t)operand;
            passes = kind == @mask ? $_bits_(@name, set + (uint32_t)key, 1) != 0 : kind == 0 && key <= @threshold;
@if has_lists
            for (; kind > @mask && !passes && $_bits_(@name, set, 1); set += @listed_bits) {
                passes = key == @listed;
            }
@end
@else
            passes = key <= @threshold;
@end
        }
        at += @own_bits;
        if (leaves == 0) {
            at += @link_bits + (passes ? 0 : @link);
            continue;
        }
        /* A leaf comes first. */
        if (passes != (leaves == 2)) return at;
@if has_counts
        for (unsigned left = @leaf; left > 0; left--) $_count_(@name, &at);
@else
        at += @leaf;
@end
        if (leaves == 3) return at;
    }
}
