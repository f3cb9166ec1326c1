/* A dense layer makes the inputs' part of every step's gates at once. One node then runs the steps,
 * each a product and an element op, and leaves the weight's gradient to one product at the end. */
#include "grad/recurrent.h"

typedef struct {
    bool is_lstm;
    int steps, batch, width, gates; /* `gates` counts the numbers of all gates in a row. */
} sizes;

static sizes sizes_of(trop_tensor out)
{
    int steps = out->saved.sequence.steps, width = out->shape.cols;
    int gates = out->inputs[0]->shape.cols;
    return (sizes){gates == trop_gate_count(TROP_LSTM) * width, steps, out->shape.rows / steps,
                   width, gates};
}

/* c = a b, plus what `rest` asks for. */
static void multiply(trop_tape *t, trop_matmul rest, int rows, int cols, int depth)
{
    rest.members = 1, rest.rows = rows, rest.cols = cols, rest.depth = depth;
    rest.activation = TROP_IDENTITY;
    t->device->matmul(t->device, &rest);
}

typedef struct {
    float *inputs, *gates;
} product_gradients;

/* Sets the gradients of both products, from the last step to the first. */
static void run_steps_back(trop_tape *t, trop_tensor out, product_gradients d)
{
    const trop_sequence *kept = &out->saved.sequence;
    sizes n = sizes_of(out);
    int size = n.batch * n.width;
    float *turned = trop_tape_floats(t, (size_t)n.width * n.gates);
    float *d_h = trop_tape_floats(t, 2 * (size_t)size);
    if (t->status != TROP_OK)
        return;
    TROP_MAP(t->device, fill, 1, 2 * size, .to = d_h);
    if (n.steps > 1)
        TROP_MAP(t->device, transpose, n.gates, n.width, turned, out->inputs[1]->value, n.gates);
    for (int step = n.steps - 1; step >= 0; step--) {
        size_t row = (size_t)step * n.batch;
        /* Nothing comes from beyond the last step, so any flags will do there. */
        size_t next_row = step + 1 < n.steps ? row + n.batch : row;
        trop_ungru_args args = {.d_inputs = d.inputs + row * n.gates,
                                .d_gates = d.gates + row * n.gates,
                                .d_h = d_h,
                                .d_c = d_h + size,
                                .d_output = out->gradient + row * n.width,
                                .gates = kept->gates + row * n.gates,
                                .before = (n.is_lstm ? kept->c : kept->h) + row * n.width,
                                .squashed = kept->squashed + row * n.width,
                                .next_start = kept->episode_start + next_row,
                                .width = n.width};
        t->device->map(t->device, n.is_lstm ? TROP_OP_unlstm : TROP_OP_ungru, &args, n.batch,
                       n.width);
        if (step > 0)
            multiply(t, (trop_matmul){{args.d_gates}, {turned}, d_h, .add = !n.is_lstm}, n.batch,
                     n.width, n.gates);
    }
}

static void sequence_backward(trop_tape *t, trop_tensor out)
{
    trop_tensor inputs = out->inputs[0], weight = out->inputs[1], bias = out->inputs[2];
    sizes n = sizes_of(out);
    /* No other op uses the inputs' product, so there is nothing to add to. */
    float *d_inputs = trop_sink_of(t, inputs).to;
    d_inputs = d_inputs ? d_inputs : trop_tape_floats(t, trop_size(inputs));
    float *d_gates = n.is_lstm ? d_inputs : trop_tape_floats(t, trop_size(inputs));
    run_steps_back(t, out, (product_gradients){d_inputs, d_gates});
    if (t->status != TROP_OK)
        return;

    trop_sink sink = trop_sink_of(t, bias);
    if (sink.to)
        t->device->sum(t->device, &(trop_sum){.x = d_gates,
                                              .out = sink.to,
                                              .outer = 1,
                                              .length = out->shape.rows,
                                              .inner = n.gates,
                                              .add = sink.add,
                                              .scale = 1});
    sink = trop_sink_of(t, weight);
    trop_factor h = {out->saved.sequence.h, .transposed = true};
    if (sink.to)
        multiply(t, (trop_matmul){h, {d_gates}, sink.to, .add = sink.add}, n.width, n.gates,
                 out->shape.rows);
}

static void set_first_state(trop_tape *t, trop_tensor out, trop_tensor state)
{
    const trop_sequence *kept = &out->saved.sequence;
    sizes n = sizes_of(out);
    for (int part = 0; part < (n.is_lstm ? 2 : 1); part++) {
        float *to = part ? kept->c : kept->h;
        if (state)
            TROP_MAP(t->device, recall, n.batch, n.width, to, state->value + part * n.width,
                     kept->episode_start, state->shape.cols);
        else
            TROP_MAP(t->device, fill, 1, n.batch * n.width, .to = to);
    }
}

static void run_steps(trop_tape *t, trop_tensor out, trop_tensor last_state)
{
    trop_tensor inputs = out->inputs[0], weight = out->inputs[1], bias = out->inputs[2];
    const trop_sequence *kept = &out->saved.sequence;
    sizes n = sizes_of(out);
    float *no_starts = trop_tape_floats(t, n.batch);
    if (!no_starts)
        return;
    TROP_MAP(t->device, fill, 1, n.batch, .to = no_starts);
    for (int step = 0; step < n.steps; step++) {
        size_t row = (size_t)step * n.batch, next_row = row + n.batch;
        bool is_last = step == n.steps - 1;
        trop_gru_args args = {.gates = kept->gates + row * n.gates,
                              .inputs = inputs->value + row * n.gates,
                              .before = (n.is_lstm ? kept->c : kept->h) + row * n.width,
                              .output = out->value + row * n.width,
                              .squashed = kept->squashed + row * n.width,
                              .next_h = is_last ? last_state->value : kept->h + next_row * n.width,
                              .next_start = is_last ? no_starts : kept->episode_start + next_row,
                              .width = n.width,
                              .next_step = is_last ? last_state->shape.cols : n.width};
        if (n.is_lstm)
            args.next_c = is_last ? last_state->value + n.width : kept->c + next_row * n.width;
        multiply(t,
                 (trop_matmul){{kept->h + row * n.width}, {weight->value}, args.gates, bias->value},
                 n.batch, n.gates, n.width);
        t->device->map(t->device, n.is_lstm ? TROP_OP_lstm : TROP_OP_gru, &args, n.batch, n.width);
    }
}

static void require_shape(trop_tape *t, trop_tensor x, trop_shape shape)
{
    if (x && !trop_same_shape(x->shape, shape))
        trop_refuse_shapes(t, "unroll", x->shape, shape);
}

trop_unrolled trop_unroll(trop_tape *t, const trop_recurrent_layer *layer, trop_tensor x, int steps,
                          trop_tensor episode_start, trop_tensor state)
{
    int width = layer->state_weight->shape.rows, gates = trop_gate_count(layer->cell) * width;
    int batch = steps > 0 ? x->shape.rows / steps : 0, rows = steps * batch;
    trop_shape state_shape = {1, batch, trop_state_size(layer->cell, width)};
    require_shape(t, x, (trop_shape){1, rows, x->shape.cols});
    require_shape(t, episode_start, (trop_shape){1, rows, 1});
    require_shape(t, state, state_shape);
    require_shape(t, layer->input_weight, (trop_shape){1, x->shape.cols, gates});
    require_shape(t, layer->state_weight, (trop_shape){1, width, gates});
    require_shape(t, layer->state_bias, (trop_shape){1, 1, gates});

    trop_tensor inputs = trop_dense(t, x, layer->input_weight, layer->input_bias, TROP_IDENTITY);
    trop_tensor out = trop_tape_node(t, (trop_shape){1, rows, width}, NULL, inputs,
                                     layer->state_weight, layer->state_bias);
    trop_tensor last_state = trop_constant(t, NULL, state_shape);
    trop_sequence kept = {.episode_start = episode_start->value, .steps = steps};
    kept.gates = trop_tape_floats(t, (size_t)rows * gates);
    kept.squashed = trop_tape_floats(t, (size_t)rows * width);
    kept.h = trop_tape_floats(t, (size_t)rows * width);
    kept.c = layer->cell == TROP_LSTM ? trop_tape_floats(t, (size_t)rows * width) : NULL;
    if (t->status != TROP_OK)
        return (trop_unrolled){&t->nothing, &t->nothing};
    out->backward = sequence_backward;
    out->saved.sequence = kept;
    set_first_state(t, out, state);
    run_steps(t, out, last_state);
    return (trop_unrolled){out, last_state};
}
