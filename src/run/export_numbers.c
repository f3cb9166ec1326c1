/* The weights and other constants of an exported policy. */
#include "run/export.h"

typedef struct {
    FILE *out;
    const trop_policy *policy;
    trop_arena *arena;
} source;

trop_c_name trop_export_layer_name(const trop_network *network, int layer)
{
    return trop_c_print(layer < network->plan.hidden.count ? "hidden%d" : "output", layer);
}

static bool standardises(const trop_senses *senses)
{
    for (int p = 0; p < senses->part_count; p++)
        if (senses->parts[p].kind == TROP_CONTINUOUS)
            return senses->moments;
    return false;
}

static trop_status download(const source *s, const float *values, int count, float **out)
{
    *out = TROP_NEW(s->arena, float, count);
    TROP_TRY(s->arena->status);
    TROP_TRY(trop_download(s->policy->store.device, *out, values, sizeof(float) * count));
    for (int i = 0; i < count; i++)
        if (!isfinite((*out)[i]))
            return trop_fail(TROP_BAD_INPUT, "the policy holds a number that is not finite");
    return TROP_OK;
}

static trop_status put_normaliser(const source *s)
{
    const trop_senses *senses = &s->policy->senses;
    float *values;
    TROP_TRY(download(s, senses->mean_and_scale, 2 * senses->numbers, &values));
    trop_c_put_vector(s->out, "observation_mean", values, senses->numbers);
    trop_c_put_vector(s->out, "observation_scale", values + senses->numbers, senses->numbers);
    fprintf(s->out, "static const float observation_limit = %s;\n\n",
            trop_c_float(senses->plan.limit).text);
    return TROP_OK;
}

static trop_status put_batch_norm(const source *s, const char *name, const trop_norm *norm)
{
    int count = trop_size(norm->gain);
    float *mean, *variance, *scale, *shift;
    TROP_TRY(download(s, norm->mean->value, count, &mean));
    TROP_TRY(download(s, norm->variance->value, count, &variance));
    TROP_TRY(download(s, norm->gain->value, count, &scale));
    TROP_TRY(download(s, norm->shift->value, count, &shift));
    for (int i = 0; i < count; i++)
        scale[i] /= sqrtf(variance[i] + TROP_BATCH_NORM_EPSILON);
    trop_c_put_vector(s->out, trop_c_print("%s_mean", name).text, mean, count);
    trop_c_put_vector(s->out, trop_c_print("%s_scale", name).text, scale, count);
    trop_c_put_vector(s->out, trop_c_print("%s_shift", name).text, shift, count);
    return TROP_OK;
}

static trop_status put_layer(const source *s, const char *name, trop_layer layer)
{
    trop_shape shape = layer.weight->shape;
    float *weight, *bias;
    TROP_TRY(download(s, layer.weight->value, trop_size(layer.weight), &weight));
    TROP_TRY(download(s, layer.bias->value, shape.cols, &bias));
    trop_c_put_transposed(s->out, trop_c_print("%s_weight", name).text, weight, shape.cols,
                          shape.rows);
    trop_c_put_vector(s->out, trop_c_print("%s_bias", name).text, bias, shape.cols);
    fputc('\n', s->out);
    return TROP_OK;
}

static trop_status put_cnn(const source *s, const trop_cnn *cnn, int number)
{
    for (int i = 0; i < cnn->depth; i++) {
        trop_c_name name = trop_c_print("cnn%d_conv%d", number, i);
        trop_window w = cnn->windows[i];
        TROP_TRY(put_layer(s, name.text, cnn->convolutions[i]));
        fprintf(s->out,
                "static const struct convolution %s = {\n"
                "    %d, %d, %d, %d, %d, %d, %s_weight, %s_bias};\n\n",
                name.text, w.height, w.width, w.channels, w.size, w.stride,
                cnn->convolutions[i].weight->shape.cols, name.text, name.text);
    }
    return put_layer(s, trop_c_print("cnn%d_dense", number).text, cnn->dense);
}

static trop_status put_encoder(const source *s, const trop_encoder *encoder)
{
    if (encoder->cnn_count)
        fputs("struct convolution {\n"
              "    long height, width, channels; /* Of the image that it reads. */\n"
              "    long size, stride, filters;\n"
              "    const float *weight, *bias;\n"
              "};\n\n",
              s->out);
    for (int i = 0; i < encoder->cnn_count; i++)
        TROP_TRY(put_cnn(s, &encoder->cnns[i], i));
    if (!encoder->state_size)
        return TROP_OK;
    const trop_recurrent_layer *cell = &encoder->memory;
    TROP_TRY(put_layer(s, "cell_input", (trop_layer){cell->input_weight, cell->input_bias}));
    return put_layer(s, "cell_state", (trop_layer){cell->state_weight, cell->state_bias});
}

static trop_status put_network(const source *s, const trop_network *network)
{
    TROP_TRY(put_encoder(s, &network->encoder));
    for (int i = 0, depth = network->plan.hidden.count; i <= depth; i++) {
        trop_c_name name = trop_export_layer_name(network, i);
        if (network->plan.norm == TROP_BATCH_NORM)
            TROP_TRY(put_batch_norm(s, name.text, &network->norms[i]));
        TROP_TRY(put_layer(s, name.text, i < depth ? network->hidden[i] : network->heads[0]));
    }
    return TROP_OK;
}

static trop_status put_behaviour(const source *s, const trop_network *behaviour)
{
    for (int i = 0; i < behaviour->plan.hidden.count; i++)
        TROP_TRY(put_layer(s, trop_c_print("behaviour%d", i).text, behaviour->hidden[i]));
    TROP_TRY(put_layer(s, "behaviour_mean", behaviour->heads[0]));
    return put_layer(s, "behaviour_log_std", behaviour->heads[1]);
}

trop_status trop_export_numbers(FILE *out, const trop_export *e)
{
    const trop_policy *policy = e->policy;
    const trop_action_shape *actions = &policy->senses.plan.actions;
    const source s = {out, policy, e->arena};
    if (standardises(&policy->senses))
        TROP_TRY(put_normaliser(&s));
    TROP_TRY(put_network(&s, &policy->network));
    if (trop_acts_within_support(policy))
        TROP_TRY(put_behaviour(&s, &policy->behaviour));
    if (!actions->continuous)
        return TROP_OK;
    if (actions->discrete)
        TROP_TRY(put_layer(&s, "choices", policy->network.heads[1]));
    trop_c_put_vector(out, "action_centre", policy->centre, actions->continuous);
    trop_c_put_vector(out, "action_half_range", policy->half_range, actions->continuous);
    trop_c_put_vector(out, "action_low", actions->space->low, actions->continuous);
    trop_c_put_vector(out, "action_high", actions->space->high, actions->continuous);
    fputc('\n', out);
    return TROP_OK;
}
