#include "data/log_columns.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

enum { LONGEST_NAME = 128, MOST_NAMES_SHOWN = 8 };

static const struct {
    const char *key;
    /* As words_of spells them. For several columns these start a name; else they are all of it. */
    const char *names;
    bool takes_several;
} roles_by_name[] = {
    {"observations", "obs|observation|observations|state|states|s|o", true},
    {"actions", "action|actions|act|a", true},
    {"reward", "reward|rewards|rew|r"},
    {"next_observations", "", true},
    {"terminated", "terminated|terminal|terminals|termination|terminations|is terminal"},
    {"truncated", "truncated|truncation|truncations|timeout|timeouts|time out|episode terminals"},
    {"done", "done|dones|is done"},
    {"step", "step|steps|timestep|time step|t"},
    {"episode", "episode|episodes|episode id|episode index|ep|trajectory|trajectory id|traj id"}};

/* What goes with an action, and is none. */
static const char beside_actions[] = "mask|masks|prob|probs|probability|logp|logprob|log|name";

typedef struct {
    char text[LONGEST_NAME];
    bool is_next;
} words;

typedef struct {
    const trop_table *table;
    trop_arena *arena;
    trop_column_list *roles;
    words *names;
    int *role_of;
    bool is_told; /* Which columns the observation has. */
} finder;

static bool is_word_character(char c)
{
    return (c & 0x80) || isalnum((unsigned char)c);
}

static bool starts_word(const char *name, const char *c)
{
    return c == name || !is_word_character(c[-1]) ||
           !isdigit((unsigned char)*c) != !isdigit((unsigned char)c[-1]) ||
           (isupper((unsigned char)*c) && islower((unsigned char)c[-1]));
}

/* "nextObs[0]" and "OBS_0_next" are both "obs 0", and next. A unit in brackets is left out. */
static words words_of(const char *name)
{
    words w = {""};
    for (const char *c = name; *c;) {
        if (c > name && c[-1] == ' ' && strchr("([", *c) && !isdigit((unsigned char)c[1]))
            break;
        if (!is_word_character(*c) || strncmp(c, "\u00A0", 2) == 0) {
            w.is_next |= *c == '\'';
            c += *c == '\xC2' ? 2 : 1;
            continue;
        }
        int length = 1;
        while (is_word_character(c[length]) && !starts_word(name, c + length) &&
               strncmp(c + length, "\u00A0", 2) != 0)
            length++;
        if (length == 4 && strncasecmp(c, "next", 4) == 0)
            w.is_next = true;
        else
            trop_append(w.text, sizeof w.text, "%s%.*s", *w.text ? " " : "", length, c);
        c += length;
    }
    for (char *c = w.text; *c; c++)
        *c = *c >= 'A' && *c <= 'Z' ? (char)(*c - 'A' + 'a') : *c;
    return w;
}

/* The rest of the text, if it starts with one of the choices as whole words; else NULL. */
static const char *after_choice(const char *text, const char *choices, bool is_all)
{
    for (const char *choice = choices; *choice;) {
        size_t length = strcspn(choice, "|");
        if (strncmp(text, choice, length) == 0 &&
            (!text[length] || (!is_all && text[length] == ' ')))
            return text + length + (text[length] == ' ');
        choice += length + (choice[length] == '|');
    }
    return NULL;
}

static bool is_number(const char *text)
{
    return *text && strlen(text) < 9 && text[strspn(text, "0123456789")] == '\0';
}

static bool is_named_for(const words *name, trop_log_role role)
{
    bool is_next = role == TROP_LOG_NEXT_OBSERVATION;
    role = is_next ? TROP_LOG_OBSERVATION : role;
    const char *rest =
        after_choice(name->text, roles_by_name[role].names, !roles_by_name[role].takes_several);
    if (!rest || name->is_next != is_next)
        return false;
    if (role == TROP_LOG_ACTION && after_choice(rest, beside_actions, false))
        return false;
    return name->text[1] != ' ' || is_number(rest); /* "a_1" is an action, but "a_x" need not be. */
}

static trop_status assign(finder *f, trop_log_role role, int column)
{
    if (f->role_of[column] != TROP_LOG_UNREAD)
        return trop_fail(TROP_BAD_INPUT, "%s: column %d is named twice, for %s and for %s",
                         f->table->path, column + 1, roles_by_name[f->role_of[column]].key,
                         roles_by_name[role].key);
    f->role_of[column] = role;
    f->roles[role].columns[f->roles[role].count++] = column;
    return TROP_OK;
}

/* By its name, which may leave out a unit, or else by its number from 1. */
static trop_status find_column(const trop_table *table, const char *word, int *column)
{
    if (trop_table_find(table, word) >= 0 || !is_number(word))
        return trop_table_require(table, word, column);
    *column = (int)strtol(word, NULL, 10) - 1;
    if (*column < 0 || *column >= table->columns)
        return trop_fail(TROP_BAD_INPUT, "%s has no column %s; they count from 1 to %d",
                         table->path, word, table->columns);
    return TROP_OK;
}

static trop_status assign_by_start(finder *f, trop_log_role role, const char *pattern)
{
    int before = f->roles[role].count;
    for (int c = 0; f->table->names && c < f->table->columns; c++)
        if (strncasecmp(f->table->names[c], pattern, strlen(pattern) - 1) == 0)
            TROP_TRY(assign(f, role, c));
    if (f->roles[role].count == before)
        return trop_fail(TROP_BAD_INPUT, "%s has no column like \"%s\"", f->table->path, pattern);
    return TROP_OK;
}

/* NAME, START* or FIRST:LAST. */
static trop_status assign_item(finder *f, trop_log_role role, char *item)
{
    bool is_name = trop_table_find(f->table, item) >= 0;
    if (!is_name && trop_has_ending(item, "*"))
        return assign_by_start(f, role, item);
    char *colon = is_name ? NULL : strchr(item, ':');
    if (colon)
        *colon = '\0';
    int first, last;
    TROP_TRY(find_column(f->table, item, &first));
    TROP_TRY(find_column(f->table, colon ? colon + 1 : item, &last));
    if (last < first)
        return trop_fail(TROP_BAD_INPUT, "%s: \"%s\" comes after \"%s\"; write FIRST:LAST",
                         f->table->path, item, colon + 1);
    for (int c = first; c <= last; c++)
        TROP_TRY(assign(f, role, c));
    return TROP_OK;
}

static trop_status assign_as_told(finder *f, trop_log_role role, const char *told)
{
    char *rest = trop_arena_print(f->arena, "%s", told);
    TROP_TRY(f->arena->status);
    if (trop_table_find(f->table, told) >= 0)
        return assign_item(f, role, rest);
    for (char *item; !trop_same_name(told, "none") && (item = strsep(&rest, ","));)
        TROP_TRY(assign_item(f, role, item));
    if (f->roles[role].count > 1 && !roles_by_name[role].takes_several)
        return trop_fail(TROP_BAD_INPUT, "%s is \"%s\", but must be one column",
                         roles_by_name[role].key, told);
    return TROP_OK;
}

/* The number in a name such as "obs 12"; else -1. */
static int index_in(const words *name)
{
    const char *space = strchr(name->text, ' ');
    return space && is_number(space + 1) ? (int)strtol(space + 1, NULL, 10) : -1;
}

static int compare_indices(const void *a, const void *b, void *names)
{
    const words *all = names;
    int first = *(const int *)a, second = *(const int *)b;
    int order = index_in(&all[first]) - index_in(&all[second]);
    return order ? order : first - second;
}

static trop_status refuse_rivals(const finder *f, trop_log_role role, const int *pair)
{
    const char *key = roles_by_name[role == TROP_LOG_DONE ? TROP_LOG_TERMINATED : role].key;
    return trop_fail(TROP_BAD_INPUT,
                     "%s: columns %d (%s) and %d (%s) could mean the same; rename one, or choose "
                     "with --data-arg %s=...",
                     f->table->path, pair[0] + 1, f->table->names[pair[0]], pair[1] + 1,
                     f->table->names[pair[1]], key);
}

/* Numbered columns go by their numbers, as some programs put obs_10 before obs_2. */
static trop_status order_by_index(finder *f, trop_log_role role)
{
    int *columns = f->roles[role].columns, count = f->roles[role].count;
    for (int i = 0; i < count; i++)
        if (index_in(&f->names[columns[i]]) < 0)
            return TROP_OK;
    qsort_r(columns, (size_t)count, sizeof *columns, compare_indices, f->names);
    for (int i = 0; i < count; i++) {
        int index = index_in(&f->names[columns[i]]);
        int due = i ? index_in(&f->names[columns[i - 1]]) + 1 : index == 1;
        if (index < due)
            return refuse_rivals(f, role, columns + i - 1);
        if (index > due)
            return trop_fail(TROP_BAD_INPUT,
                             "%s has the column \"%s\", but the one numbered %d is missing; add "
                             "it, or list those that there are with --data-arg %s=...",
                             f->table->path, f->table->names[columns[i]], index - 1,
                             roles_by_name[role].key);
    }
    return TROP_OK;
}

/* "State" and names of one letter mean many things, so they count only if no name is clearer. */
static int rank_of(const words *name)
{
    return strcspn(name->text, " ") == 1 ? 2
                                         : after_choice(name->text, "state|states", false) != NULL;
}

static trop_status assign_by_name(finder *f, trop_log_role role)
{
    const trop_column_list *list = &f->roles[role];
    for (int rank = 0; rank <= 2 && list->count == 0; rank++)
        for (int c = 0; c < f->table->columns; c++)
            if (f->role_of[c] == TROP_LOG_UNREAD && is_named_for(&f->names[c], role) &&
                rank_of(&f->names[c]) == rank)
                TROP_TRY(assign(f, role, c));
    if (list->count > 1 && !roles_by_name[role].takes_several)
        return refuse_rivals(f, role, list->columns);
    for (int i = 1; i < list->count; i++)
        if (strcmp(f->names[list->columns[i - 1]].text, f->names[list->columns[i]].text) == 0)
            return refuse_rivals(f, role, list->columns + i - 1);
    return order_by_index(f, role);
}

static int next_column_of(const finder *f, int column)
{
    for (int c = 0; c < f->table->columns; c++)
        if (f->role_of[c] == TROP_LOG_UNREAD && f->names[c].is_next &&
            strcmp(f->names[c].text, f->names[column].text) == 0)
            return c;
    return -1;
}

/* Each observation's column may have a partner, such as next_speed for speed. */
static trop_status assign_next_by_name(finder *f)
{
    const trop_column_list *now = &f->roles[TROP_LOG_OBSERVATION];
    int lacking = -1;
    bool has_any = false;
    for (int c = 0; c < f->table->columns; c++)
        has_any |= f->names[c].is_next;
    for (int i = 0; has_any && i < now->count; i++) {
        int partner = next_column_of(f, now->columns[i]);
        if (partner >= 0)
            TROP_TRY(assign(f, TROP_LOG_NEXT_OBSERVATION, partner));
        else
            lacking = now->columns[i];
    }
    if (f->roles[TROP_LOG_NEXT_OBSERVATION].count == 0)
        return assign_by_name(f, TROP_LOG_NEXT_OBSERVATION);
    for (int c = 0; lacking < 0 && c < f->table->columns; c++)
        if (f->role_of[c] == TROP_LOG_UNREAD &&
            is_named_for(&f->names[c], TROP_LOG_NEXT_OBSERVATION) &&
            is_named_for(&f->names[now->columns[0]], TROP_LOG_OBSERVATION) && !f->is_told)
            return trop_fail(TROP_BAD_INPUT,
                             "%s has the column \"%s\", but the observation's own is missing",
                             f->table->path, f->table->names[c]);
    if (lacking >= 0)
        return trop_fail(TROP_BAD_INPUT,
                         "%s has next observations, but the column next_%s is missing; add it, or "
                         "give --data-arg next_observations=none",
                         f->table->path, f->table->names[lacking]);
    return TROP_OK;
}

static void list_columns(const trop_table *table, const trop_column_list *list, char *text,
                         size_t capacity)
{
    for (int i = 0; i < list->count; i++) {
        int column = list->columns[i];
        bool is_left_out = list->count > MOST_NAMES_SHOWN && i >= 3 && i < list->count - 1;
        if (is_left_out)
            trop_append(text, capacity, "%s", i == 3 ? ", ..." : "");
        else if (table->names && *table->names[column])
            trop_append(text, capacity, "%s%.60s", i ? ", " : "", table->names[column]);
        else
            trop_append(text, capacity, "%scolumn %d", i ? ", " : "", column + 1);
    }
    if (list->count > MOST_NAMES_SHOWN)
        trop_append(text, capacity, " (%d in all)", list->count);
}

static trop_status require_role(const finder *f, trop_log_role role, const char *example)
{
    if (f->roles[role].count > 0)
        return TROP_OK;
    const char *key = roles_by_name[role].key;
    if (!f->table->names)
        return trop_fail(TROP_BAD_INPUT,
                         "%s has no header; add one, or number the columns, as in --data-arg "
                         "observations=1:3 --data-arg actions=4 --data-arg reward=5",
                         f->table->path);
    char others[700] = "";
    list_columns(f->table, &f->roles[TROP_LOG_UNREAD], others, sizeof others);
    return trop_fail(TROP_BAD_INPUT,
                     "%s has no column for the %s, such as %s; name %s with --data-arg %s=%s%s%s",
                     f->table->path, key, example, role == TROP_LOG_REWARD ? "it" : "them", key,
                     role == TROP_LOG_REWARD ? "NAME, or give reward=none" : "NAME,NAME",
                     *others ? "; the columns left are " : "", others);
}

static trop_status check_roles(const finder *f, const trop_log_options *options)
{
    TROP_TRY(require_role(f, TROP_LOG_OBSERVATION, "obs_0 or state_speed"));
    TROP_TRY(require_role(f, TROP_LOG_ACTION, "action or action_0"));
    if (!*options->reward)
        TROP_TRY(require_role(f, TROP_LOG_REWARD, "reward"));
    int now = f->roles[TROP_LOG_OBSERVATION].count,
        next = f->roles[TROP_LOG_NEXT_OBSERVATION].count;
    if (next && next != now)
        return trop_fail(TROP_BAD_INPUT,
                         "%s has %d columns for the observation, but %d for the next one",
                         f->table->path, now, next);
    return TROP_OK;
}

trop_status trop_find_log_columns(const trop_table *table, const trop_log_options *options,
                                  trop_arena *arena, trop_column_list roles[TROP_LOG_ROLES])
{
    const char *told[] = {options->observations,
                          options->actions,
                          options->reward,
                          options->next_observations,
                          options->terminated,
                          options->truncated,
                          *options->terminated ? "none" : "",
                          options->step,
                          options->episode};
    finder f = {table,
                arena,
                roles,
                TROP_NEW(arena, words, table->columns),
                TROP_NEW(arena, int, table->columns),
                *options->observations != '\0'};
    for (int role = 0; role < TROP_LOG_ROLES; role++)
        roles[role] = (trop_column_list){TROP_NEW(arena, int, table->columns)};
    TROP_TRY(arena->status);
    for (int c = 0; c < table->columns; c++) {
        f.names[c] = words_of(table->names ? table->names[c] : "");
        f.role_of[c] = TROP_LOG_UNREAD;
    }
    for (int role = 0; role < TROP_LOG_UNREAD; role++)
        if (*told[role])
            TROP_TRY(assign_as_told(&f, role, told[role]));
    for (int role = 0; role < TROP_LOG_UNREAD; role++)
        if (!*told[role])
            TROP_TRY(role == TROP_LOG_NEXT_OBSERVATION ? assign_next_by_name(&f)
                                                       : assign_by_name(&f, role));
    for (int c = 0; c < table->columns; c++)
        if (f.role_of[c] == TROP_LOG_UNREAD)
            roles[TROP_LOG_UNREAD].columns[roles[TROP_LOG_UNREAD].count++] = c;
    return check_roles(&f, options);
}

void trop_describe_log_columns(const trop_table *table, const trop_column_list *roles, char *text,
                               size_t capacity)
{
    for (int role = 0; role < TROP_LOG_ROLES; role++) {
        if (roles[role].count == 0)
            continue;
        trop_append(text, capacity, "%s%s: ", role ? "; " : "",
                    role == TROP_LOG_UNREAD ? "not read" : roles_by_name[role].key);
        list_columns(table, &roles[role], text, capacity);
    }
}
