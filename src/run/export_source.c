/* The code of an exported policy: trop_best_action and trop_policy_to_env, spelled out for one
 * network, with only the functions that it needs. */
#include "run/export.h"

static const char clamp_code[] = //
    "static float clamp(float x, float low, float high)\n"
    "{\n"
    "    return x < low ? low : x > high ? high : x;\n"
    "}\n";

static const char standardise_code[] = //
    "/* Scales entries of the observation by the statistics seen in training. */\n"
    "static void standardise(float *to, const float *observation, long first, long count)\n"
    "{\n"
    "    for (long i = first; i < first + count; i++) {\n"
    "        float standard = (observation[i] - observation_mean[i]) * observation_scale[i];\n"
    "        *to++ = clamp(standard, -observation_limit, observation_limit);\n"
    "    }\n"
    "}\n";

static const char copy_code[] = //
    "static void copy(float *to, const float *observation, long first, long count)\n"
    "{\n"
    "    for (long i = 0; i < count; i++)\n"
    "        to[i] = observation[first + i];\n"
    "}\n";

static const char one_hot_code[] = //
    "/* An input for each choice: 1 for the one that was made, and 0 for the others. */\n"
    "static void one_hot(float *to, float choice, long first_choice, long choices)\n"
    "{\n"
    "    for (long i = 0; i < choices; i++)\n"
    "        to[i] = choice == (float)(first_choice + i) ? 1.0f : 0.0f;\n"
    "}\n";

static const char batch_norm_code[] = //
    "/* Batch norm, with the averages that training ended on. */\n"
    "static void batch_norm(float *x, const float *mean, const float *scale, const float *shift,\n"
    "                       long count)\n"
    "{\n"
    "    for (long i = 0; i < count; i++)\n"
    "        x[i] = (x[i] - mean[i]) * scale[i] + shift[i];\n"
    "}\n";

static const char dense_code[] = //
    "/* to = weight x + bias. Four sums at a time are quicker than one, and round less. */\n"
    "static void dense(float *to, const float *x, const float *weight, const float *bias,\n"
    "                  long inputs, long outputs)\n"
    "{\n"
    "    for (long row = 0; row < outputs; row++, weight += inputs) {\n"
    "        float sums[4] = {0.0f, 0.0f, 0.0f, 0.0f};\n"
    "        long whole = inputs - inputs % 4;\n"
    "        for (long i = 0; i < whole; i += 4) {\n"
    "            sums[0] += weight[i] * x[i];\n"
    "            sums[1] += weight[i + 1] * x[i + 1];\n"
    "            sums[2] += weight[i + 2] * x[i + 2];\n"
    "            sums[3] += weight[i + 3] * x[i + 3];\n"
    "        }\n"
    "        for (long i = whole; i < inputs; i++)\n"
    "            sums[0] += weight[i] * x[i];\n"
    "        to[row] = (sums[0] + sums[1]) + (sums[2] + sums[3]) + bias[row];\n"
    "    }\n"
    "}\n";

static const char largest_code[] = //
    "/* Where the largest is; the first, in a tie. */\n"
    "static long largest(const float *x, long count)\n"
    "{\n"
    "    long best = 0;\n"
    "    for (long i = 1; i < count; i++)\n"
    "        best = x[i] > x[best] ? i : best;\n"
    "    return best;\n"
    "}\n";

typedef struct {
    FILE *out;
    const trop_policy *policy;
    trop_arena *arena;
} source;

static bool has_part(const trop_senses *senses, trop_space_kind kind)
{
    for (int p = 0; p < senses->part_count; p++)
        if (senses->parts[p].kind == kind)
            return true;
    return false;
}

static bool standardises(const trop_senses *senses)
{
    return senses->moments && has_part(senses, TROP_CONTINUOUS);
}

static const char *layer_name(const source *s, int layer)
{
    if (layer == s->policy->network.plan.hidden.count)
        return "output";
    const char *name = trop_arena_print(s->arena, "hidden%d", layer);
    return name ? name : "";
}

static const trop_layer *layer_at(const trop_network *network, int layer)
{
    return layer < network->plan.hidden.count ? &network->hidden[layer] : &network->heads[0];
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

static trop_c_name joined(const char *name, const char *part)
{
    trop_c_name whole;
    snprintf(whole.text, sizeof whole.text, "%s_%s", name, part);
    return whole;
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
    trop_c_put_vector(s->out, joined(name, "mean").text, mean, count);
    trop_c_put_vector(s->out, joined(name, "scale").text, scale, count);
    trop_c_put_vector(s->out, joined(name, "shift").text, shift, count);
    return TROP_OK;
}

static trop_status put_layer(const source *s, int number)
{
    const trop_network *network = &s->policy->network;
    const trop_layer *layer = layer_at(network, number);
    const char *name = layer_name(s, number);
    trop_shape shape = layer->weight->shape;
    float *weight, *bias;
    TROP_TRY(download(s, layer->weight->value, trop_size(layer->weight), &weight));
    TROP_TRY(download(s, layer->bias->value, shape.cols, &bias));
    if (network->plan.norm == TROP_BATCH_NORM)
        TROP_TRY(put_batch_norm(s, name, &network->norms[number]));
    trop_c_put_transposed(s->out, joined(name, "weight").text, weight, shape.cols, shape.rows);
    trop_c_put_vector(s->out, joined(name, "bias").text, bias, shape.cols);
    fputc('\n', s->out);
    return TROP_OK;
}

static trop_status put_numbers(const source *s)
{
    const trop_policy *policy = s->policy;
    const trop_space *action = &policy->spaces.action;
    if (standardises(&policy->senses))
        TROP_TRY(put_normaliser(s));
    for (int i = 0; i <= policy->network.plan.hidden.count; i++)
        TROP_TRY(put_layer(s, i));
    if (action->kind == TROP_DISCRETE)
        return TROP_OK;
    trop_c_put_vector(s->out, "action_centre", policy->centre, action->size);
    trop_c_put_vector(s->out, "action_half_range", policy->half_range, action->size);
    trop_c_put_vector(s->out, "action_low", action->low, action->size);
    trop_c_put_vector(s->out, "action_high", action->high, action->size);
    fputc('\n', s->out);
    return TROP_OK;
}

static void put_activation(const source *s)
{
    trop_activation activation = s->policy->network.plan.activation;
    fputs("static void activate(float *x, long count)\n{\n"
          "    for (long i = 0; i < count; i++)\n        x[i] = ",
          s->out);
    switch (activation) {
    case TROP_RELU:
        fputs("x[i] < 0.0f ? 0.0f : x[i]", s->out);
        break;
    case TROP_TANH:
        fputs("tanhf(x[i])", s->out);
        break;
    case TROP_ELU:
        fputs("x[i] < 0.0f ? expf(x[i]) - 1.0f : x[i]", s->out);
        break;
    case TROP_LEAKY_RELU:
        fprintf(s->out, "x[i] < 0.0f ? %s * x[i] : x[i]", trop_c_float(TROP_LEAK).text);
        break;
    case TROP_IDENTITY:
        fputs("x[i]", s->out);
        break;
    }
    fputs(";\n}\n\n", s->out);
}

static void put_functions(const source *s)
{
    const trop_senses *senses = &s->policy->senses;
    const trop_network_plan *plan = &s->policy->network.plan;
    bool chooses = s->policy->spaces.action.kind == TROP_DISCRETE;
    const struct {
        const char *code;
        bool is_needed;
    } functions[] = {{clamp_code, !chooses || standardises(senses)},
                     {standardise_code, standardises(senses)},
                     {copy_code, !senses->moments && has_part(senses, TROP_CONTINUOUS)},
                     {one_hot_code, senses->has_discrete},
                     {batch_norm_code, plan->norm == TROP_BATCH_NORM},
                     {dense_code, true},
                     {largest_code, chooses}};
    for (int i = 0; i < TROP_COUNT(functions); i++)
        if (functions[i].is_needed)
            fprintf(s->out, "%s\n", functions[i].code);
    if (plan->hidden.count > 0)
        put_activation(s);
}

static void put_inputs(const source *s)
{
    const trop_senses *senses = &s->policy->senses;
    int from = 0, to = 0;
    for (const trop_space *part = senses->parts; part < senses->parts + senses->part_count;
         from += part++->size) {
        if (part->kind == TROP_CONTINUOUS) {
            fprintf(s->out, "    %s(&a[%d], observation, %d, %d);\n",
                    senses->moments ? "standardise" : "copy", to, from, part->size);
            to += part->size;
            continue;
        }
        for (int i = 0; i < part->size; to += trop_space_choices(part, i++))
            fprintf(s->out, "    one_hot(&a[%d], observation[%d], %d, %d);\n", to, from + i,
                    (int)part->low[i], trop_space_choices(part, i));
    }
}

/* Layers take turns at the two buffers, a and b. Returns the one that holds the output. */
static char put_layer_calls(const source *s)
{
    const trop_network *network = &s->policy->network;
    char from = 'a';
    for (int i = 0; i <= network->plan.hidden.count; i++) {
        trop_shape shape = layer_at(network, i)->weight->shape;
        const char *name = layer_name(s, i);
        char to = from == 'a' ? 'b' : 'a';
        fputc('\n', s->out);
        if (network->plan.norm == TROP_BATCH_NORM)
            fprintf(s->out, "    batch_norm(%c, %s_mean, %s_scale, %s_shift, %d);\n", from, name,
                    name, name, shape.rows);
        fprintf(s->out, "    dense(%c, %c, %s_weight, %s_bias, %d, %d);\n", to, from, name, name,
                shape.rows, shape.cols);
        if (i < network->plan.hidden.count)
            fprintf(s->out, "    activate(%c, %d);\n", to, shape.cols);
        from = to;
    }
    return from;
}

static void put_action(const source *s, char output)
{
    const trop_policy *policy = s->policy;
    const trop_space *action = &policy->spaces.action;
    if (action->kind == TROP_DISCRETE) {
        fprintf(s->out, "    action[0] = (float)(%d + largest(%c, %d));\n", (int)action->low[0],
                output, trop_space_choices(action, 0));
        return;
    }
    fprintf(s->out, "    for (long i = 0; i < %d; i++) {\n        float unit = ", action->size);
    if (policy->plan.kind == TROP_GAUSSIAN)
        fprintf(s->out, "%c[i];\n", output);
    else if (policy->plan.kind == TROP_SQUASHED_GAUSSIAN && policy->options.use_sde)
        fprintf(s->out, "tanhf(clamp(%c[i], %s, %s));\n", output,
                trop_c_float(-TROP_MOST_SDE_MEAN).text, trop_c_float(TROP_MOST_SDE_MEAN).text);
    else
        fprintf(s->out, "tanhf(%c[i]);\n", output);
    fputs("        float scaled = action_centre[i] + action_half_range[i] * unit;\n"
          "        action[i] = clamp(scaled, action_low[i], action_high[i]);\n    }\n",
          s->out);
}

trop_status trop_export_source(FILE *out, const void *context)
{
    const trop_export *e = context;
    const source s = {out, e->policy, e->arena};
    if (e->policy->network.plan.norm == TROP_LAYER_NORM)
        return trop_fail(TROP_BAD_INPUT, "a policy with layer norm cannot be exported as C");
    fprintf(out,
            TROP_EXPORT_MARK " " TROP_VERSION ". The numbers come first, and the code last. */\n"
                             "#include \"%s\"\n\n#include <math.h>\n\n",
            e->header_name);
    TROP_TRY(put_numbers(&s));
    put_functions(&s);
    fprintf(out,
            "void %s_reset(%s_state *state)\n{\n"
            "    (void)state; /* This policy remembers nothing from step to step. */\n}\n\n"
            "void %s_act(%s_state *state, const float *observation, float *action)\n{\n"
            "    float *a = state->layers[0], *b = state->layers[1];\n",
            e->name, e->name, e->name, e->name);
    put_inputs(&s);
    put_action(&s, put_layer_calls(&s));
    fputs("}\n", out);
    return e->arena->status;
}
