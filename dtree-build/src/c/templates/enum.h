/* The values of the column "@column". */
typedef enum {
@constants
} @name;
