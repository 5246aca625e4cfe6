/* One row to predict. */
typedef struct {
@fields
} $_features;
