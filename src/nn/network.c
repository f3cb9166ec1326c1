#include "nn/network.h"

#include <stdio.h>

#include "nn/initialise.h"

static trop_layer add_layer(trop_network *network, const char *name, int inputs, int outputs)
{
    char weight[64], bias[64];
    snprintf(weight, sizeof weight, "%s.weight", name);
    snprintf(bias, sizeof bias, "%s.bias", name);
    int members = network->plan.members;
    trop_layer layer;
    layer.weight =
        trop_weights_add(network->weights, weight, (trop_shape){members, inputs, outputs});
    layer.bias = trop_weights_add(network->weights, bias, (trop_shape){members, 1, outputs});
    return layer;
}

trop_status trop_network_lay_out(trop_network *network, trop_store *store,
                                 const trop_network_plan *plan)
{
    *network = (trop_network){.plan = *plan, .weights = trop_weights_create(store, plan->name)};
    trop_weights *averages = NULL;
    if (plan->norm == TROP_BATCH_NORM)
        averages = trop_weights_create(store, plan->name);
    int width = plan->inputs;
    for (int i = 0; i < plan->hidden.count; width = plan->hidden.values[i++]) {
        char name[32];
        snprintf(name, sizeof name, "hidden%d", i);
        network->hidden[i] = add_layer(network, name, width, plan->hidden.values[i]);
    }
    for (int i = 0; i <= plan->hidden.count; i++) {
        if (plan->norm == TROP_BATCH_NORM)
            network->norms[i] = trop_norm_add(network->weights, averages, i, plan->members,
                                              i ? plan->hidden.values[i - 1] : plan->inputs);
        else if (plan->norm == TROP_LAYER_NORM && i < plan->hidden.count)
            network->norms[i] =
                trop_norm_add(network->weights, NULL, i, plan->members, plan->hidden.values[i]);
    }
    for (int i = 0; i < TROP_MOST_HEADS && plan->heads[i].name; i++)
        network->heads[i] = add_layer(network, plan->heads[i].name, width, plan->heads[i].size);
    if (plan->log_std != TROP_NO_LOG_STD) {
        int rows = plan->log_std == TROP_LOG_STD_PER_FEATURE ? width : 1;
        network->log_std = trop_weights_add(network->weights, "log_std",
                                            (trop_shape){1, rows, plan->heads[0].size});
    }
    TROP_TRY(trop_weights_allocate(network->weights));
    return averages ? trop_weights_allocate(averages) : TROP_OK;
}

static trop_status initialise_layer(trop_layer layer, bool is_orthogonal, float gain,
                                    trop_random *random)
{
    trop_shape shape = layer.weight->shape;
    size_t size = trop_size(layer.weight), member_size = size / shape.members;
    trop_arena arena = {0};
    float *values = TROP_NEW(&arena, float, size + member_size);
    TROP_TRY(arena.status);
    if (is_orthogonal) {
        for (float *member = values; member < values + size; member += member_size)
            trop_fill_orthogonal(member, shape.rows, shape.cols, gain, values + size, random);
    } else {
        trop_fill_uniform(values, trop_size(layer.bias), shape.rows, random);
        trop_weight_set(layer.bias, values);
        trop_fill_uniform(values, size, shape.rows, random);
    }
    trop_weight_set(layer.weight, values);
    trop_arena_free(&arena);
    return TROP_OK;
}

trop_status trop_network_randomise(trop_network *network, uint64_t seed)
{
    const trop_network_plan *plan = &network->plan;
    trop_random random = trop_random_stream(seed, plan->name);
    bool is_orthogonal = plan->is_orthogonal;
    for (int i = 0; i < plan->hidden.count; i++)
        TROP_TRY(initialise_layer(network->hidden[i], is_orthogonal, sqrtf(2), &random));
    for (int i = 0; i < TROP_MOST_HEADS && plan->heads[i].name; i++)
        TROP_TRY(initialise_layer(network->heads[i], is_orthogonal, plan->heads[i].gain, &random));
    for (int i = 0; i <= plan->hidden.count; i++)
        trop_norm_reset(&network->norms[i]);
    if (network->log_std)
        trop_weight_fill(network->log_std, plan->first_log_std);
    return TROP_OK;
}

trop_status trop_network_copy(trop_network *copy, trop_store *store, const trop_network *original)
{
    trop_network_plan plan = original->plan;
    plan.name = trop_arena_print(&store->arena, "target_%s", plan.name);
    TROP_TRY(store->arena.status);
    TROP_TRY(trop_network_lay_out(copy, store, &plan));
    TROP_MAP(store->device, copy, 1, (int)copy->weights->size, copy->weights->values,
             original->weights->values, .add = false);
    return TROP_OK;
}

trop_tensor trop_features(trop_tape *t, const trop_network *network, trop_observed obs,
                          trop_tensor action)
{
    trop_tensor x = action ? trop_concat(t, obs.values, action) : obs.values;
    const trop_network_plan *plan = &network->plan;
    for (int i = 0;; i++) {
        if (plan->norm == TROP_BATCH_NORM)
            x = trop_batch_norm(t, &network->norms[i], x, obs.batch_mode);
        if (i == plan->hidden.count)
            return x;
        const trop_layer *layer = &network->hidden[i];
        if (plan->norm == TROP_LAYER_NORM) {
            x = trop_dense(t, x, layer->weight, layer->bias, TROP_IDENTITY);
            x = trop_layer_norm(t, &network->norms[i], x, plan->activation);
        } else {
            x = trop_dense(t, x, layer->weight, layer->bias, plan->activation);
        }
    }
}

trop_tensor trop_head(trop_tape *t, const trop_network *network, int head, trop_tensor features)
{
    const trop_layer *layer = &network->heads[head];
    return trop_dense(t, features, layer->weight, layer->bias, TROP_IDENTITY);
}

trop_tensor trop_forward(trop_tape *t, const trop_network *network, trop_observed obs)
{
    return trop_q_values(t, network, obs, NULL);
}

trop_tensor trop_q_values(trop_tape *t, const trop_network *critics, trop_observed obs,
                          trop_tensor action)
{
    return trop_head(t, critics, 0, trop_features(t, critics, obs, action));
}

static void keep_first_member(trop_tape *t, trop_layer *layer)
{
    layer->weight = trop_member(t, layer->weight, 0);
    layer->bias = trop_member(t, layer->bias, 0);
}

trop_network trop_first_member(trop_tape *t, const trop_network *ensemble)
{
    trop_network first = *ensemble;
    for (int i = 0; i < first.plan.hidden.count; i++)
        keep_first_member(t, &first.hidden[i]);
    for (int i = 0; i < TROP_MOST_HEADS && first.plan.heads[i].name; i++)
        keep_first_member(t, &first.heads[i]);
    for (trop_norm *norm = first.norms; norm->gain; norm++) {
        norm->gain = trop_member(t, norm->gain, 0);
        norm->shift = trop_member(t, norm->shift, 0);
    }
    return first;
}
