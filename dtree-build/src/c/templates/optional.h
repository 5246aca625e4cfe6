typedef struct {
    bool is_present;
    @inner value;
} @name;
