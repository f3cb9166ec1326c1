#include "nn/senses.h"

enum { WIDEST_INPUT = 1 << 24 };

static int64_t entry_width(const trop_space *part, int i)
{
    return part->kind == TROP_DISCRETE ? (int64_t)(part->high[i] - part->low[i]) + 1 : 1;
}

trop_status trop_senses_init(trop_senses *senses, trop_store *store, const trop_space *parts,
                             int part_count, float limit)
{
    *senses = (trop_senses){
        .parts = parts, .part_count = part_count, .device = store->device, .limit = limit};
    int64_t width = 0;
    for (const trop_space *part = parts; part < parts + part_count; part++) {
        senses->size += part->size;
        senses->has_discrete |= part->kind == TROP_DISCRETE;
        for (int i = 0; i < part->size; i++)
            width += entry_width(part, i);
    }
    if (width > WIDEST_INPUT)
        return trop_fail(TROP_BAD_INPUT,
                         "an observation takes %lld inputs, one for each discrete choice, but the "
                         "limit is %d; show large counts as continuous numbers",
                         (long long)width, WIDEST_INPUT);
    senses->width = (int)width;
    if (limit <= 0)
        return TROP_OK;
    senses->moments = trop_moments_create(store, "observations", senses->size);
    senses->staged = TROP_NEW(&store->arena, float, 2 * senses->size);
    senses->mean_and_scale = trop_store_allocate(store, 2 * sizeof(float) * senses->size);
    trop_array in_use = {
        "observations.mean_and_scale", TROP_F32, 2, {2, senses->size}, senses->mean_and_scale};
    trop_store_add(store, in_use, true);
    TROP_TRY(store->arena.status);
    trop_senses_adapt(senses);
    return TROP_OK;
}

void trop_senses_adapt(trop_senses *senses)
{
    if (!senses->moments)
        return;
    for (int i = 0; i < senses->size; i++) {
        senses->staged[i] = (float)senses->moments->mean[i];
        senses->staged[senses->size + i] = (float)trop_moments_scale(senses->moments, i);
    }
    senses->device->upload(senses->device, senses->mean_and_scale, senses->staged,
                           2 * sizeof(float) * senses->size);
}

static trop_tensor standardise(trop_tape *t, const trop_senses *senses, trop_tensor raw)
{
    trop_tensor out = trop_constant(t, NULL, raw->shape);
    if (t->status == TROP_OK)
        TROP_MAP(t->device, standardise, raw->shape.rows, senses->size, out->value, raw->value,
                 senses->mean_and_scale, senses->mean_and_scale + senses->size, senses->limit);
    return out;
}

static trop_tensor expand(trop_tape *t, const trop_senses *senses, trop_tensor raw,
                          trop_tensor continuous)
{
    int rows = raw->shape.rows, from = 0, to = 0;
    trop_tensor out = trop_constant(t, NULL, (trop_shape){1, rows, senses->width});
    for (int p = 0; p < senses->part_count && t->status == TROP_OK; p++) {
        const trop_space *part = &senses->parts[p];
        if (part->kind == TROP_CONTINUOUS)
            TROP_MAP(t->device, copy, rows, part->size, out->value + to, continuous->value + from,
                     senses->width, senses->size, false);
        for (int i = 0; i < part->size; to += (int)entry_width(part, i), i++, from++)
            if (part->kind == TROP_DISCRETE)
                TROP_MAP(t->device, one_hot, rows, (int)entry_width(part, i), out->value + to,
                         raw->value + from, senses->width, senses->size, part->low[i]);
    }
    return out;
}

trop_observed trop_observe(trop_tape *t, const trop_senses *senses, trop_tensor raw)
{
    trop_tensor values = senses->moments ? standardise(t, senses, raw) : raw;
    if (senses->has_discrete)
        values = expand(t, senses, raw, values);
    return (trop_observed){.values = values, .steps = 1};
}
