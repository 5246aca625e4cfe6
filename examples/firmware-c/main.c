/* Classifies a space shuttle's radiator readings with a boosted model, in integers alone. */
#include "board.h"
#include "shuttle.h"

/* Readings that training did not see. A real board reads its sensors. */
static const shuttle_features readings[] = {
    {55, 0, 92, 0, 0, 26, 36, 92, 56},
    {53, 0, 82, 0, 52, -5, 29, 30, 2},
    {85, 0, 88, -4, 6, 1, 3, 83, 80},
};

int main(void) {
    print(shuttle_self_test() == 0 ? "self-test passed\n" : "self-test FAILED\n");
    for (unsigned index = 0; index < sizeof readings / sizeof readings[0]; index++) {
        print(shuttle_label(shuttle_predict(&readings[index])));
        print("\n");
    }
    stop();
    return 0;
}
