#include "cli/act_columns.h"

#include <stdlib.h>
#include <string.h>

#include "cli/command.h"

enum { NO_PART = -1, NO_NUMBER = -1, MOST_DIGITS = 8, MOST_NAMES_SHOWN = 6 };

typedef struct {
    int place;        /* In the table. */
    const char *stem; /* "goal[2]" and "goal_2" have the stem "goal", */
    int number;       /* and the number 2. */
    int part;
} column;

static column split_name(trop_arena *arena, const char *name, int place)
{
    int end = (int)strlen(name);
    end -= end > 0 && strchr("])", name[end - 1]);
    int digits = end;
    while (digits > 0 && strchr("0123456789", name[digits - 1]))
        digits--;
    if (digits == end || end - digits > MOST_DIGITS)
        return (column){place, name, NO_NUMBER, NO_PART};
    int stem = digits;
    while (stem > 0 && strchr(" _-.[(", name[stem - 1]))
        stem--;
    return (column){place, trop_arena_print(arena, "%.*s", stem, name),
                    (int)strtol(name + digits, NULL, 10), NO_PART};
}

/* Gives a part the columns that bear its name, if there are any. */
static trop_status claim_by_name(const trop_table *table, const trop_policy_info *info, int part,
                                 column *columns, bool *has_claimed)
{
    const trop_space *space = &info->observation_parts[part];
    int count = 0;
    for (column *c = columns; *space->name && c < columns + info->observation_size; c++) {
        if (c->part == NO_PART && (trop_same_heading(table->names[c->place], space->name) ||
                                   trop_same_heading(c->stem, space->name))) {
            c->part = part;
            count++;
        }
    }
    *has_claimed = count > 0;
    if (count == 0 || count == space->size)
        return TROP_OK;
    return trop_fail(TROP_BAD_INPUT,
                     "%s has %d column%s named after \"%s\", but that part of the observation "
                     "takes %d",
                     table->path, count, count == 1 ? "" : "s", space->name, space->size);
}

static void take_next_free(column *columns, int part, int count)
{
    for (column *c = columns; count > 0; c++) {
        if (c->part == NO_PART) {
            c->part = part;
            count--;
        }
    }
}

static int by_part(const void *first, const void *second)
{
    const column *a = first, *b = second;
    return a->part != b->part ? a->part - b->part : a->place - b->place;
}

static int by_number(const void *first, const void *second)
{
    return ((const column *)first)->number - ((const column *)second)->number;
}

static bool are_numbered_alike(const column *columns, int count)
{
    for (const column *c = columns; c < columns + count; c++)
        if (c->number == NO_NUMBER || !trop_same_heading(c->stem, columns->stem))
            return false;
    return true;
}

static trop_status sort_by_number(const trop_table *table, column *columns, int count)
{
    qsort(columns, (size_t)count, sizeof *columns, by_number);
    for (const column *c = columns + 1; c < columns + count; c++)
        if (c->number == c[-1].number)
            return trop_fail(TROP_BAD_INPUT, "%s: \"%s\" and \"%s\" have one number; rename one",
                             table->path, table->names[c[-1].place], table->names[c->place]);
    return TROP_OK;
}

/* *is_settled is false if the order of the file's columns had a say. */
static trop_status arrange(const trop_table *table, const trop_policy_info *info, column *columns,
                           bool *has_claimed, bool *is_settled)
{
    int parts = info->observation_part_count, unnamed = 0;
    for (int part = 0; parts > 1 && part < parts; part++)
        TROP_TRY(claim_by_name(table, info, part, columns, &has_claimed[part]));
    for (int part = 0; part < parts; part++) {
        unnamed += !has_claimed[part];
        take_next_free(columns, part, has_claimed[part] ? 0 : info->observation_parts[part].size);
    }
    qsort(columns, (size_t)info->observation_size, sizeof *columns, by_part);
    *is_settled = unnamed <= 1;
    for (int part = 0; part < parts; columns += info->observation_parts[part++].size) {
        int size = info->observation_parts[part].size;
        if (are_numbered_alike(columns, size))
            TROP_TRY(sort_by_number(table, columns, size));
        else
            *is_settled &= size == 1;
    }
    return TROP_OK;
}

static void note_order(const trop_table *table, const trop_policy_info *info, const int *places)
{
    int count = info->observation_size;
    char names[900] = "";
    for (int i = 0; i < count && i < MOST_NAMES_SHOWN; i++) {
        trop_append(names, sizeof names, "%s%.60s", i ? ", " : "", table->names[places[i]]);
        if (info->entry_names)
            trop_append(names, sizeof names, " as %.60s", info->entry_names[i]);
    }
    trop_print(stderr,
               "note: the policy does not know these names, and takes the columns in this order: "
               "%s%s\n",
               names, count > MOST_NAMES_SHOWN ? ", ..." : "");
}

/* As obs_0 to obs_9 do, unless those are the parts' own names. */
static bool counts_through_parts(const trop_table *table, const trop_policy_info *info,
                                 const column *columns)
{
    const char *first_part = info->observation_parts->name;
    bool names_parts = *columns->stem && *first_part && trop_table_find(table, first_part) >= 0;
    return !names_parts && are_numbered_alike(columns, info->observation_size);
}

static trop_status follow_header(const trop_table *table, const trop_policy_info *info,
                                 trop_arena *arena, int *places)
{
    int size = info->observation_size;
    column *columns = TROP_NEW(arena, column, size);
    bool *has_claimed = TROP_NEW(arena, bool, info->observation_part_count), is_settled;
    for (int i = 0; columns && i < size; i++)
        columns[i] = split_name(arena, table->names[places[i]], places[i]);
    TROP_TRY(arena->status);
    if (counts_through_parts(table, info, columns)) {
        TROP_TRY(sort_by_number(table, columns, size));
        is_settled = true;
    } else {
        TROP_TRY(arrange(table, info, columns, has_claimed, &is_settled));
    }
    for (int i = 0; i < size; i++)
        places[i] = columns[i].place;
    if (!is_settled)
        note_order(table, info, places);
    return TROP_OK;
}

static bool has_a_logged_name(const trop_table *table, const trop_policy_info *info)
{
    for (int i = 0; info->entry_names && i < info->observation_size; i++)
        if (trop_table_find(table, info->entry_names[i]) >= 0)
            return true;
    return false;
}

static trop_status follow_logged_names(const trop_table *table, const trop_policy_info *info,
                                       trop_arena *arena, int *places)
{
    const char **taken_as = TROP_NEW(arena, const char *, table->columns);
    TROP_TRY(arena->status);
    for (int i = 0; i < info->observation_size; i++) {
        const char *name = info->entry_names[i];
        TROP_TRY(trop_table_require(table, name, &places[i]));
        if (taken_as[places[i]])
            return trop_fail(TROP_BAD_INPUT,
                             "%s: \"%s\" could be \"%s\" or \"%s\"; give both in full", table->path,
                             table->names[places[i]], taken_as[places[i]], name);
        taken_as[places[i]] = name;
    }
    return TROP_OK;
}

static bool is_of_observation(const column *c)
{
    return trop_same_heading(c->stem, "obs") || trop_same_heading(c->stem, "observation") ||
           trop_same_heading(c->stem, "state");
}

/* Counts columns such as obs_2 among those of a log, and places the first `size` of them. */
static int pick_from_log(const trop_table *table, trop_arena *arena, int *places, int size)
{
    int count = 0;
    for (int i = 0; table->names && i < table->columns; i++) {
        column c = split_name(arena, table->names[i], i);
        if (c.stem && is_of_observation(&c) && count++ < size)
            places[count - 1] = i;
    }
    return count;
}

trop_status trop_match_columns(const trop_table *table, const trop_policy_info *info,
                               trop_arena *arena, int **out)
{
    int size = info->observation_size, *places = *out = TROP_NEW(arena, int, size);
    TROP_TRY(arena->status);
    if (has_a_logged_name(table, info))
        return follow_logged_names(table, info, arena, places);
    int start = trop_table_find(table, TROP_START_COLUMN), count = table->columns - (start >= 0);
    if (count > size && info->observation_part_count == 1 &&
        pick_from_log(table, arena, places, size) == size)
        return follow_header(table, info, arena, places);
    if (count != size)
        return trop_fail(TROP_BAD_INPUT,
                         "%s has %d column%s of observations, but the policy takes %d; give one "
                         "observation in each row, %s",
                         table->path, count, count == 1 ? "" : "s", size,
                         info->structure.has_mask ? "and then its action mask"
                                                  : "and nothing else");
    for (int i = 0; i < size; i++)
        places[i] = i + (start >= 0 && i >= start);
    return table->names ? follow_header(table, info, arena, places) : TROP_OK;
}
