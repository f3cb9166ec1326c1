#include "grad/recurrent.h"
#include "support/bench.h"

enum { STEPS = 4, BATCH = 2, INS = 2, WIDTH = 3, ROWS = STEPS * BATCH };

static trop_cell cell;
#define EACH_CELL for (cell = TROP_GRU; cell <= TROP_LSTM; cell++)
#define GATES (trop_gate_count(cell) * WIDTH)
#define LAYER_SHAPES \
    SHAPES({1, ROWS, INS}, {1, INS, GATES}, {1, 1, GATES}, {1, WIDTH, GATES}, {1, 1, GATES})

static trop_unrolled unroll(trop_tape *t, const trop_tensor *in, int steps)
{
    const float starts[ROWS] = {0, 1, 0, 0, 1, 0, 0, 0};
    const float first[] = {0.3F, -1, 0.5F, 0.9F, -0.2F, 0.7F, 1, -0.6F, 0.1F, 0.4F, -0.8F, 0.2F};
    trop_recurrent_layer layer = {cell, in[1], in[2], in[3], in[4]};
    return trop_unroll(t, &layer, in[0], steps, trop_input(t, starts, (trop_shape){1, ROWS, 1}),
                       trop_input(t, first, (trop_shape){1, BATCH, trop_state_size(cell, WIDTH)}));
}

static trop_tensor outputs(trop_tape *t, const trop_tensor *in)
{
    return unroll(t, in, STEPS).outputs;
}

TEST(gradients_are_slopes)
{
    EACH_CELL
    {
        assert_gradients(outputs, LAYER_SHAPES);
    }
}

TEST(steps_that_do_not_suit_the_rows_or_the_state_are_refused)
{
    const int wrong[] = {0, STEPS - 1, STEPS / 2};
    bench b;
    cell = TROP_LSTM;
    bench_open(&b, NULL, LAYER_SHAPES);
    for (int i = 0; i < TROP_COUNT(wrong); i++) {
        trop_tape_begin(b.tape);
        unroll(b.tape, b.in, wrong[i]);
        assert_fails(trop_tape_end(b.tape), TROP_FAILED, "unroll cannot take");
    }
    bench_close(&b);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gradients_are_slopes),
        cmocka_unit_test(steps_that_do_not_suit_the_rows_or_the_state_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
