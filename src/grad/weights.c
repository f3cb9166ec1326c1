#include "grad/weights.h"

enum {
    LINE_FLOATS = 16, /* Each tensor starts on a cache line. The gaps stay zero. */
    MOST_WEIGHTS = 1 << 30
};

trop_weights *trop_weights_create(trop_store *store, const char *name)
{
    trop_weights *weights = TROP_NEW(&store->arena, trop_weights, 1);
    if (weights)
        *weights = (trop_weights){.store = store, .name = name};
    return weights;
}

trop_tensor trop_weights_add(trop_weights *weights, const char *name, trop_shape shape)
{
    trop_weight *weight = weights ? TROP_NEW(&weights->store->arena, trop_weight, 1) : NULL;
    if (!weight)
        return NULL;
    weight->node =
        (struct trop_node){.shape = shape, .owner = weights, .activation = TROP_IDENTITY};
    weight->name = trop_arena_print(&weights->store->arena, "%s.%s", weights->name, name);
    weight->offset = (int)TROP_MIN(weights->size, MOST_WEIGHTS);
    int64_t size = (int64_t)shape.members * shape.rows * shape.cols;
    weights->size += (size + LINE_FLOATS - 1) / LINE_FLOATS * LINE_FLOATS;
    *(weights->last ? &weights->last->next : &weights->first) = weight;
    weights->last = weight;
    return &weight->node;
}

trop_status trop_weights_allocate(trop_weights *weights)
{
    if (!weights)
        return TROP_FAILED;
    trop_store *store = weights->store;
    if (weights->size > MOST_WEIGHTS)
        return trop_fail(TROP_BAD_INPUT,
                         "the %s would have %lld weights, but the limit is %d; use narrower layers",
                         weights->name, (long long)weights->size, MOST_WEIGHTS);
    /* The header's entry for a tensor is longer than the gap after it. */
    if (store->file_bytes && sizeof(float) * weights->size > store->file_bytes)
        return trop_fail(TROP_BAD_INPUT,
                         "its options and spaces give the %s %lld weights, but the file has only "
                         "%zu bytes",
                         weights->name, (long long)weights->size, store->file_bytes);
    weights->values = trop_store_allocate(store, sizeof(float) * weights->size);
    TROP_TRY(store->arena.status);
    for (trop_weight *weight = weights->first; weight; weight = weight->next) {
        trop_shape s = weight->node.shape;
        weight->node.value = weights->values + weight->offset;
        trop_array array = {
            weight->name, TROP_F32, 3, {s.members, s.rows, s.cols}, weight->node.value};
        trop_store_add(store, array, true);
    }
    return store->arena.status;
}

trop_status trop_weights_make_trainable(trop_weights *weights)
{
    weights->gradients = trop_store_allocate(weights->store, sizeof(float) * weights->size);
    TROP_TRY(weights->store->arena.status);
    for (trop_weight *weight = weights->first; weight; weight = weight->next)
        weight->node.gradient = weights->gradients + weight->offset;
    return TROP_OK;
}

void trop_weight_set(trop_tensor weight, const float *values)
{
    trop_device *device = weight->owner->store->device;
    device->upload(device, weight->value, values, sizeof(float) * trop_size(weight));
}

void trop_weight_fill(trop_tensor weight, float value)
{
    TROP_MAP(weight->owner->store->device, fill, 1, trop_size(weight), weight->value, value);
}
