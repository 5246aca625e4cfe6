static inline const char *$_label($_class answer) {
    switch (answer) {
@cases
    default: return "";
    }
}
