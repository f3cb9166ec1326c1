/* What the senses are made of, and their work on the host. observe.c has that on the device. */
#include "nn/senses.h"

enum { WIDEST_INPUT = 1 << 24 };

static const trop_image *image_at(const trop_senses_plan *plan, int part)
{
    for (int i = 0; i < plan->image_count; i++)
        if (plan->images[i].part == part)
            return &plan->images[i];
    return NULL;
}

static trop_status lay_out_frame(trop_senses *senses, trop_arena *arena)
{
    const trop_senses_plan *plan = &senses->plan;
    trop_space *parts = TROP_NEW(arena, trop_space, plan->part_count);
    TROP_TRY(arena->status);
    senses->parts = parts;
    int64_t width = 0;
    for (int p = 0; p < plan->part_count - plan->has_mask; p++) {
        const trop_space *part = &plan->parts[p];
        if (image_at(plan, p))
            continue;
        parts[senses->part_count++] = *part;
        senses->numbers += part->size;
        senses->has_discrete |= part->kind == TROP_DISCRETE;
        for (int i = 0; i < part->size; i++)
            width += part->kind == TROP_DISCRETE ? trop_space_choices(part, i) : 1;
    }
    senses->mask_size = plan->has_mask ? plan->parts[plan->part_count - 1].size : 0;
    int size = senses->numbers + senses->mask_size;
    int64_t inputs = width + senses->mask_size;
    for (int i = 0; i < plan->image_count; i++) {
        const trop_image *image = &plan->images[i];
        const trop_space *part = &plan->parts[image->part];
        senses->packed[i] = (trop_packed_image){.first = size,
                                                .pixels = image->height * image->width,
                                                .channels = image->channels,
                                                .frames = plan->frames,
                                                .scale = 1 / part->high[0]};
        size += (part->size + 3) / 4;
        inputs += part->size;
    }
    if (inputs * plan->frames > WIDEST_INPUT)
        return trop_fail(TROP_BAD_INPUT,
                         "an observation takes %lld inputs, one for each discrete choice and "
                         "stacked frame, but the limit is %d; show large counts as continuous "
                         "numbers, or lower frame_stack",
                         (long long)inputs * plan->frames, WIDEST_INPUT);
    for (int i = 0; i < plan->image_count; i++)
        senses->packed[i].frame_stride = size;
    senses->width = (int)width * plan->frames;
    senses->percept = (trop_percept_shape){size, plan->frames,
                                           plan->is_recurrent ? plan->actions.space->size : 0};
    senses->size = trop_percept_size(senses->percept);
    senses->is_raw = senses->size == size && !plan->image_count;
    return TROP_OK;
}

static trop_status mark_real_choices(trop_senses *senses, trop_store *store)
{
    const trop_action_shape *actions = &senses->plan.actions;
    if (!actions->is_padded)
        return TROP_OK;
    size_t count = (size_t)actions->discrete * actions->choices;
    float *row = TROP_NEW(&store->arena, float, count);
    senses->real_choices = trop_store_allocate(store, sizeof(float) * count);
    TROP_TRY(store->arena.status);
    for (int i = 0; i < actions->discrete; i++)
        for (int c = 0; c < trop_space_choices(actions->space, actions->continuous + i); c++)
            row[i * actions->choices + c] = 1;
    store->device->upload(store->device, senses->real_choices, row, sizeof(float) * count);
    return TROP_OK;
}

trop_status trop_senses_init(trop_senses *senses, trop_store *store, const trop_senses_plan *plan)
{
    *senses = (trop_senses){.plan = *plan, .device = store->device};
    TROP_TRY(lay_out_frame(senses, &store->arena));
    TROP_TRY(mark_real_choices(senses, store));
    int size = senses->numbers;
    if (plan->limit <= 0 || size == 0)
        return TROP_OK;
    senses->moments = trop_moments_create(store, "observations", size);
    senses->staged = TROP_NEW(&store->arena, float, 2 * size);
    senses->mean_and_scale = trop_store_allocate(store, 2 * sizeof(float) * size);
    trop_array in_use = {
        "observations.mean_and_scale", TROP_F32, 2, {2, size}, senses->mean_and_scale};
    trop_store_add(store, in_use, true);
    TROP_TRY(store->arena.status);
    trop_senses_adapt(senses);
    return TROP_OK;
}

void trop_senses_adapt(trop_senses *senses)
{
    if (!senses->moments)
        return;
    for (int i = 0; i < senses->numbers; i++) {
        senses->staged[i] = (float)senses->moments->mean[i];
        senses->staged[senses->numbers + i] = (float)trop_moments_scale(senses->moments, i);
    }
    senses->device->upload(senses->device, senses->mean_and_scale, senses->staged,
                           2 * sizeof(float) * senses->numbers);
}

static void pack_image(const trop_image *image, const float *restrict values,
                       uint8_t *restrict bytes)
{
    enum { RUN = 16 }; /* A loop of a fixed length is vectorised even at -O2. */
    int pixels = image->height * image->width, size = pixels * image->channels, at = 0;
    if (image->is_channels_first && image->channels > 1) {
        for (int pixel = 0; pixel < pixels; pixel++)
            for (int channel = 0; channel < image->channels; channel++)
                bytes[at++] = (uint8_t)values[channel * pixels + pixel];
    }
    for (; at + RUN <= size; at += RUN)
        for (int i = 0; i < RUN; i++)
            bytes[at + i] = (uint8_t)values[at + i];
    for (; at < size; at++)
        bytes[at] = (uint8_t)values[at];
}

void trop_senses_pack(const trop_senses *senses, const float *observation, float *frame)
{
    const trop_senses_plan *plan = &senses->plan;
    float *numbers = frame;
    for (int p = 0, i = 0; p < plan->part_count; observation += plan->parts[p++].size) {
        if (i < plan->image_count && plan->images[i].part == p) {
            pack_image(&plan->images[i], observation, (uint8_t *)(frame + senses->packed[i].first));
            i++;
        } else {
            memcpy(numbers, observation, sizeof(float) * plan->parts[p].size);
            numbers += plan->parts[p].size;
        }
    }
}

void trop_senses_unpack(const trop_senses *senses, const float *frame, float *observation)
{
    const trop_senses_plan *plan = &senses->plan;
    const float *numbers = frame;
    for (int p = 0, i = 0; p < plan->part_count; observation += plan->parts[p++].size) {
        int size = plan->parts[p].size;
        if (i < plan->image_count && plan->images[i].part == p) {
            const uint8_t *bytes = (const uint8_t *)(frame + senses->packed[i].first);
            int planes = plan->images[i].is_channels_first ? plan->images[i].channels : 1;
            for (int at = 0; at < size; at++)
                observation[at % planes * (size / planes) + at / planes] = bytes[at];
            i++;
        } else {
            memcpy(observation, numbers, sizeof(float) * size);
            numbers += size;
        }
    }
}
