/* The header of an exported policy: the layout of an observation, and the size of the state. */
#include "rl/hierarchy.h"
#include "run/export.h"

#define MASK_NAME "ACTION_MASK"

/* Parts are named by their numbers if their own names would not tell them apart. */
static bool can_name_parts(const trop_spaces *spaces)
{
    bool has_mask = spaces->structure.has_mask;
    for (int p = 0; p < spaces->part_count - has_mask; p++) {
        trop_c_name name = trop_c_capitals(spaces->parts[p].name);
        if (name.text[strspn(name.text, "_")] == '\0')
            return false;
        if (has_mask && strcmp(name.text, MASK_NAME) == 0)
            return false;
        for (int q = 0; q < p; q++)
            if (strcmp(name.text, trop_c_capitals(spaces->parts[q].name).text) == 0)
                return false;
    }
    return true;
}

static void put_part_comment(FILE *out, const trop_spaces *spaces, int p)
{
    const trop_space *part = &spaces->parts[p];
    const trop_image *image = trop_image_of(spaces, p);
    fputs("\n/* The observation's part ", out);
    trop_c_put_quoted(out, part->name);
    fprintf(out, ": %s", trop_spaces_describe(spaces, part).text);
    if (image)
        fprintf(out, ",\n * as %s, in whole numbers from 0 to %d",
                image->is_channels_first ? "[channel][row][column]" : "[row][column][channel]",
                (int)part->high[0]);
    fputs(". */\n", out);
}

static void put_entry_names(FILE *out, const trop_spaces *spaces)
{
    fputs("\n/* The observation's entries, as the log named them:", out);
    for (int i = 0; i < spaces->observation_size; i++) {
        fprintf(out, "\n * [%d] ", i);
        trop_c_put_quoted(out, spaces->entry_names[i]);
    }
    fputs(" */\n", out);
}

static void put_parts(FILE *out, const trop_spaces *spaces, const char *prefix)
{
    if (spaces->entry_names)
        put_entry_names(out, spaces);
    bool has_names = can_name_parts(spaces);
    if (spaces->part_count == 1 && !has_names && !spaces->structure.image_count)
        return;
    for (int p = 0, offset = 0; p < spaces->part_count; offset += spaces->parts[p++].size) {
        trop_c_name name =
            has_names ? trop_c_capitals(spaces->parts[p].name) : trop_c_print("PART%d", p);
        if (spaces->structure.has_mask && p == spaces->part_count - 1) {
            name = (trop_c_name){MASK_NAME};
            fputs(
                "\n/* For each choice of each discrete entry of the action: 1 if it is legal now, "
                "else 0. */\n",
                out);
        } else {
            put_part_comment(out, spaces, p);
        }
        fprintf(out, "#define %s_%s_OFFSET %d\n", prefix, name.text, offset);
        fprintf(out, "#define %s_%s_LENGTH %d\n", prefix, name.text, spaces->parts[p].size);
    }
}

static int widest_layer(const trop_policy *policy)
{
    const trop_network_plan *plan = &policy->network.plan;
    const trop_encoder *encoder = &policy->network.encoder;
    int widest = trop_action_width(&policy->senses.plan.actions);
    if (!encoder->key)
        widest = TROP_MAX(widest, plan->inputs);
    for (int i = 0; i < plan->hidden.count; i++)
        widest = TROP_MAX(widest, plan->hidden.values[i]);
    for (const trop_cnn *cnn = encoder->cnns; cnn < encoder->cnns + encoder->cnn_count; cnn++) {
        for (int i = 0; i < cnn->depth; i++) {
            trop_window w = cnn->windows[i];
            int places = trop_stops(w, w.height) * trop_stops(w, w.width);
            widest = TROP_MAX(widest, places * cnn->convolutions[i].weight->shape.cols);
        }
    }
    return TROP_MAX(widest, trop_gate_count(encoder->plan.cell) * encoder->plan.cell_width);
}

static int largest_patch(const trop_encoder *encoder)
{
    int largest = 0;
    for (const trop_cnn *cnn = encoder->cnns; cnn < encoder->cnns + encoder->cnn_count; cnn++)
        for (int i = 0; i < cnn->depth; i++)
            largest = TROP_MAX(largest, cnn->convolutions[i].weight->shape.rows);
    return largest;
}

/* The cell reads the last action from the place where its own output then goes. */
static int feature_room(const trop_network *network)
{
    const trop_encoder *encoder = &network->encoder;
    int features = network->plan.inputs + encoder->added_width;
    return encoder->state_size ? TROP_MAX(features, encoder->memory.input_weight->shape.rows)
                               : features;
}

static void put_memory(FILE *out, const trop_policy *policy)
{
    const trop_senses *senses = &policy->senses;
    int frames = senses->plan.frames, state_size = policy->network.encoder.state_size;
    fputs("    struct {\n", out);
    if (trop_export_keeps_numbers(senses))
        fprintf(out, "        float numbers[%d * %d]; /* [frame][entry], the newest first */\n",
                frames, senses->numbers);
    if (state_size)
        fprintf(out, "        float cell[%d];\n        float last_action[%d];\n", state_size,
                policy->spaces.action.size);
    for (int i = 0; i < senses->plan.image_count; i++)
        fprintf(out,
                "        unsigned char picture%d[%d * %d * %d]; /* [pixel][frame][channel] */\n", i,
                senses->packed[i].pixels, frames, senses->packed[i].channels);
    fputs("    } memory;\n", out);
}

/* Returns the widest layer of any level. */
static int put_turns(FILE *out, const trop_hierarchy *h)
{
    int widest = 0;
    fprintf(out,
            "    struct {\n        int attempts_left, is_timed;\n        float goal[%d];\n"
            "    } turns[%d]; /* Of each level, from the one that acts up. */\n",
            h->goal_size, h->top + 1);
    for (int level = 0; level <= h->top; level++)
        widest = TROP_MAX(widest, widest_layer(h->levels[level]));
    return widest;
}

static void put_state(FILE *out, const trop_export *e)
{
    const trop_policy *policy = e->policy;
    const trop_encoder *encoder = &policy->network.encoder;
    fputs(policy->info.memory_size
              ? "/* What the policy remembers, and its working memory. Each episode under way "
                "needs its own. */\n"
              : "/* Working memory. Each caller that may act at the same time needs its own. */\n",
          out);
    fputs("typedef struct {\n", out);
    if (!policy->senses.is_raw)
        put_memory(out, policy);
    if (encoder->cnn_count)
        fprintf(out, "    float patch[%d];\n", largest_patch(encoder));
    if (trop_acts_within_support(policy))
        fprintf(out, "    float behaviour_mean[%d], behaviour_log_std[%d];\n",
                policy->spaces.action.size, policy->spaces.action.size);
    if (trop_export_keeps_features(policy))
        fprintf(out, "    float features[%d];\n", feature_room(&policy->network));
    int widest = policy->hierarchy ? put_turns(out, policy->hierarchy) : widest_layer(policy);
    fprintf(out, "    float layers[2][%d];\n} %s_state;\n\n", widest, e->name);
}

static void put_functions(FILE *out, const trop_export *e)
{
    const trop_spaces *spaces = &e->policy->spaces;
    const trop_space *action = &spaces->action;
    fprintf(out,
            "/* Call at the start of each episode. */\n"
            "void %s_reset(%s_state *state);\n\n"
            "/* The best action for an observation of finite numbers. Both are in the "
            "environment's own units",
            e->name, e->name);
    for (int first = trop_continuous_actions(spaces), i = first; i < action->size; i++) {
        trop_c_name entry = trop_c_print(action->size > 1 ? "action[%d]" : "the action", i);
        fprintf(out, "%c\n * %s is a whole number from %d to %d", i == first ? ':' : ';',
                entry.text, (int)action->low[i], (int)action->high[i]);
    }
    fprintf(out, ". */\nvoid %s_act(%s_state *state, const float *observation, float *action);\n",
            e->name, e->name);
}

trop_status trop_export_header(FILE *out, const void *context)
{
    const trop_export *e = context;
    const trop_policy *policy = e->policy;
    trop_c_name prefix = trop_c_capitals(e->name);
    fputs(TROP_EXPORT_MARK " " TROP_VERSION ": a policy that ", out);
    trop_c_put_quoted(out, policy->plan.algorithm);
    fputs(*policy->plan.env_id ? " learned in " : " learned from data", out);
    if (*policy->plan.env_id)
        trop_c_put_quoted(out, policy->plan.env_id);
    fprintf(out, ". */\n#ifndef %s_EXPORTED_H\n#define %s_EXPORTED_H\n\n", prefix.text,
            prefix.text);
    fprintf(out, "#define %s_OBSERVATION_SIZE %d\n", prefix.text, policy->spaces.observation_size);
    fprintf(out, "#define %s_ACTION_SIZE %d\n", prefix.text, policy->spaces.action.size);
    put_parts(out, &policy->spaces, prefix.text);
    fputs("\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n", out);
    put_state(out, e);
    put_functions(out, e);
    fputs("\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n", out);
    return TROP_OK;
}
