#include "options.h"

#include <string.h>

#include "base/text.h"
#include "folder.h"

#define TROP_OPTIONS_STRUCT options
static const trop_option_group kept = TROP_OPTION_GROUP(KEPT_OPTIONS);
static const trop_option_group changeable = TROP_OPTION_GROUP(CHANGEABLE_OPTIONS);
static const trop_option_group passing = TROP_OPTION_GROUP(PASSING_OPTIONS);

/* Each takes words or commas, and may be repeated. */
#define LIST_OPTIONS(X) \
    X(TEXT, workload, "", 0, 0, "analytic (the default), pgbench, or FILE.sql[@WEIGHT]...") \
    X(TEXT, freeze, "", 0, 0, "Knobs to leave alone, or all") \
    X(TEXT, trade_durability, "", 0, 0, \
      "Which of fsync, synchronous_commit and full_page_writes may go off") \
    X(TEXT, warm_start, "", 0, 0, "Runs to learn from, or none; by default the bundled trials") \
    X(TEXT, compare, "", 0, 0, ".conf files to measure beside the best trials")
static const trop_option_group lists = TROP_OPTION_GROUP(LIST_OPTIONS);
static const trop_option_group *const groups[] = {&changeable, &lists, &kept, &passing, NULL};

static bool is_in(const trop_option_group *group, const trop_option *option)
{
    for (int i = 0; i < group->count; i++)
        if (option == &group->rows[i])
            return true;
    return false;
}

static word_list *list_of(const options *o, const trop_option *option)
{
    return (word_list *)((const char *)o + option->offset);
}

bool is_listed(const word_list *list, const char *name)
{
    for (int i = 0; i < list->count; i++)
        if (trop_same_name(list->items[i], name))
            return true;
    return false;
}

static trop_status add_items(options *o, const trop_option *option, const char *text)
{
    word_list *list = list_of(o, option);
    const char *separators = trop_path_exists(text) ? "" : ",";
    for (; *text; text += strspn(text, ", ")) {
        int length = (int)strcspn(text, separators);
        if (list->count == MOST_LISTED)
            return trop_fail(TROP_BAD_INPUT, "%s takes at most %d items", option->name,
                             MOST_LISTED);
        list->items[list->count++] = trop_arena_print(o->as_text.arena, "%.*s", length, text);
        text += length;
    }
    return o->as_text.arena->status;
}

trop_status options_set(options *o, const char *name, const char *text)
{
    const trop_setting *setting = trop_settings_find(&o->as_text, name);
    if (setting && is_in(&lists, setting->option))
        return add_items(o, setting->option, text);
    if (setting && setting->option->type == TROP_OPTION_TEXT) {
        /* Free of the parser, whose refusals would quote a password. */
        const char *copy = trop_arena_print(o->as_text.arena, "%s", text);
        o->as_text.list[setting - o->as_text.list].text = copy;
        *(const char **)((char *)o + setting->option->offset) = copy;
        return o->as_text.arena->status;
    }
    TROP_TRY(trop_settings_set(&o->as_text, name, text));
    return setting ? trop_option_parse(setting->option, setting->text, o) : TROP_BAD_INPUT;
}

static bool is_given(const options *o, const trop_setting *setting)
{
    return is_in(&lists, setting->option) ? list_of(o, setting->option)->count > 0
                                          : setting->text != setting->fallback;
}

static bool is_kept(const trop_option *option)
{
    return !is_in(&passing, option) && strcmp(option->name, "warm_start") != 0 &&
           strcmp(option->name, "compare") != 0;
}

static trop_status add_kept(options *o, const trop_setting *setting, const trop_yaml *node)
{
    const char *name = setting->option->name;
    if (!is_given(o, setting)) {
        for (const trop_yaml *n = node ? node->first : NULL; n; n = n->next)
            TROP_TRY(options_set(o, name, n->text ? n->text : ""));
        return node && node->text ? options_set(o, name, node->text) : TROP_OK;
    }
    if (strcmp(name, "dsn") == 0 && (!node || !node->text || !*node->text))
        return trop_fail(TROP_BAD_INPUT, "%s tuned a throwaway server; leave --dsn out", o->out);
    if (is_in(&changeable, setting->option) || strcmp(name, "compare") == 0 ||
        (is_in(&passing, setting->option) && strcmp(name, "knobs") != 0))
        return TROP_OK;
    return trop_fail(TROP_BAD_INPUT,
                     "%s cannot change in mid-run; leave it out, or start a new run with "
                     "--warm-start %s",
                     name, o->out);
}

static trop_status add_all_kept(options *o)
{
    path file = path_in(o->out, OPTIONS_FILE);
    const trop_yaml *root;
    if (!*o->out || !trop_path_exists(file.text))
        return trop_fail(TROP_BAD_INPUT, "there is no run in \"%s\"; give --resume a run's folder",
                         o->out);
    TROP_TRY(folder_load_yaml(o->as_text.arena, file.text, &root));
    for (const trop_setting *s = o->as_text.list; s < o->as_text.list + o->as_text.count; s++)
        TROP_TRY(add_kept(o, s, is_kept(s->option) ? trop_yaml_get(root, s->option->name) : NULL));
    return TROP_OK;
}

static bool is_flag(const char *word)
{
    return strncmp(word, "--", 2) == 0 || strcmp(word, "-h") == 0;
}

/* Takes the flag at words[*at], and the values that follow it. */
static trop_status take_flag(options *o, char **words, int *at)
{
    char name[64], *flag = words[*at], *value = strchr(flag, '=');
    snprintf(name, sizeof name, "%.*s", (int)strcspn(flag + 2, "="), flag + 2);
    const trop_setting *setting = trop_settings_find(&o->as_text, flag[1] == 'h' ? "help" : name);
    if (!setting)
        return trop_settings_set(&o->as_text, name, "");
    const trop_option *option = setting->option;
    bool names_run = trop_same_name(name, "resume") || trop_same_name(name, "restore");
    if (value)
        value++;
    else if ((option->type != TROP_OPTION_BOOL || names_run) && words[*at + 1] &&
             !is_flag(words[*at + 1]))
        value = words[++*at];
    if (names_run && value)
        TROP_TRY(options_set(o, "out", value));
    if (option->type == TROP_OPTION_BOOL)
        return options_set(o, option->name, value && !names_run ? value : "true");
    if (!value || !*value)
        return trop_fail(TROP_BAD_INPUT, "--%s needs a value after it", name);
    TROP_TRY(options_set(o, name, value));
    if (trop_same_name(name, "dsn"))
        memset(value, ' ', strlen(value));
    while (is_in(&lists, option) && words[*at + 1] && !is_flag(words[*at + 1]))
        TROP_TRY(options_set(o, name, words[++*at]));
    return TROP_OK;
}

trop_status options_parse(options *o, trop_arena *arena, int count, char **words)
{
    TROP_TRY(trop_settings_init(&o->as_text, arena, "tropism-pgtune", groups, NULL));
    for (const trop_setting *s = o->as_text.list; s < o->as_text.list + o->as_text.count; s++) {
        if (s->option->type != TROP_OPTION_TEXT)
            TROP_TRY(trop_option_parse(s->option, s->text, o));
        else if (!is_in(&lists, s->option))
            *(const char **)((char *)o + s->option->offset) = "";
    }
    for (int at = 1; at < count; at++) {
        if (!is_flag(words[at])) /* It is not quoted, since it may be a DSN's password. */
            return trop_fail(TROP_BAD_INPUT,
                             "argument %d belongs to no flag; put a value with spaces in quotes, "
                             "and see --help",
                             at);
        TROP_TRY(take_flag(o, words, &at));
    }
    if (o->resume && o->restore)
        return trop_fail(TROP_BAD_INPUT, "give only one of --resume and --restore");
    if (o->rounds == 1)
        return trop_fail(TROP_BAD_INPUT, "rounds is 1, but an interval needs 2 or more");
    return o->resume && !o->help ? add_all_kept(o) : TROP_OK;
}

trop_status options_save(const options *o, const char *file)
{
    trop_arena *arena = o->as_text.arena;
    trop_yaml *root = folder_new_yaml(arena);
    for (const trop_setting *s = o->as_text.list; s < o->as_text.list + o->as_text.count; s++) {
        if (!is_kept(s->option))
            continue;
        if (!is_in(&lists, s->option)) {
            trop_yaml_add_text(arena, root, s->option->name, s->text);
            continue;
        }
        trop_yaml *node = trop_yaml_add_sequence(arena, root, s->option->name);
        const word_list *list = list_of(o, s->option);
        for (int i = 0; i < list->count; i++)
            trop_yaml_add_text(arena, node, NULL, list->items[i]);
    }
    TROP_TRY(arena->status);
    return trop_yaml_save(file, root);
}

static void print_option(FILE *out, const trop_option *option)
{
    char flag[64] = "";
    bool shows_default = option->type != TROP_OPTION_BOOL && strcmp(option->fallback, "0") != 0;
    trop_append(flag, sizeof flag, "%s %s", option->name, shows_default ? option->fallback : "");
    for (char *c; (c = strchr(flag, '_'));)
        *c = '-';
    fprintf(out, "  --%-18s%s\n", flag, option->help);
    if (option->choices)
        fprintf(out, "%22sTakes %s\n", "", trop_option_range(option).text);
}

void options_print_help(FILE *out)
{
    fputs(
        "usage: tropism-pgtune [--dsn DSN] [--workload W] [--trials N] [--seconds S] [--out RUN]\n"
        "       tropism-pgtune --resume RUN | --restore [RUN]\n\n"
        "Finds faster settings for PostgreSQL, measures the gain, and puts the old ones back.\n\n",
        out);
    for (const trop_option_group *const *group = groups; *group; group++)
        for (int i = 0; i < (*group)->count; i++)
            print_option(out, &(*group)->rows[i]);
}
