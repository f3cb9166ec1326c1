#include "nn/encoder.h"

static void lay_out_memory(trop_encoder *encoder, trop_weights *weights)
{
    const trop_encoder_plan *plan = &encoder->plan;
    const trop_senses *senses = plan->senses;
    int inputs = senses->width + encoder->added_width + trop_action_width(&senses->plan.actions);
    int width = plan->cell_width, gates = trop_gate_count(plan->cell) * width;
    trop_layer input = trop_layer_add(weights, (trop_shape){1, inputs, gates}, "memory.input");
    trop_layer state = trop_layer_add(weights, (trop_shape){1, width, gates}, "memory.state");
    encoder->memory =
        (trop_recurrent_layer){plan->cell, input.weight, input.bias, state.weight, state.bias};
    encoder->added_width += width;
    encoder->state_size = trop_state_size(plan->cell, width);
    encoder->key = input.weight;
}

trop_status trop_encoder_lay_out(trop_encoder *encoder, trop_weights *weights,
                                 const trop_encoder_plan *plan)
{
    *encoder = (trop_encoder){.plan = *plan};
    if (!plan->senses)
        return TROP_OK;
    const trop_senses_plan *senses = &plan->senses->plan;
    for (int i = 0; i < senses->image_count; i++) {
        trop_cnn *cnn = &encoder->cnns[encoder->cnn_count++];
        trop_cnn_plan of_image = {i, plan->cnn, senses->images[i], senses->frames,
                                  plan->cnn_features};
        TROP_TRY(trop_cnn_lay_out(cnn, weights, &of_image));
        encoder->added_width += cnn->features;
        encoder->key = cnn->dense.weight;
    }
    if (plan->cell != TROP_NO_CELL)
        lay_out_memory(encoder, weights);
    return TROP_OK;
}

/* The second gate of either cell keeps the old state. Its biases make the units start out
 * remembering for anything from 2 to LONGEST steps (Tallec and Ollivier, arXiv:1804.11188). */
static trop_status randomise_memory(const trop_encoder *encoder, trop_random *random)
{
    enum { LONGEST = 32 };
    const trop_recurrent_layer *memory = &encoder->memory;
    int width = encoder->plan.cell_width;
    TROP_TRY(
        trop_layer_randomise((trop_layer){memory->input_weight, memory->input_bias}, 0, random));
    TROP_TRY(
        trop_layer_randomise((trop_layer){memory->state_weight, memory->state_bias}, 0, random));
    trop_arena arena = {0};
    float *bias = TROP_NEW(&arena, float, trop_size(memory->state_bias));
    TROP_TRY(arena.status);
    for (int i = 0; i < width; i++) {
        bias[width + i] = (float)trop_random_uniform(random, 0, log(LONGEST - 1));
        if (memory->cell == TROP_LSTM)
            bias[i] = -bias[width + i]; /* The input gate, which a GRU ties to the other. */
    }
    trop_weight_set(memory->state_bias, bias);
    trop_arena_free(&arena);
    return TROP_OK;
}

trop_status trop_encoder_randomise(const trop_encoder *encoder, float gain, trop_random *random)
{
    for (int i = 0; i < encoder->cnn_count; i++)
        TROP_TRY(trop_cnn_randomise(&encoder->cnns[i], gain, random));
    return encoder->state_size ? randomise_memory(encoder, random) : TROP_OK;
}

/* Section 3 of Kapturowski et al. (R2D2): a stored state is stale, so the first steps only bring
 * it up to date. No gradient flows through a state, and so none reaches them. */
static struct trop_encoding remember(trop_tape *t, const trop_encoder *encoder,
                                     const trop_observed *obs, trop_tensor seen)
{
    trop_tensor x = trop_concat(t, seen, obs->last_action), start = obs->episode_start;
    trop_tensor state = encoder->plan.starts_from_zero ? NULL : obs->state;
    if (obs->burn_in) {
        int early = obs->burn_in * (x->shape.rows / obs->steps), late = x->shape.rows - early;
        trop_tensor early_x = trop_rows(t, x, 0, early),
                    early_start = trop_rows(t, start, 0, early);
        state = trop_unroll(t, &encoder->memory, early_x, obs->burn_in, early_start, state).state;
        x = trop_rows(t, x, early, late);
        start = trop_rows(t, start, early, late);
        seen = trop_rows(t, seen, early, late);
    }
    trop_unrolled out =
        trop_unroll(t, &encoder->memory, x, obs->steps - obs->burn_in, start, state);
    return (struct trop_encoding){encoder->key, trop_concat(t, seen, out.outputs), out.state};
}

static trop_tensor encode_all(trop_tape *t, const trop_encoder *encoder, const trop_observed *obs)
{
    trop_encodings *known = obs->encodings;
    for (int i = 0; known && i < known->count; i++)
        if (known->each[i].key == encoder->key)
            return known->each[i].features;

    trop_tensor seen = obs->values;
    for (int i = 0; i < encoder->cnn_count; i++) {
        trop_tensor features = trop_cnn_features(t, &encoder->cnns[i], obs->images[i]);
        seen = seen ? trop_concat(t, seen, features) : features;
    }
    struct trop_encoding made = {encoder->key, seen};
    if (encoder->state_size)
        made = remember(t, encoder, obs, seen);
    if (known && known->count < TROP_MOST_ENCODINGS)
        known->each[known->count++] = made;
    return made.features;
}

trop_tensor trop_encode(trop_tape *t, const trop_encoder *encoder, const trop_observed *obs)
{
    if (!encoder->key)
        return obs->values;
    trop_tensor features = encode_all(t, encoder, obs);
    return obs->rows ? trop_take_rows(t, features, obs->rows) : features;
}
