#include "run/stored.h"

#include <string.h>

#define OPTION_PREFIX "option."

static const trop_option kind_option = {
    .type = TROP_OPTION_CHOICE,
    .name = "kind",
    .choices =
        "none|squashed_gaussian|deterministic|gaussian|categorical|action_values|goal_levels|"
        "reward_levels|cloned_levels"};

static const char *kind_name(trop_arena *arena, trop_policy_kind kind)
{
    const char *word = kind_option.choices;
    for (int i = 0; i < (int)kind; i++)
        word += strcspn(word, "|") + 1;
    return trop_arena_print(arena, "%.*s", (int)strcspn(word, "|"), word);
}

typedef struct {
    trop_arena arena;
    trop_metadata *items; /* NULL while they are only counted. */
    int count;
} metadata_list;

static void add(metadata_list *list, const char *key, const char *value)
{
    if (!value)
        list->arena.status = TROP_FAILED;
    if (list->items)
        list->items[list->count] = (trop_metadata){key, value};
    list->count++;
}

static void add_plan(metadata_list *list, const trop_policy_plan *plan)
{
    trop_arena *arena = &list->arena;
    add(list, "algorithm", plan->algorithm);
    add(list, "kind", kind_name(arena, plan->kind));
    add(list, "spaces", trop_spaces_to_text(plan->spaces, arena));
    add(list, "env", plan->env_id);
    for (int i = 0; plan->env_args[i]; i++)
        add(list, trop_arena_print(arena, "env_arg.%d", i), plan->env_args[i]);
    for (int i = 0; i < plan->settings->count; i++) {
        const trop_setting *setting = &plan->settings->list[i];
        add(list, trop_arena_print(arena, OPTION_PREFIX "%s", setting->option->name),
            setting->text);
    }
}

static void add_label(metadata_list *list, const trop_label *label)
{
    list->count = 0;
    add(list, "format", label->format.name);
    add(list, "version", label->format.version);
    if (label->plan)
        add_plan(list, label->plan);
    for (int i = 0; i < label->other_count; i++)
        add(list, label->others[i].key, label->others[i].value);
}

trop_status trop_stored_save(trop_store *const *stores, const char *path, const trop_label *label)
{
    metadata_list list = {0};
    add_label(&list, label);
    list.items = TROP_NEW(&list.arena, trop_metadata, list.count);
    add_label(&list, label);
    trop_status status = list.arena.status;
    if (status == TROP_OK)
        status = trop_store_save(stores, path, list.items, list.count);
    trop_arena_free(&list.arena);
    return status;
}

static trop_status require(const trop_safetensors *contents, const char *key, const char **value)
{
    *value = trop_safetensors_metadata(contents, key);
    return *value ? TROP_OK : trop_fail(TROP_BAD_INPUT, "its metadata has no \"%s\"", key);
}

/* Atari games once showed the emulator's own colour frames unasked, as plain numbers. `args` has
 * room for one more. */
static void ask_for_raw_frames(const trop_policy_plan *plan, const char **args)
{
    enum { RAW_FRAME_SIZE = 210 * 160 * 3 };
    bool is_game = strstr(plan->env_id, "ALE/") || strstr(plan->env_id, "NoFrameskip-v");
    if (!is_game || plan->spaces->structure.image_count ||
        plan->spaces->observation_size < RAW_FRAME_SIZE)
        return;
    for (; *args; args++)
        if (strncmp(*args, "obs_type=", strlen("obs_type=")) == 0)
            return;
    *args = "obs_type=rgb";
}

trop_status trop_stored_plan(const trop_safetensors *contents, trop_arena *arena,
                             trop_policy_plan *out)
{
    trop_spaces *spaces = TROP_NEW(arena, trop_spaces, 1);
    *out = (trop_policy_plan){.spaces = spaces,
                              .env_args = trop_stored_env_args(arena, contents),
                              .file_bytes = contents->file_bytes};
    const char *kind_text, *spaces_text;
    int kind;
    TROP_TRY(arena->status);
    TROP_TRY(require(contents, "algorithm", &out->algorithm));
    TROP_TRY(require(contents, "env", &out->env_id));
    TROP_TRY(require(contents, "kind", &kind_text));
    TROP_TRY(require(contents, "spaces", &spaces_text));
    TROP_TRY(trop_option_parse(&kind_option, kind_text, &kind));
    TROP_TRY(trop_spaces_from_text(spaces, arena, spaces_text, contents->file_bytes));
    ask_for_raw_frames(out, (const char **)out->env_args);
    out->kind = (trop_policy_kind)kind;
    bool chooses = kind == TROP_CATEGORICAL || kind == TROP_ACTION_VALUES;
    bool is_discrete = spaces->action.kind == TROP_DISCRETE;
    if (kind == TROP_NO_POLICY || chooses != is_discrete ||
        (kind == TROP_ACTION_VALUES && spaces->action.size != 1) ||
        (kind != TROP_GAUSSIAN && spaces->structure.discrete_action_entries))
        return trop_fail(TROP_BAD_INPUT, "its kind, %s, does not suit its actions", kind_text);
    return TROP_OK;
}

trop_status trop_stored_options(const trop_safetensors *contents, trop_settings *settings)
{
    for (int i = 0; i < contents->metadata_count; i++) {
        const trop_metadata *item = &contents->metadata[i];
        if (strncmp(item->key, OPTION_PREFIX, strlen(OPTION_PREFIX)) == 0)
            TROP_TRY(trop_settings_set(settings, item->key + strlen(OPTION_PREFIX), item->value));
    }
    return TROP_OK;
}
