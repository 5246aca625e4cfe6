static inline int $_self_test(void) {
    /* The compiler must not work out these @rows answers itself. */
    @output (*volatile predict)(const $_features *) = $_predict;
    $_features row;
    int wrong = 0;
@lines
    return wrong;
}
