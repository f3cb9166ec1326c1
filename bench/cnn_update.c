/* cnn_update DEVICE BATCH SECONDS
 *
 * Updates the Nature CNN: from frames of bytes, forward, backward and a step of Adam. Prints the
 * updates and the seconds of each window on a line. peers/nature_cnn.py is the same in PyTorch. */
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "grad/ops.h"
#include "nn/optimiser.h"

enum { SIDE = 84, FRAMES = 4, FRAME_WORDS = SIDE * SIDE / 4, ACTIONS = 6 };
enum { CONVOLUTIONS = 3, LAYERS = 5 };
static const trop_window windows[CONVOLUTIONS] = {
    {SIDE, SIDE, FRAMES, 8, 4}, {20, 20, 32, 4, 2}, {9, 9, 64, 3, 1}};
static const int ins[LAYERS] = {256, 512, 576, 3136, 512};
static const int outs[LAYERS] = {32, 64, 64, 512, ACTIONS};

typedef struct {
    trop_store store;
    trop_tape *tape;
    trop_tensor weight[LAYERS], bias[LAYERS];
    trop_training training;
    trop_optimiser adam;
    int batch;
    float *frames, *targets; /* In the host's memory. */
} learner;

static float *uniform(learner *m, trop_random *random, int count, double reach)
{
    float *values = TROP_NEW(&m->store.arena, float, count);
    for (int i = 0; values && i < count; i++)
        values[i] = (float)trop_random_uniform(random, -reach, reach);
    return values;
}

static trop_status make_learner(learner *m)
{
    trop_arena *arena = &m->store.arena;
    trop_random random = trop_random_stream(0, "bench");
    m->tape = trop_tape_create(&m->store, "noise", 0);
    trop_weights *weights = trop_weights_create(&m->store, "network");
    for (int i = 0; i < LAYERS; i++) {
        m->weight[i] = trop_weights_add(weights, trop_arena_print(arena, "%d.weight", i),
                                        (trop_shape){1, ins[i], outs[i]});
        m->bias[i] = trop_weights_add(weights, trop_arena_print(arena, "%d.bias", i),
                                      (trop_shape){1, 1, outs[i]});
    }
    TROP_TRY(trop_weights_allocate(weights));
    for (int i = 0; i < LAYERS; i++) {
        float *values = uniform(m, &random, ins[i] * outs[i], sqrt(6.0 / ins[i]));
        TROP_TRY(arena->status);
        trop_weight_set(m->weight[i], values);
    }
    m->targets = uniform(m, &random, m->batch * ACTIONS, 1);
    m->frames = TROP_NEW(arena, float, (size_t)m->batch *FRAMES *FRAME_WORDS);
    TROP_TRY(arena->status);
    for (size_t i = 0; i < (size_t)m->batch * FRAMES * SIDE * SIDE; i++)
        ((uint8_t *)m->frames)[i] = (uint8_t)trop_random_bits(&random);

    /* So small a rate keeps about half of the units active, as at the start of training. */
    trop_optimiser_options options = {
        .learning_rate = {.start = 1e-6}, .beta1 = 0.9, .optimizer_eps = 1e-8};
    trop_training_init(&m->training, m->tape);
    return trop_optimiser_init(&m->adam, &m->training, "network", &options, weights, NULL);
}

static trop_status update(learner *m)
{
    trop_tape *t = m->tape;
    trop_tape_begin(t);
    trop_tensor x = trop_unpack_image(
        t, trop_input(t, m->frames, (trop_shape){1, m->batch, FRAMES * FRAME_WORDS}),
        (trop_packed_image){0, SIDE * SIDE, 1, FRAMES, FRAME_WORDS, 1 / 255.F});
    for (int i = 0; i < CONVOLUTIONS; i++)
        x = trop_convolve(t, x, windows[i], m->weight[i], m->bias[i], TROP_RELU);
    for (int i = CONVOLUTIONS; i < LAYERS; i++)
        x = trop_dense(t, x, m->weight[i], m->bias[i], i < LAYERS - 1 ? TROP_RELU : TROP_IDENTITY);
    trop_tensor error = trop_subtract(t, x, trop_input(t, m->targets, x->shape));
    trop_minimise(t, trop_mean(t, trop_multiply(t, error, error)), &m->adam);
    TROP_TRY(trop_tape_end(t));
    return trop_training_check(&m->training); /* This waits for a GPU. */
}

static trop_status time_updates(learner *m, const char *device, double seconds)
{
    const double window = 0.1; /* As in harness/contenders.py. */
    TROP_TRY(trop_device_open(device, &m->store.device));
    TROP_TRY(make_learner(m));
    TROP_TRY(update(m)); /* The first gets its memory. */
    for (double end = trop_seconds() + seconds, start; (start = trop_seconds()) < end;) {
        int updates = 0;
        for (; trop_seconds() < start + window; updates++)
            TROP_TRY(update(m));
        printf("%d %.9f\n", updates, trop_seconds() - start);
    }
    return TROP_OK;
}

int main(int count, char **words)
{
    static learner m;
    m.batch = count == 4 ? (int)strtol(words[2], NULL, 10) : 0;
    trop_status status = m.batch > 0
                             ? time_updates(&m, words[1], strtod(words[3], NULL))
                             : trop_fail(TROP_BAD_INPUT, "usage: cnn_update DEVICE BATCH SECONDS");
    if (status != TROP_OK)
        fprintf(stderr, "%s\n", trop_last_error());
    return status;
}
