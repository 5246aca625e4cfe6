@if order
@order
@end
static inline unsigned $_likeliest_(const uint64_t *raw) {
@if cut
    return $_exceeds_(raw[0], @cut) ? @own : !@own;
@else
@if order
    unsigned best = (unsigned)$_bits_($_order_, 0, 16);
    for (unsigned place = 1; place <= @scores - 1; place++) {
        unsigned index = (unsigned)$_bits_($_order_, 16 * (uint32_t)place, 16);
        if ($_exceeds_(raw[index], raw[best])) best = index;
    }
@else
    unsigned best = 0;
    for (unsigned index = 0; index < @scores; index++) {
        if ($_exceeds_(raw[index], raw[best])) best = index;
    }
@end
    return best;
@end
}

/* The bits of each class's probability, which sort as it does. */
static inline void $_shares_(const $_features *row, uint32_t *shares) {
    uint64_t raw[@scores];
    $_raw_(row, raw);
    unsigned index, likeliest = $_likeliest_(raw);
@if has_total
    uint64_t total = 0;
    for (index = 0; index < @classes; index++) {
        total = $_plus_(total, $_exp_($_link_($_minus_(raw[index], raw[likeliest]))));
    }
@end
    for (index = 0; index < @classes; index++) {
        uint64_t probability = @probability;
        shares[index] = probability >> 63 ? 0 : $_narrow_(probability < $$_ONE_ ? probability : $$_ONE_);
    }
    /* Rounding must not let another class draw level with the one that the scores chose. */
    for (index = 0; index < @classes; index++) {
        uint32_t most = shares[likeliest] - (index < likeliest && shares[likeliest] > 0);
        if (shares[index] > most) shares[index] = most;
    }
}

static inline void $_predict_proba(const $_features *row, float *probabilities) {
    uint32_t shares[@classes];
    $_shares_(row, shares);
    for (unsigned index = 0; index < @classes; index++) probabilities[index] = $_to_float_(shares[index]);
}
@if is_tallied
@else

static inline $_class $_predict(const $_features *row) {
@if from
    uint32_t shares[@classes], highest = 0, threshold = @from;
    unsigned best = @first_other;
    $_shares_(row, shares);
    if (shares[@positive] >= threshold) return ($_class)@positive;
    for (unsigned index = 0; index < @classes; index++) {
        if (index != @positive && shares[index] > highest) {
            highest = shares[index];
            best = index;
        }
    }
    return ($_class)best;
@else
    uint64_t raw[@scores];
    $_raw_(row, raw);
    return ($_class)$_likeliest_(raw);
@end
}
@end
