#include "grad/tape.h"

enum {
    MOST_NODES = 2048,
    BLOCK_FLOATS = 1 << 16,
    LINE_FLOATS = 16,
    PAGE_FLOATS = 1024,
    /* Tensors a whole number of pages apart would compete for the same few cache sets. */
    STAGGER_FLOATS = 5 * LINE_FLOATS,
};

struct trop_tape_block {
    float *memory;
    size_t size;
    struct trop_tape_block *next;
};

trop_tape *trop_tape_create(trop_store *store, const char *name, uint64_t seed)
{
    trop_tape *t = TROP_NEW(&store->arena, trop_tape, 1);
    struct trop_node *nodes = TROP_NEW(&store->arena, struct trop_node, MOST_NODES);
    struct trop_tape_block *empty = TROP_NEW(&store->arena, struct trop_tape_block, 1);
    trop_random stream = trop_random_stream(seed, name);
    trop_random *random = trop_store_allocate(store, sizeof stream);
    float *fault = trop_store_allocate(store, sizeof(float));
    trop_store_add(store, (trop_array){name, TROP_U64, 1, {2}, random}, true);
    if (store->arena.status != TROP_OK)
        return NULL;
    store->device->upload(store->device, random, &stream, sizeof stream);
    *t = (trop_tape){.store = store, .device = store->device, .nodes = nodes, .random = random};
    t->nothing.shape = (trop_shape){1, 1, 1};
    t->first_block = empty;
    t->fault = fault;
    return t;
}

void trop_tape_begin(trop_tape *t)
{
    t->status = TROP_OK;
    t->node_count = 0;
    t->block = t->first_block;
    t->used = 0;
    t->draws = 0;
    t->device->begin(t->device);
}

trop_status trop_tape_end(trop_tape *t)
{
    if (t->draws)
        TROP_MAP(t->device, advance, 1, 1, .stream = t->random, .draws = t->draws);
    t->device->end(t->device);
    return t->status;
}

trop_status trop_read(trop_tape *t, trop_tensor x, float *to)
{
    TROP_TRY(t->status);
    return trop_download(t->device, to, x->value, sizeof(float) * trop_size(x));
}

static bool add_block(trop_tape *t, size_t count)
{
    struct trop_tape_block *block = TROP_NEW(&t->store->arena, struct trop_tape_block, 1);
    size_t size = TROP_MAX(count, BLOCK_FLOATS);
    float *memory = trop_store_allocate(t->store, sizeof(float) * size);
    if (!block || !memory)
        return false;
    *block = (struct trop_tape_block){memory, size, NULL};
    t->block->next = block;
    return true;
}

float *trop_tape_floats(trop_tape *t, size_t count)
{
    count = (count + LINE_FLOATS - 1) / LINE_FLOATS * LINE_FLOATS;
    size_t skip = count % PAGE_FLOATS == 0 ? STAGGER_FLOATS * (size_t)(t->node_count % 12 + 1) : 0;
    while (t->status == TROP_OK && t->used + skip + count > t->block->size) {
        if (t->block->next || add_block(t, skip + count)) {
            t->block = t->block->next;
            t->used = 0;
        } else {
            t->status = TROP_FAILED;
        }
    }
    if (t->status != TROP_OK)
        return NULL;
    t->used += skip + count;
    return t->block->memory + t->used - count;
}

static void use(trop_tensor node, int i, trop_tensor input)
{
    node->inputs[i] = input;
    if (input && !input->owner && !input->first_user)
        input->first_user = node;
}

trop_tensor trop_tape_node(trop_tape *t, trop_shape shape, float *value, trop_tensor x,
                           trop_tensor y, trop_tensor z)
{
    int64_t size = (int64_t)shape.members * shape.rows * shape.cols;
    if (t->status == TROP_OK && (t->node_count == MOST_NODES || size > INT32_MAX / 2))
        t->status = trop_fail(TROP_FAILED,
                              "an update may have %d ops of %d numbers each, and this one is past "
                              "that; use a smaller batch or network",
                              MOST_NODES, INT32_MAX / 2);
    if (t->status != TROP_OK || (!value && !(value = trop_tape_floats(t, size))))
        return NULL;
    trop_tensor node = &t->nodes[t->node_count++];
    /* Field by field: clearing a whole node costs as much as a small op. trop_backward sets the
     * flags that it reads. */
    node->shape = shape;
    node->value = value;
    node->gradient = NULL;
    node->first_user = NULL;
    node->activation = TROP_IDENTITY;
    use(node, 0, x);
    use(node, 1, y);
    use(node, 2, z);
    return node;
}

trop_tensor trop_refuse_shapes(trop_tape *t, const char *op, trop_shape a, trop_shape b)
{
    if (t->status == TROP_OK)
        t->status = trop_fail(TROP_FAILED, "%s cannot take shapes [%d, %d, %d] and [%d, %d, %d]",
                              op, a.members, a.rows, a.cols, b.members, b.rows, b.cols);
    return &t->nothing;
}

trop_sink trop_sink_of(trop_tape *t, trop_tensor x)
{
    if (!trop_is_wanted(x))
        return (trop_sink){0};
    if (!x->gradient)
        x->gradient = trop_tape_floats(t, trop_size(x));
    trop_sink sink = {x->gradient, x->has_gradient};
    x->has_gradient = x->gradient != NULL;
    return sink;
}

void trop_pass_activation(trop_tape *t, trop_tensor node)
{
    if (node->activation != TROP_IDENTITY && !node->is_past_activation)
        TROP_MAP(t->device, slope, 1, trop_size(node), node->gradient, node->value,
                 node->activation);
}

static void mark_wanted(trop_tape *t, trop_tensor loss)
{
    for (trop_tensor node = t->nodes; node <= loss; node++) {
        node->has_gradient = node->is_past_activation = false;
        node->is_wanted = trop_is_wanted(node->inputs[0]) || trop_is_wanted(node->inputs[1]) ||
                          trop_is_wanted(node->inputs[2]);
    }
}

static void finish_group(trop_tape *t, trop_weights *group)
{
    group->is_being_trained = false;
    for (trop_weight *weight = group->first; weight; weight = weight->next) {
        if (!weight->node.has_gradient)
            TROP_MAP(t->device, fill, 1, trop_size(&weight->node), .to = weight->node.gradient);
        weight->node.has_gradient = false;
    }
}

void trop_backward(trop_tape *t, trop_tensor loss, float sign, trop_weights *const *groups)
{
    if (trop_size(loss) != 1 || loss->owner)
        trop_refuse_shapes(t, "backward", loss->shape, (trop_shape){1, 1, 1});
    if (t->status != TROP_OK)
        return;
    for (int g = 0; groups[g]; g++)
        groups[g]->is_being_trained = true;
    mark_wanted(t, loss);
    trop_sink seed = trop_sink_of(t, loss);
    if (seed.to)
        TROP_MAP(t->device, fill, 1, 1, .to = seed.to, .value = sign);
    for (ptrdiff_t i = loss - t->nodes; i >= 0 && t->status == TROP_OK; i--)
        if (t->nodes[i].has_gradient)
            t->nodes[i].backward(t, &t->nodes[i]);
    for (int g = 0; groups[g]; g++)
        finish_group(t, groups[g]);
}
