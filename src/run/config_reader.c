#include "run/config_reader.h"

#include "base/text.h"
#include "run/zoo_literal.h"

const trop_config_rule *trop_config_find_rule(const trop_config_rule *rules, const char *key)
{
    for (; rules->key; rules++)
        if (trop_same_name(rules->key, key))
            return rules;
    return NULL;
}

static const char *name_of(const trop_yaml *node)
{
    return node->key ? node->key : "an item of the list";
}

trop_status trop_config_text(trop_config_reader *reader, const trop_yaml *node, const char **out)
{
    *out = node->text;
    if (node->text && !*node->text && !node->is_quoted)
        return trop_fail(TROP_BAD_INPUT, "%s has no value; give one, or leave the key out",
                         name_of(node));
    if (node->text)
        return TROP_OK;
    if (node->kind == TROP_YAML_MAPPING)
        return trop_fail(TROP_BAD_INPUT, "%s holds keys, but must be a plain value", name_of(node));
    if (node->count > TROP_MOST_INTS)
        return trop_fail(TROP_BAD_INPUT, "%s has %d items, but the limit is %d", name_of(node),
                         node->count, TROP_MOST_INTS);
    *out = "[]";
    for (const trop_yaml *item = node->first; item && *out; item = item->next) {
        if (!item->text || !*item->text)
            return trop_fail(TROP_BAD_INPUT, "%s must be a list of plain values", name_of(node));
        *out = item == node->first ? item->text
                                   : trop_arena_print(&reader->arena, "%s,%s", *out, item->text);
    }
    return reader->arena.status;
}

trop_status trop_config_set_text(trop_config_reader *reader, const char *option, const char *text)
{
    trop_settings *settings = &reader->options->settings;
    TROP_TRY(trop_options_set(reader->options, option, text));
    int *line = &reader->set_on_line[trop_settings_find(settings, option) - settings->list];
    if (*line)
        return trop_fail(TROP_BAD_INPUT, "%s is also set on line %d; keep one", option, *line);
    *line = reader->line;
    return TROP_OK;
}

trop_status trop_config_set(trop_config_reader *reader, const trop_yaml *node, const char *option)
{
    const char *text = "";
    /* A wrong name is the likelier fault, so it is reported before a wrong form. */
    if (trop_settings_find(&reader->options->settings, option))
        TROP_TRY(trop_config_text(reader, node, &text));
    return trop_config_set_text(reader, option, text);
}

trop_status trop_config_imply(trop_config_reader *reader, const char *option, const char *text)
{
    trop_settings *settings = &reader->options->settings;
    const trop_setting *setting = trop_settings_find(settings, option);
    bool is_set = setting && reader->set_on_line[setting - settings->list];
    return is_set ? TROP_OK : trop_settings_set(settings, option, text);
}

trop_status trop_config_mapping(trop_config_reader *reader, const trop_yaml *node,
                                const trop_yaml **out)
{
    *out = node;
    trop_status status = node->text ? trop_parse_literal(&reader->arena, node->text, out) : TROP_OK;
    if (status != TROP_OK)
        return trop_fail(status, "in %s, %s", name_of(node), trop_last_error());
    if ((*out)->kind != TROP_YAML_MAPPING)
        return trop_fail(TROP_BAD_INPUT, "%s must hold keys, as in {key: value} or dict(key=value)",
                         name_of(node));
    return TROP_OK;
}

/* Room for so many more arguments, at the end of their list; NULL if memory ran out. */
static const char **extend_env_args(trop_config_reader *reader, int more)
{
    const char *const *before = reader->info.env_args;
    int count = 0;
    while (before && before[count])
        count++;
    const char **args = TROP_NEW(&reader->options->arena, const char *, count + more + 1);
    reader->info.env_args = args;
    for (int i = 0; args && i < count; i++)
        *args++ = before[i];
    return args;
}

trop_status trop_config_add_env_arg(trop_config_reader *reader, const char *key, const char *value)
{
    const char **args = extend_env_args(reader, 1);
    if (args)
        *args = trop_arena_print(&reader->options->arena, "%s=%s", key, value);
    return reader->options->arena.status;
}

trop_status trop_config_read_env_args(trop_config_reader *reader, const trop_yaml *node,
                                      const char *unused)
{
    (void)unused;
    if (reader->has_listed_env_args)
        return trop_fail(TROP_BAD_INPUT, "%s gives the environment's arguments again; join the two",
                         node->key);
    TROP_TRY(trop_config_mapping(reader, node, &node));
    trop_arena *lasting = &reader->options->arena;
    const char **args = extend_env_args(reader, node->count);
    reader->has_listed_env_args = true;
    for (const trop_yaml *arg = node->first; args && arg; arg = arg->next) {
        if (!arg->text)
            return trop_fail(
                TROP_BAD_INPUT,
                "the environment's argument %s must be a plain value; put it in quotes", arg->key);
        *args++ = trop_arena_print(lasting, "%s=%s", arg->key, arg->text);
    }
    return lasting->status;
}
