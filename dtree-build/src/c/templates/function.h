static inline @output @name(const $_features *row) {
@body
}
