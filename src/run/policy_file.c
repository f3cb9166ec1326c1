/* A policy's file: its store, with its plan as metadata. docs/formats.md describes it. */
#include <sys/stat.h>

#include "rl/policy.h"
#include "run/stored.h"
#include "tropism/policy.h"

static const trop_format format = {"tropism policy", "1"};

static const trop_option kind_option = {
    .type = TROP_OPTION_CHOICE,
    .name = "kind",
    .choices = "none|squashed_gaussian|deterministic|gaussian|categorical|action_values"};

static const char *kind_name(trop_arena *arena, trop_policy_kind kind)
{
    const char *word = kind_option.choices;
    for (int i = 0; i < (int)kind; i++)
        word += strcspn(word, "|") + 1;
    return trop_arena_print(arena, "%.*s", (int)strcspn(word, "|"), word);
}

static trop_status save(trop_arena *arena, trop_policy *policy, const char *path)
{
    const trop_policy_plan *plan = &policy->plan;
    const trop_metadata fixed[] = {TROP_FORMAT_METADATA(format),
                                   {"algorithm", plan->algorithm},
                                   {"kind", kind_name(arena, plan->kind)},
                                   {"spaces", trop_spaces_to_text(plan->spaces, arena)},
                                   {"env", plan->env_id}};
    int count = TROP_COUNT(fixed), args = 0;
    while (plan->env_args[args])
        args++;
    trop_metadata *all = TROP_NEW(arena, trop_metadata, count + args + plan->settings->count);
    if (!all || !fixed[4].value)
        return TROP_FAILED;
    memcpy(all, fixed, sizeof fixed);
    for (int i = 0; i < args; i++)
        all[count++] = (trop_metadata){trop_arena_print(arena, "env_arg.%d", i), plan->env_args[i]};
    for (int i = 0; i < plan->settings->count; i++) {
        const trop_setting *setting = &plan->settings->list[i];
        all[count++] = (trop_metadata){trop_arena_print(arena, "option.%s", setting->option->name),
                                       setting->text};
    }
    TROP_TRY(arena->status);
    return trop_store_save((trop_store *[]){&policy->store, NULL}, path, all, count);
}

trop_status trop_policy_save(trop_policy *policy, const char *path)
{
    trop_arena arena = {0};
    trop_status status = save(&arena, policy, path);
    trop_arena_free(&arena);
    return status;
}

static trop_status require(const trop_safetensors *contents, const char *key, const char **value)
{
    *value = trop_safetensors_metadata(contents, key);
    return *value ? TROP_OK : trop_fail(TROP_BAD_INPUT, "its metadata has no \"%s\"", key);
}

static trop_status read_options(trop_arena *arena, const trop_safetensors *contents,
                                trop_settings *out)
{
    const trop_option_group *const groups[] = {&trop_policy_group, NULL};
    TROP_TRY(trop_settings_init(out, arena, "a policy", groups, NULL));
    for (int i = 0; i < contents->metadata_count; i++) {
        const trop_metadata *item = &contents->metadata[i];
        if (strncmp(item->key, "option.", strlen("option.")) == 0)
            TROP_TRY(trop_settings_set(out, item->key + strlen("option."), item->value));
    }
    return TROP_OK;
}

static const char *const *read_env_args(trop_arena *arena, const trop_safetensors *contents)
{
    const char **args = TROP_NEW(arena, const char *, contents->metadata_count + 1);
    for (int i = 0; args && (i == 0 || args[i - 1]); i++) {
        char key[32];
        snprintf(key, sizeof key, "env_arg.%d", i);
        args[i] = trop_safetensors_metadata(contents, key);
    }
    return args;
}

static trop_status rebuild(trop_arena *arena, const trop_safetensors *contents, trop_policy **out)
{
    trop_settings settings;
    trop_spaces spaces;
    trop_policy_plan plan = {
        .settings = &settings, .spaces = &spaces, .env_args = read_env_args(arena, contents)};
    const char *kind_text, *spaces_text;
    int kind;
    TROP_TRY(arena->status);
    TROP_TRY(require(contents, "algorithm", &plan.algorithm));
    TROP_TRY(require(contents, "env", &plan.env_id));
    TROP_TRY(require(contents, "kind", &kind_text));
    TROP_TRY(require(contents, "spaces", &spaces_text));
    TROP_TRY(trop_option_parse(&kind_option, kind_text, &kind));
    TROP_TRY(trop_spaces_from_text(&spaces, arena, spaces_text));
    TROP_TRY(read_options(arena, contents, &settings));
    plan.kind = (trop_policy_kind)kind;
    bool chooses = kind == TROP_CATEGORICAL || kind == TROP_ACTION_VALUES;
    bool is_discrete = spaces.action.kind == TROP_DISCRETE;
    if (kind == TROP_NO_POLICY || chooses != is_discrete || (chooses && spaces.action.size != 1))
        return trop_fail(TROP_BAD_INPUT, "its kind, %s, does not suit its actions", kind_text);
    TROP_TRY(trop_policy_create_blank(&plan, "cpu", out));
    return trop_store_load(&(*out)->store, contents);
}

trop_status trop_policy_load(const char *path, trop_policy **out)
{
    trop_arena arena = {0};
    trop_safetensors_file file = {0};
    struct stat info;
    *out = NULL;
    if (stat(path, &info) == 0 && S_ISDIR(info.st_mode))
        path = trop_arena_print(&arena, "%s/policy.safetensors", path);
    trop_status status = path ? trop_stored_open(&file, path, format) : TROP_FAILED;
    if (status == TROP_OK && (status = rebuild(&arena, &file.contents, out)) != TROP_OK) {
        trop_format_error("cannot load %s: %s", path, trop_last_error());
        trop_policy_destroy(*out);
        *out = NULL;
    }
    trop_safetensors_close(&file);
    trop_arena_free(&arena);
    return status;
}
