/* The code of an exported policy: trop_policy_decide, spelled out for one network.
 *
 * Layers take turns at two buffers, a and b. An encoder needs those for itself, and so gathers the
 * features in a third, x. */
#include <errno.h>
#include <stdlib.h>

#include "run/export.h"

static int offset_of(const trop_spaces *spaces, int part)
{
    int offset = 0;
    for (int p = 0; p < part; p++)
        offset += spaces->parts[p].size;
    return offset;
}

static bool is_picture(const trop_senses *senses, int part)
{
    for (int i = 0; i < senses->plan.image_count; i++)
        if (senses->plan.images[i].part == part)
            return true;
    return false;
}

/* One frame's numbers, from the array `from` to the array `to`. */
static void put_frame(FILE *out, const trop_senses *senses, const char *indent, const char *to,
                      const char *from)
{
    int read = 0, written = 0;
    for (const trop_space *part = senses->parts; part < senses->parts + senses->part_count;
         read += part++->size) {
        if (part->kind == TROP_CONTINUOUS) {
            fprintf(out, "%s%s(&%s[%d], %s, %d, %d);\n", indent,
                    senses->moments ? "standardise" : "copy", to, written, from, read, part->size);
            written += part->size;
            continue;
        }
        for (int i = 0; i < part->size; written += trop_space_choices(part, i++))
            fprintf(out, "%sone_hot(&%s[%d], %s[%d], %d, %d);\n", indent, to, written, from,
                    read + i, (int)part->low[i], trop_space_choices(part, i));
    }
}

static void put_numbers(FILE *out, const trop_senses *senses, const char *features)
{
    const trop_senses_plan *plan = &senses->plan;
    if (!trop_export_keeps_numbers(senses)) {
        put_frame(out, senses, "    ", features, "observation");
        return;
    }
    fputs("    float *numbers = state->memory.numbers;\n", out);
    if (plan->frames > 1)
        fprintf(out, "    memmove(&numbers[%d], numbers, %d * sizeof(float));\n", senses->numbers,
                (plan->frames - 1) * senses->numbers);
    for (int p = 0, from = 0, to = 0; to < senses->numbers; from += plan->parts[p++].size) {
        if (is_picture(senses, p))
            continue;
        fprintf(out, "    copy(&numbers[%d], observation, %d, %d);\n", to, from,
                plan->parts[p].size);
        to += plan->parts[p].size;
    }
    if (plan->frames == 1) {
        put_frame(out, senses, "    ", features, "numbers");
        return;
    }
    fprintf(out,
            "    for (long i = 0; i < %d; i++) {\n"
            "        float *frame = &numbers[i * %d], *inputs = &%s[i * %d];\n",
            plan->frames, senses->numbers, features, senses->width / plan->frames);
    put_frame(out, senses, "        ", "inputs", "frame");
    fputs("    }\n", out);
}

static char other(char buffer)
{
    return buffer == 'b' ? 'a' : 'b';
}

static void put_picture(FILE *out, const trop_policy *policy, int number, int first_feature)
{
    const trop_image *image = &policy->senses.plan.images[number];
    const trop_packed_image *packed = &policy->senses.packed[number];
    const trop_cnn *cnn = &policy->network.encoder.cnns[number];
    fprintf(out,
            "\n    stack_picture(state->memory.picture%d, &observation[%d], %d, %d, %d, %d);\n",
            number, offset_of(&policy->spaces, image->part), packed->pixels, packed->channels,
            packed->frames, image->is_channels_first);
    fprintf(out,
            "    convolve_bytes(a, state->memory.picture%d, %s, &cnn%d_conv0, state->patch);\n",
            number, trop_c_float(packed->scale).text, number);
    char from = 'a';
    for (int i = 1; i < cnn->depth; i++, from = other(from))
        fprintf(out, "    convolve(%c, %c, &cnn%d_conv%d, state->patch);\n", other(from), from,
                number, i);
    fprintf(out, "    rectified_dense(&x[%d], %c, cnn%d_dense_weight, cnn%d_dense_bias, %d, %d);\n",
            first_feature, from, number, number, cnn->dense.weight->shape.rows, cnn->features);
}

static void put_dense(FILE *out, const char *to, const char *from, const char *name,
                      trop_tensor weight)
{
    fprintf(out, "    dense(%s, %s, %s_weight, %s_bias, %d, %d);\n", to, from, name, name,
            weight->shape.rows, weight->shape.cols);
}

static void put_cell(FILE *out, const trop_policy *policy, int seen)
{
    const trop_action_shape *actions = &policy->senses.plan.actions;
    const trop_recurrent_layer *cell = &policy->network.encoder.memory;
    int width = cell->state_weight->shape.rows;
    fputc('\n', out);
    if (actions->continuous)
        fprintf(out, "    copy(&x[%d], state->memory.last_action, 0, %d);\n", seen,
                actions->continuous);
    for (int i = 0; i < actions->discrete; i++)
        fprintf(out, "    one_hot(&x[%d], state->memory.last_action[%d], 0, %d);\n",
                seen + actions->continuous + i * actions->choices, actions->continuous + i,
                actions->choices);
    put_dense(out, "a", "x", "cell_input", cell->input_weight);
    put_dense(out, "b", "state->memory.cell", "cell_state", cell->state_weight);
    fprintf(out, "    %s(state->memory.cell, a, b, %d);\n", cell->cell == TROP_GRU ? "gru" : "lstm",
            width);
    fprintf(out, "    copy(&x[%d], state->memory.cell, 0, %d);\n", seen, width);
}

/* Returns the buffer that holds the features. */
static char put_encoder(FILE *out, const trop_policy *policy)
{
    const trop_encoder *encoder = &policy->network.encoder;
    const char *features = trop_export_keeps_features(policy) ? "x" : "a";
    fprintf(out, "    float *a = state->layers[0], *b = state->layers[1]%s;\n",
            trop_export_keeps_features(policy) ? ", *x = state->features" : "");
    put_numbers(out, &policy->senses, features);
    int seen = policy->senses.width;
    for (int i = 0; i < encoder->cnn_count; seen += encoder->cnns[i++].features)
        put_picture(out, policy, i, seen);
    if (encoder->state_size)
        put_cell(out, policy, seen);
    return *features;
}

/* Returns the buffer that holds the outputs: the continuous entries', and then the choices'. */
static char put_layers(FILE *out, const trop_policy *policy, char features)
{
    const trop_network *network = &policy->network;
    const trop_action_shape *actions = &policy->senses.plan.actions;
    char from[2] = "", to[2] = {features};
    for (int i = 0, depth = network->plan.hidden.count; i <= depth; i++) {
        trop_tensor weight = i < depth ? network->hidden[i].weight : network->heads[0].weight;
        trop_c_name name = trop_export_layer_name(network, i);
        *from = *to;
        *to = other(*from);
        fputc('\n', out);
        if (network->plan.norm == TROP_BATCH_NORM)
            fprintf(out, "    batch_norm(%s, %s_mean, %s_scale, %s_shift, %d);\n", from, name.text,
                    name.text, name.text, weight->shape.rows);
        put_dense(out, to, from, name.text, weight);
        if (i < depth)
            fprintf(out, "    activate(%s, %d);\n", to, weight->shape.cols);
    }
    if (actions->continuous && actions->discrete)
        put_dense(out, trop_c_print("&%s[%d]", to, actions->continuous).text, from, "choices",
                  network->heads[1].weight);
    return *to;
}

static void put_behaviour(FILE *out, const trop_network *behaviour)
{
    char from[2] = "x", to[2] = "";
    fputs(
        "\n    /* The behaviour that was cloned from the data, near which the action is kept. */\n",
        out);
    for (int i = 0; i < behaviour->plan.hidden.count; i++, *from = *to) {
        trop_tensor weight = behaviour->hidden[i].weight;
        *to = other(*from);
        put_dense(out, to, from, trop_c_print("behaviour%d", i).text, weight);
        fprintf(out, "    activate(%s, %d);\n", to, weight->shape.cols);
    }
    put_dense(out, "state->behaviour_mean", from, "behaviour_mean", behaviour->heads[0].weight);
    put_dense(out, "state->behaviour_log_std", from, "behaviour_log_std",
              behaviour->heads[1].weight);
}

static void put_support(FILE *out, const trop_policy *policy, char outputs)
{
    fprintf(out,
            "    for (long i = 0; i < %d; i++) {\n"
            "        float mean = state->behaviour_mean[i];\n"
            "        float radius = %s * expf(clamp(state->behaviour_log_std[i], %s, %s));\n"
            "        %c[i] = clamp(%c[i], mean - radius, mean + radius);\n    }\n",
            policy->spaces.action.size, trop_c_float((float)policy->options.support_width).text,
            trop_c_float(TROP_LEAST_BEHAVIOUR_LOG_STD).text, trop_c_float(TROP_MOST_LOG_STD).text,
            outputs, outputs);
}

static void put_amounts(FILE *out, const trop_policy *policy, char outputs)
{
    fprintf(out, "    for (long i = 0; i < %d; i++) {\n        float unit = ",
            policy->senses.plan.actions.continuous);
    if (policy->plan.kind == TROP_GAUSSIAN)
        fprintf(out, "%c[i];\n", outputs);
    else if (policy->plan.kind == TROP_SQUASHED_GAUSSIAN && policy->options.use_sde)
        fprintf(out, "tanhf(clamp(%c[i], %s, %s));\n", outputs,
                trop_c_float(-TROP_MOST_SDE_MEAN).text, trop_c_float(TROP_MOST_SDE_MEAN).text);
    else
        fprintf(out, "tanhf(%c[i]);\n", outputs);
    if (policy->senses.plan.is_recurrent)
        fputs("        state->memory.last_action[i] = unit;\n", out);
    fputs("        float scaled = action_centre[i] + action_half_range[i] * unit;\n"
          "        action[i] = clamp(scaled, action_low[i], action_high[i]);\n    }\n",
          out);
}

static void put_choices(FILE *out, const trop_policy *policy, char outputs)
{
    const trop_action_shape *actions = &policy->senses.plan.actions;
    int mask = policy->spaces.observation_size - policy->senses.mask_size;
    for (int i = actions->continuous, first = i; i < actions->space->size;
         i++, first += actions->choices) {
        int low = (int)actions->space->low[i], choices = trop_space_choices(actions->space, i);
        trop_c_name scores = trop_c_print(first ? "&%c[%d]" : "%c", outputs, first);
        fprintf(out, "    action[%d] = (float)(%d + ", i, low);
        if (policy->senses.mask_size)
            fprintf(out, "best_legal(%s, &observation[%d], %d));\n", scores.text, mask, choices);
        else
            fprintf(out, "largest(%s, %d));\n", scores.text, choices);
        if (policy->senses.plan.is_recurrent)
            fprintf(out, "    state->memory.last_action[%d] = action[%d] - %s;\n", i, i,
                    trop_c_float((float)low).text);
        mask += choices;
    }
}

void trop_export_network(FILE *out, const trop_policy *policy, char features)
{
    char outputs = put_layers(out, policy, features);
    if (trop_acts_within_support(policy))
        put_support(out, policy, outputs);
    if (policy->senses.plan.actions.continuous)
        put_amounts(out, policy, outputs);
    put_choices(out, policy, outputs);
}

static void put_functions(FILE *out, const trop_export *e)
{
    const trop_policy *policy = e->policy;
    fprintf(out, "void %s_reset(%s_state *state)\n{\n    %s\n}\n\n", e->name, e->name,
            policy->senses.is_raw
                ? "(void)state; /* This policy remembers nothing from step to step. */"
                : "memset(&state->memory, 0, sizeof state->memory);");
    fprintf(out, "void %s_act(%s_state *state, const float *observation, float *action)\n{\n",
            e->name, e->name);
    char features = put_encoder(out, policy);
    if (trop_acts_within_support(policy))
        put_behaviour(out, &policy->behaviour);
    trop_export_network(out, policy, features);
    fputs("}\n", out);
}

/* The functions are drafted first, to see which helpers must go before them. */
static trop_status put_code(FILE *out, const trop_export *e)
{
    char *code = NULL;
    size_t size;
    FILE *draft = open_memstream(&code, &size);
    bool is_whole = draft;
    trop_status status = TROP_OK;
    errno = 0; /* glibc's stream gives no other sign that it could not grow. */
    if (draft) {
        if (e->policy->hierarchy)
            status = trop_export_levels(draft, e);
        else
            put_functions(draft, e);
        is_whole = !ferror(draft);
        is_whole &= fclose(draft) == 0 && code && errno != ENOMEM;
    }
    if (is_whole) {
        trop_export_helpers(out, code, e->policy->options.activation);
        fputs(code, out);
    }
    free(code);
    return is_whole ? status : trop_fail(TROP_FAILED, "out of memory for the policy's code");
}

trop_status trop_export_source(FILE *out, const void *context)
{
    const trop_export *e = context;
    if (e->policy->network.plan.norm == TROP_LAYER_NORM)
        return trop_fail(TROP_BAD_INPUT, "a policy with layer norm cannot be exported as C");
    bool is_plain = e->policy->senses.is_raw && !e->policy->hierarchy;
    fprintf(out,
            TROP_EXPORT_MARK " " TROP_VERSION ". The numbers come first, and the code last. */\n"
                             "#include \"%s\"\n\n#include <math.h>\n%s\n",
            e->header_name, is_plain ? "" : "#include <string.h>\n");
    if (!e->policy->hierarchy)
        TROP_TRY(trop_export_numbers(out, e));
    return put_code(out, e);
}
