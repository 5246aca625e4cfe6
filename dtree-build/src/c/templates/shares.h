@if is_large
#if PTRDIFF_MAX <= 32767
/* The probabilities take too large an array for this target, so a call of this does not link. */
void $_probabilities_are_too_large_(const $_features *row, float *probabilities);
static inline void $_predict_proba(const $_features *row, float *probabilities) {
    $_probabilities_are_too_large_(row, probabilities);
}
#else
@end
@parts
static inline void $_predict_proba(const $_features *row, float *probabilities) {
    uint32_t branch = @branch, entry = $_bits_($_starts_, 32 * branch, 32);
@if is_dense
    for (unsigned index = 0; index < @classes; index++) {
        probabilities[index] = $_to_float_($_bits_($_shares_, 32 * (entry + index), 32));
    }
@else
    uint32_t end = $_bits_($_starts_, 32 * branch + 32, 32);
    for (unsigned index = 0; index < @classes; index++) {
        bool is_listed = entry < end && $_bits_($_shares_, 64 * entry, 32) == index;
        probabilities[index] = $_to_float_(is_listed ? $_bits_($_shares_, 64 * entry++ + 32, 32) : 0);
    }
@end
}
@if is_large
#endif
@end
