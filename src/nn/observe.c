/* From percepts on the device to the tensors that networks read. */
#include "nn/senses.h"

static trop_tensor standardise(trop_tape *t, const trop_senses *senses, trop_tensor raw)
{
    trop_tensor out = trop_constant(t, NULL, raw->shape);
    if (t->status == TROP_OK)
        TROP_MAP(t->device, standardise, raw->shape.rows, senses->numbers, out->value, raw->value,
                 senses->mean_and_scale, senses->mean_and_scale + senses->numbers,
                 senses->plan.limit);
    return out;
}

static trop_tensor expand(trop_tape *t, const trop_senses *senses, trop_tensor raw,
                          trop_tensor continuous)
{
    int rows = raw->shape.rows, width = senses->width / senses->percept.frames, from = 0, to = 0;
    trop_tensor out = trop_constant(t, NULL, (trop_shape){1, rows, width});
    for (int p = 0; p < senses->part_count && t->status == TROP_OK; p++) {
        const trop_space *part = &senses->parts[p];
        if (part->kind == TROP_CONTINUOUS) {
            TROP_MAP(t->device, copy, rows, part->size, out->value + to, continuous->value + from,
                     width, senses->numbers, false);
            to += part->size;
            from += part->size;
            continue;
        }
        for (int i = 0; i < part->size; to += trop_space_choices(part, i++))
            TROP_MAP(t->device, one_hot, rows, trop_space_choices(part, i), out->value + to,
                     raw->value + from++, width, senses->numbers, part->low[i]);
    }
    return out;
}

/* With a row for each frame of each percept. */
static trop_tensor numbers_of(trop_tape *t, const trop_senses *senses, trop_tensor percepts)
{
    if (senses->numbers == senses->size)
        return percepts;
    int rows = percepts->shape.rows, frames = senses->percept.frames, size = senses->numbers;
    trop_tensor out = trop_constant(t, NULL, (trop_shape){1, rows * frames, size});
    for (size_t k = 0; k < (size_t)frames && t->status == TROP_OK; k++)
        TROP_MAP(t->device, copy, rows, size, out->value + k * size,
                 percepts->value + k * senses->percept.frame_size, frames * size, senses->size,
                 false);
    return out;
}

static trop_tensor values_of(trop_tape *t, const trop_senses *senses, trop_tensor percepts)
{
    trop_tensor raw = numbers_of(t, senses, percepts);
    trop_tensor values = senses->moments ? standardise(t, senses, raw) : raw;
    if (senses->has_discrete)
        values = expand(t, senses, raw, values);
    return trop_reshape(t, values, (trop_shape){1, percepts->shape.rows, senses->width});
}

static trop_tensor mask_of(trop_tape *t, const trop_senses *senses, trop_tensor percepts)
{
    const trop_action_shape *actions = &senses->plan.actions;
    if (!actions->is_padded)
        return trop_columns(t, percepts, senses->numbers, senses->mask_size);
    trop_shape shape = {1, percepts->shape.rows, actions->discrete * actions->choices};
    trop_tensor mask = trop_constant(t, NULL, shape);
    if (t->status != TROP_OK)
        return mask;
    TROP_MAP(t->device, copy, shape.rows, shape.cols, mask->value, senses->real_choices,
             .to_step = shape.cols);
    for (int i = 0, from = senses->numbers; senses->mask_size && i < actions->discrete; i++) {
        int choices = trop_space_choices(actions->space, actions->continuous + i);
        TROP_MAP(t->device, copy, shape.rows, choices, mask->value + (size_t)i * actions->choices,
                 percepts->value + from, shape.cols, senses->size, false);
        from += choices;
    }
    return mask;
}

/* Its discrete entries are one-hot. */
static trop_tensor last_action_of(trop_tape *t, const trop_senses *senses, trop_tensor percepts)
{
    const trop_action_shape *actions = &senses->plan.actions;
    int rows = percepts->shape.rows, width = trop_action_width(actions);
    trop_tensor out = trop_constant(t, NULL, (trop_shape){1, rows, width});
    if (t->status != TROP_OK)
        return out;
    const float *from = percepts->value + senses->size - 1 - actions->space->size;
    int first = actions->continuous;
    if (first)
        TROP_MAP(t->device, copy, rows, first, out->value, from, width, senses->size, false);
    for (size_t i = 0; i < (size_t)actions->discrete; i++)
        TROP_MAP(t->device, one_hot, rows, actions->choices,
                 out->value + first + i * actions->choices, from + first + i, width, senses->size,
                 0);
    return out;
}

trop_observed trop_observe(trop_tape *t, const trop_senses *senses, trop_tensor percepts)
{
    trop_observed obs = {senses->numbers ? values_of(t, senses, percepts) : NULL, .steps = 1};
    for (int i = 0; i < senses->plan.image_count; i++)
        obs.images[i] = trop_unpack_image(t, percepts, senses->packed[i]);
    if (senses->mask_size || senses->real_choices)
        obs.mask = mask_of(t, senses, percepts);
    if (senses->plan.is_recurrent) {
        trop_tensor goes_on = trop_columns(t, percepts, senses->size - 1, 1);
        obs.episode_start = TROP_APPLY(t, affine, goes_on, .a = -1, .b = 1);
        obs.last_action = last_action_of(t, senses, percepts);
    }
    return obs;
}

trop_observed trop_observed_rows(trop_tape *t, trop_observed sequence, trop_tensor rows)
{
    sequence.rows = rows;
    if (sequence.mask) {
        int batch = sequence.mask->shape.rows / sequence.steps;
        trop_tensor among_all = trop_shift(t, rows, sequence.burn_in * batch);
        sequence.mask = trop_take_rows(t, sequence.mask, among_all);
    }
    return sequence;
}

trop_observed trop_observed_stack(trop_tape *t, trop_observed top, trop_observed bottom)
{
    if (top.values)
        top.values = trop_stack(t, top.values, bottom.values);
    for (int i = 0; i < TROP_MOST_IMAGES && top.images[i]; i++)
        top.images[i] = trop_stack(t, top.images[i], bottom.images[i]);
    top.encodings = NULL;
    return top;
}
