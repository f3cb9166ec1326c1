#include "run/export.h"

#include "tropism/export.h"

/* Parts are named by their numbers if their own names would not tell them apart. */
static bool can_name_parts(const trop_spaces *spaces)
{
    for (int p = 0; p < spaces->part_count; p++) {
        trop_c_name name = trop_c_capitals(spaces->parts[p].name);
        if (name.text[strspn(name.text, "_")] == '\0')
            return false;
        for (int q = 0; q < p; q++)
            if (strcmp(name.text, trop_c_capitals(spaces->parts[q].name).text) == 0)
                return false;
    }
    return true;
}

static void put_parts(FILE *out, const trop_spaces *spaces, const char *prefix)
{
    bool has_names = can_name_parts(spaces);
    if (spaces->part_count == 1 && !has_names)
        return;
    for (int p = 0, offset = 0; p < spaces->part_count; offset += spaces->parts[p++].size) {
        const trop_space *part = &spaces->parts[p];
        trop_c_name name = trop_c_capitals(part->name);
        if (!has_names)
            snprintf(name.text, sizeof name.text, "PART%d", p);
        fputs("\n/* The observation's part ", out);
        trop_c_put_quoted(out, part->name);
        fprintf(out, ": %s. */\n", trop_space_describe(part).text);
        fprintf(out, "#define %s_%s_OFFSET %d\n", prefix, name.text, offset);
        fprintf(out, "#define %s_%s_LENGTH %d\n", prefix, name.text, part->size);
    }
}

static int widest_layer(const trop_network_plan *plan)
{
    int widest = TROP_MAX(plan->inputs, plan->heads[0].size);
    for (int i = 0; i < plan->hidden.count; i++)
        widest = TROP_MAX(widest, plan->hidden.values[i]);
    return widest;
}

static void put_declarations(FILE *out, const trop_export *e)
{
    const trop_space *action = &e->policy->spaces.action;
    fprintf(out,
            "/* Working memory. Each caller that may act at the same time needs its own. */\n"
            "typedef struct {\n"
            "    float layers[2][%d];\n"
            "} %s_state;\n\n"
            "/* Call at the start of each episode. */\n"
            "void %s_reset(%s_state *state);\n\n"
            "/* The best action for an observation of finite numbers. Both are in the "
            "environment's own units",
            widest_layer(&e->policy->network.plan), e->name, e->name, e->name);
    if (action->kind == TROP_DISCRETE)
        fprintf(out, ":\n * the action is a whole number from %d to %d", (int)action->low[0],
                (int)action->high[0]);
    fprintf(out, ". */\nvoid %s_act(%s_state *state, const float *observation, float *action);\n",
            e->name, e->name);
}

static trop_status write_header(FILE *out, const void *context)
{
    const trop_export *e = context;
    const trop_policy *policy = e->policy;
    trop_c_name prefix = trop_c_capitals(e->name);
    fputs(TROP_EXPORT_MARK " " TROP_VERSION ": a policy that ", out);
    trop_c_put_quoted(out, policy->plan.algorithm);
    fputs(" learned in ", out);
    trop_c_put_quoted(out, policy->plan.env_id);
    fprintf(out, ". */\n#ifndef %s_EXPORTED_H\n#define %s_EXPORTED_H\n\n", prefix.text,
            prefix.text);
    fprintf(out, "#define %s_OBSERVATION_SIZE %d\n", prefix.text, policy->spaces.observation_size);
    fprintf(out, "#define %s_ACTION_SIZE %d\n", prefix.text, policy->spaces.action.size);
    put_parts(out, &policy->spaces, prefix.text);
    fputs("\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n", out);
    put_declarations(out, e);
    fputs("\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n", out);
    return TROP_OK;
}

/* An environment's source is often one slip of the tab key away. */
static trop_status check_is_ours(const char *path)
{
    trop_bytes old = {"", 0};
    if (trop_path_exists(path))
        TROP_TRY(trop_map_file(path, &old));
    bool is_ours =
        memcmp(old.data, TROP_EXPORT_MARK, TROP_MIN(old.size, strlen(TROP_EXPORT_MARK))) == 0;
    trop_unmap_file(old);
    if (is_ours)
        return TROP_OK;
    return trop_fail(TROP_BAD_INPUT,
                     "the export would replace %s, which tropism did not write; move that, or "
                     "choose another file name",
                     path);
}

static bool can_be_included(const char *name)
{
    for (const char *c = name; *c; c++)
        if ((unsigned char)*c < ' ' || strchr("\"'\\?", *c))
            return false;
    return true;
}

static trop_status write_files(trop_export *e, const char *path)
{
    int length = (int)strlen(path);
    if (!trop_c_is_name(e->name))
        return trop_fail(TROP_BAD_INPUT,
                         "the name is \"%s\", but must start with a letter and have at most 63 "
                         "letters, digits and _",
                         e->name);
    if (length < 2 || strcmp(path + length - 2, ".c") != 0)
        return trop_fail(TROP_BAD_INPUT,
                         "the file is \"%s\", but must end in .c; its header goes beside it", path);
    const char *header = trop_arena_print(e->arena, "%.*sh", length - 1, path);
    TROP_TRY(e->arena->status);
    e->header_name = strrchr(header, '/') ? strrchr(header, '/') + 1 : header;
    if (!can_be_included(e->header_name))
        return trop_fail(TROP_BAD_INPUT,
                         "C cannot include a header named %s; leave out quotes, \\, ? and control "
                         "characters",
                         e->header_name);
    TROP_TRY(check_is_ours(path));
    TROP_TRY(check_is_ours(header));
    TROP_TRY(trop_write_atomically(path, trop_export_source, e));
    return trop_write_atomically(header, write_header, e);
}

trop_status trop_policy_export_c(trop_policy *policy, const char *path, const char *name)
{
    trop_arena arena = {0};
    trop_export e = {policy, name ? name : "policy", .arena = &arena};
    trop_status status = write_files(&e, path);
    trop_arena_free(&arena);
    return status;
}
