/* Finds the key of the feature in a slot, which sorts as its values do, unless that is missing. */
static inline bool @name{}key_(const $_features *row, unsigned slot, @key_type *key) {
@body
}
