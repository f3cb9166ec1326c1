/* Reading options from a file or a preset. A file holds either keys, or entries of keys by task. */
#include <string.h>

#include "base/text.h"
#include "env/library.h"
#include "run/config.h"
#include "run/config_match.h"
#include "run/presets.h"
#include "run/zoo.h"

static trop_status check_version(trop_config_reader *r, const trop_yaml *node, const char *known)
{
    const char *text;
    double version;
    TROP_TRY(trop_config_text(r, node, &text));
    if (trop_parse_number(text, &version) && strcmp(trop_double_text(version).text, known) == 0)
        return TROP_OK;
    return trop_fail(TROP_BAD_INPUT,
                     "config_version is %s, but this tropism reads version %s; use the release "
                     "that wrote the file",
                     text, known);
}

static trop_status check_algorithm(trop_config_reader *r, const trop_yaml *node, const char *unused)
{
    const char *text, *own = r->options->algorithm->name;
    (void)unused;
    TROP_TRY(trop_config_text(r, node, &text));
    if (trop_same_name(text, own))
        return TROP_OK;
    return trop_fail(TROP_BAD_INPUT, "these options are for %s, not %s; train %s with them", text,
                     own, text);
}

static trop_status read_env(trop_config_reader *r, const trop_yaml *node, const char *unused)
{
    const char *text;
    (void)unused;
    TROP_TRY(trop_config_text(r, node, &text));
    r->info.env_id = trop_arena_print(&r->options->arena, "%s", text);
    return r->options->arena.status;
}

static bool is_builtin(const char *id)
{
    for (size_t i = 0; trop_builtin_id(i); i++)
        if (trop_same_name(trop_builtin_id(i), id))
            return true;
    return false;
}

/* An id must open what it opened when the file was written, whatever is built in by now. */
static trop_status read_provider(trop_config_reader *r, const trop_yaml *node, const char *choices)
{
    enum { BUILT_IN, LIBRARY, PROVIDER };
    const char *text, *id = r->info.env_id;
    int said;
    TROP_TRY(trop_config_text(r, node, &text));
    TROP_TRY(trop_option_parse(&(trop_option){TROP_OPTION_CHOICE, node->key, .choices = choices},
                               text, &said));
    if (!id)
        return TROP_OK;
    int found = is_builtin(id) ? BUILT_IN : trop_names_library(id) ? LIBRARY : PROVIDER;
    if (said == PROVIDER && found == BUILT_IN)
        r->info.env_id = trop_arena_print(&r->options->arena, "gym:%s", id);
    else if (said != found)
        return trop_fail(TROP_BAD_INPUT,
                         "env_provider is %s, which is not true of %s; leave env_provider out",
                         text, id);
    return r->options->arena.status;
}

/* These say what the file is for, so they are read first, and in this order. */
static const trop_config_rule header_rules[] = {
    {"config_version", check_version, TROP_CONFIG_VERSION},
    {"algorithm", check_algorithm},
    {"env", read_env},
    {"env_provider", read_provider, "built-in|library|provider"},
    {"env_args", trop_config_read_env_args},
    {NULL}};

static bool is_header(const trop_yaml *node)
{
    return trop_config_find_rule(header_rules, node->key) != NULL;
}

static trop_status at_line(const trop_config_reader *r, const trop_yaml *node, trop_status status)
{
    if (status == TROP_OK || !*r->name)
        return status;
    return trop_fail(status, "%s: line %d: %s", r->name, node->line, trop_last_error());
}

static trop_status read_header(trop_config_reader *r, const trop_yaml *keys)
{
    for (const trop_config_rule *rule = header_rules; rule->key; rule++)
        for (const trop_yaml *node = keys->first; node; node = node->next)
            if (trop_same_name(node->key, rule->key))
                TROP_TRY(at_line(r, node, rule->read(r, node, rule->detail)));
    return TROP_OK;
}

static trop_status read_options(trop_config_reader *r, const trop_yaml *entry)
{
    r->entry = entry;
    for (const trop_yaml *node = entry->first; node; node = node->next) {
        if (is_header(node))
            continue;
        const trop_config_rule *rule = trop_config_find_rule(trop_zoo_rules, node->key);
        r->line = node->line;
        trop_status status =
            rule ? rule->read(r, node, rule->detail) : trop_config_set(r, node, node->key);
        TROP_TRY(at_line(r, node, status));
    }
    return TROP_OK;
}

static bool is_entry(const trop_config_reader *r, const trop_yaml *node)
{
    return node->kind == TROP_YAML_MAPPING && !is_header(node) &&
           !trop_config_find_rule(trop_zoo_rules, node->key) &&
           !trop_options_get(r->options, node->key);
}

/* The first key after the header says which kind of file it is. */
static bool holds_entries(const trop_config_reader *r, const trop_yaml *root)
{
    const trop_yaml *node = root->first;
    while (node && is_header(node))
        node = node->next;
    return node && is_entry(r, node);
}

static trop_status find_entry(trop_config_reader *r, const trop_yaml *root, const char *env_id,
                              const trop_yaml **out)
{
    trop_suggestion suggestion = {.given = env_id ? env_id : ""};
    for (const trop_yaml *node = root->first; node; node = node->next) {
        if (is_entry(r, node))
            trop_suggestion_offer(&suggestion, node->key);
        else if (!is_header(node))
            return trop_fail(TROP_BAD_INPUT,
                             "%s: line %d: %s is outside every entry; indent it under its task",
                             r->name, node->line, node->key);
    }
    if (!env_id)
        return trop_fail(TROP_BAD_INPUT,
                         "%s has an entry for each task, so name the environment to pick one",
                         r->name);
    if (!(*out = trop_config_match(root, env_id)))
        return trop_fail(TROP_BAD_INPUT,
                         "%s has no entry for %s, and none called default; the nearest is %s",
                         r->name, env_id, suggestion.nearest);
    return TROP_OK;
}

static trop_status read_document(trop_config_reader *r, const trop_yaml *root, const char *env_id)
{
    if (root->kind != TROP_YAML_MAPPING)
        return at_line(r, root,
                       trop_fail(TROP_BAD_INPUT, "options must be keys, as in \"gamma: 0.99\""));
    if (!root->first)
        return trop_fail(TROP_BAD_INPUT, "%s holds no options; add some, as in \"gamma: 0.99\"",
                         r->name);
    TROP_TRY(read_header(r, root));
    if (!holds_entries(r, root))
        return read_options(r, root);
    const trop_yaml *entry = NULL;
    TROP_TRY(find_entry(r, root, env_id ? env_id : r->info.env_id, &entry));
    TROP_TRY(read_header(r, entry));
    return read_options(r, entry);
}

/* Reads a file, or a preset's text if that is not NULL. */
static trop_status read_source(trop_config_reader *r, const char *preset, const char *env_id)
{
    const trop_yaml *root;
    TROP_TRY(preset ? trop_yaml_parse(&r->arena, r->name, preset, &root)
                    : trop_yaml_load(&r->arena, r->name, &root));
    TROP_TRY(read_document(r, root, env_id));

    trop_arena *lasting = &r->options->arena;
    const char *key = r->entry->key;
    if (!key)
        r->info.entry = trop_arena_print(lasting, "the options in %s", r->name);
    else if (!preset)
        r->info.entry = trop_arena_print(lasting, "the entry %s of %s", key, r->name);
    else if (strcmp(key, TROP_DEFAULT_ENTRY) != 0)
        r->info.entry = trop_arena_print(lasting, "the preset for %s", key);
    else
        r->info.entry = "the general preset";
    return lasting->status;
}

static trop_status load(trop_config_reader *r, const char *preset, const char *env_id,
                        trop_config_info *info)
{
    trop_settings *settings = &r->options->settings;
    size_t bytes = sizeof(trop_setting) * settings->count;
    trop_setting *before = TROP_NEW(&r->arena, trop_setting, settings->count);
    r->set_on_line = TROP_NEW(&r->arena, int, settings->count);
    trop_status status = r->arena.status;
    if (status == TROP_OK) {
        memcpy(before, settings->list, bytes);
        status = read_source(r, preset, env_id);
        if (status != TROP_OK)
            memcpy(settings->list, before, bytes);
    }
    if (info)
        *info = status == TROP_OK ? r->info : (trop_config_info){0};
    trop_arena_free(&r->arena);
    return status;
}

trop_status trop_options_load(trop_options *options, const char *path, const char *env_id,
                              trop_config_info *info)
{
    return load(&(trop_config_reader){options, .name = path ? path : ""}, NULL, env_id, info);
}

trop_status trop_options_parse(trop_options *options, const char *yaml)
{
    return load(&(trop_config_reader){options, .name = ""}, yaml ? yaml : "", NULL, NULL);
}

trop_status trop_options_use_preset(trop_options *options, const char *env_id,
                                    trop_config_info *info)
{
    for (const trop_preset_file *file = trop_preset_files; file->algorithm; file++)
        if (strcmp(file->algorithm, options->algorithm->name) == 0)
            return load(&(trop_config_reader){options, .name = "the presets"}, file->yaml,
                        env_id ? env_id : TROP_DEFAULT_ENTRY, info);
    if (info)
        *info = (trop_config_info){0};
    return TROP_OK;
}
