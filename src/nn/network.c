#include "nn/network.h"

trop_status trop_network_lay_out(trop_network *network, trop_store *store,
                                 const trop_network_plan *plan)
{
    *network = (trop_network){.plan = *plan, .weights = trop_weights_create(store, plan->name)};
    trop_weights *averages = NULL;
    if (plan->norm == TROP_BATCH_NORM)
        averages = trop_weights_create(store, plan->name);
    if (plan->shared_encoder)
        network->encoder = *plan->shared_encoder;
    else
        TROP_TRY(trop_encoder_lay_out(&network->encoder, network->weights, &plan->encoder));
    int inputs = plan->inputs + network->encoder.added_width, width = inputs;
    for (int i = 0; i < plan->hidden.count; width = plan->hidden.values[i++]) {
        trop_shape shape = {plan->members, width, plan->hidden.values[i]};
        network->hidden[i] = trop_layer_add(network->weights, shape, "hidden%d", i);
    }
    for (int i = 0; i <= plan->hidden.count; i++) {
        if (plan->norm == TROP_BATCH_NORM)
            network->norms[i] = trop_norm_add(network->weights, averages, i, plan->members,
                                              i ? plan->hidden.values[i - 1] : inputs);
        else if (plan->norm == TROP_LAYER_NORM && i < plan->hidden.count)
            network->norms[i] =
                trop_norm_add(network->weights, NULL, i, plan->members, plan->hidden.values[i]);
    }
    for (int i = 0; i < TROP_MOST_HEADS && plan->heads[i].name; i++) {
        trop_shape shape = {plan->members, width, plan->heads[i].size};
        network->heads[i] = trop_layer_add(network->weights, shape, "%s", plan->heads[i].name);
    }
    if (plan->log_std != TROP_NO_LOG_STD) {
        int rows = plan->log_std == TROP_LOG_STD_PER_FEATURE ? width : 1;
        network->log_std = trop_weights_add(network->weights, "log_std",
                                            (trop_shape){1, rows, plan->heads[0].size});
    }
    TROP_TRY(trop_weights_allocate(network->weights));
    return averages ? trop_weights_allocate(averages) : TROP_OK;
}

trop_status trop_network_randomise(trop_network *network, uint64_t seed)
{
    const trop_network_plan *plan = &network->plan;
    trop_random random = trop_random_stream(seed, plan->name);
    float gain = plan->is_orthogonal ? sqrtf(2) : 0;
    if (!plan->shared_encoder)
        TROP_TRY(trop_encoder_randomise(&network->encoder, gain, &random));
    for (int i = 0; i < plan->hidden.count; i++)
        TROP_TRY(trop_layer_randomise(network->hidden[i], gain, &random));
    for (int i = 0; i < TROP_MOST_HEADS && plan->heads[i].name; i++)
        TROP_TRY(trop_layer_randomise(network->heads[i],
                                      plan->is_orthogonal ? plan->heads[i].gain : 0, &random));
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
    trop_tensor x = trop_encode(t, &network->encoder, &obs);
    if (action)
        x = trop_concat(t, x, action);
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

/* A clamp that gradients pass as if it were not there. HAC's own sigmoid saturates for good where
 * most early targets are 0. */
static trop_tensor bounded(trop_tape *t, trop_tensor x, float least)
{
    trop_tensor fixed = trop_detach(t, x);
    return trop_add(t, trop_subtract(t, x, fixed), trop_clamp(t, fixed, least, 0));
}

trop_tensor trop_q_values(trop_tape *t, const trop_network *critics, trop_observed obs,
                          trop_tensor action)
{
    trop_tensor q = trop_head(t, critics, 0, trop_features(t, critics, obs, action));
    return critics->plan.least_q < 0 ? bounded(t, q, critics->plan.least_q) : q;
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
