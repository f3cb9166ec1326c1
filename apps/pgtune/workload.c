#include "workload.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "folder.h"

#define ANALYTIC_FOLDER "analytic/"
#define SETUP_NAME "setup.sql"
#define WEIGHT_MARK "-- weight:"

static trop_status parse_weight(const char *name, const char *text, double *out)
{
    if (trop_parse_number(text, out) && *out >= 0 && *out <= 1e9)
        return TROP_OK;
    return trop_fail(TROP_BAD_INPUT,
                     "the weight of %s is \"%s\", but must be a number from 0 to 1e9, such as 3 "
                     "or 0.25",
                     name, text);
}

/* The last mark counts, so a copy can be given another weight without moving any line. */
static trop_status find_weight(const char *name, const char *text, double *out)
{
    *out = 1;
    for (const char *line = text; *line; line += *line == '\n') {
        char rest[64];
        line += strspn(line, " \t");
        if (strncasecmp(line, WEIGHT_MARK, strlen(WEIGHT_MARK)) == 0) {
            line += strlen(WEIGHT_MARK);
            line += strspn(line, " \t");
            snprintf(rest, sizeof rest, "%.*s", (int)strcspn(line, "\r\n"), line);
            TROP_TRY(parse_weight(name, rest, out));
        }
        line += strcspn(line, "\n");
    }
    return TROP_OK;
}

/* `weight` may be NULL. */
static trop_status add_script(workload *w, const char *name, const char *text, const char *weight)
{
    script s = {name, text};
    TROP_TRY(weight ? parse_weight(name, weight, &s.share) : find_weight(name, text, &s.share));
    if (w->count == MOST_LISTED)
        return trop_fail(TROP_BAD_INPUT, "pgbench runs at most %d scripts", MOST_LISTED);
    if (s.share > 0)
        w->scripts[w->count++] = s;
    return TROP_OK;
}

static trop_status add_file(workload *w, trop_arena *arena, const char *file, const char *weight)
{
    char *text, *name = trop_arena_print(arena, "%s", file);
    TROP_TRY(arena->status);
    if (!trop_path_exists(file))
        return trop_fail(TROP_BAD_INPUT,
                         "there is no file %s; a workload is analytic, pgbench, or SQL files as "
                         "FILE[@WEIGHT]",
                         file);
    TROP_TRY(read_text(arena, file, &text));
    return add_script(w, name, text, weight);
}

static trop_status add_copies(workload *w, trop_arena *arena, const char *folder)
{
    for (int i = 0;; i++) {
        const char *file = trop_arena_print(arena, "%s/" SCRIPTS_FOLDER "/%d.sql", folder, i + 1);
        TROP_TRY(arena->status);
        if (i > 0 && !trop_path_exists(file))
            return TROP_OK;
        TROP_TRY(add_file(w, arena, file, NULL));
    }
}

static trop_status add_listed(workload *w, trop_arena *arena, const word_list *list)
{
    for (int i = 0; i < list->count; i++) {
        char *file = trop_arena_print(arena, "%s", list->items[i]);
        TROP_TRY(arena->status);
        char *at = trop_path_exists(file) ? NULL : strrchr(file, '@');
        if (at)
            *at++ = '\0';
        TROP_TRY(add_file(w, arena, file, at));
    }
    return TROP_OK;
}

static trop_status add_analytic(workload *w, trop_arena *arena, const char *folder)
{
    for (const bundled_file *f = bundled_files; f->name; f++)
        if (strncmp(f->name, ANALYTIC_FOLDER, strlen(ANALYTIC_FOLDER)) == 0 &&
            strcmp(last_name_of(f->name), SETUP_NAME) != 0)
            TROP_TRY(add_script(w, f->name, f->text, NULL));
    w->setup = trop_arena_print(arena, "%s/" SCRIPTS_FOLDER "/" SETUP_NAME, folder);
    TROP_TRY(arena->status);
    return write_text(w->setup, bundled_text(ANALYTIC_FOLDER SETUP_NAME));
}

static trop_status take_setup(workload *w, trop_arena *arena, options *o)
{
    path file;
    if (w->mix != USERS_MIX)
        return trop_fail(TROP_BAD_INPUT, "a bundled mix makes its own tables; leave --setup out, "
                                         "or name your SQL files with --workload");
    if (!realpath(o->setup, file.text))
        return trop_fail_on_file(TROP_BAD_INPUT, "read", o->setup);
    if (*o->dsn && !o->allow_writes)
        return trop_fail(TROP_BAD_INPUT, "--setup writes to your server; give --allow-writes too");
    w->setup = trop_arena_print(arena, "%s", file.text);
    return options_set(o, "setup", file.text);
}

/* A read-only session stops the rest. */
static trop_status check_stays_read_only(const script *s)
{
    for (const char *at = s->text; (at = strcasestr(at, "read")); at++)
        if (strncasecmp(at + 4 + strspn(at + 4, " \t\r\n"), "write", 5) == 0 && at[4] <= ' ')
            return trop_fail(TROP_BAD_INPUT, "%s says READ WRITE, so it needs --allow-writes",
                             s->name);
    if (strcasestr(s->text, "transaction_read_only"))
        return trop_fail(TROP_BAD_INPUT,
                         "%s names transaction_read_only, so it needs --allow-writes", s->name);
    return TROP_OK;
}

static trop_status keep_copies(workload *w, trop_arena *arena, const options *o)
{
    double total = 0;
    for (int i = 0; i < w->count; i++)
        total += w->scripts[i].share;
    for (int i = 0; i < w->count; i++) {
        script *s = &w->scripts[i];
        s->file = trop_arena_print(arena, "%s/" SCRIPTS_FOLDER "/%d.sql", o->out, i + 1);
        TROP_TRY(arena->status);
        if (w->mix == USERS_MIX && *o->dsn && !o->allow_writes)
            TROP_TRY(check_stays_read_only(s));
        if (w->mix != USERS_MIX || !o->resume)
            TROP_TRY(
                write_text(s->file, trop_arena_print(arena, "%s\n" WEIGHT_MARK " %s\n", s->text,
                                                     trop_double_text(s->share).text)));
        s->share /= total;
    }
    return w->count ? TROP_OK : trop_fail(TROP_BAD_INPUT, "every weight is 0; raise one");
}

trop_status workload_open(workload *w, trop_arena *arena, options *o)
{
    const word_list *names = &o->workload;
    if (names->count == 0 || (names->count == 1 && is_listed(names, "analytic")))
        w->mix = ANALYTIC_MIX;
    else if (names->count == 1 && is_listed(names, "pgbench"))
        w->mix = PGBENCH_MIX;
    if (*o->setup)
        TROP_TRY(take_setup(w, arena, o));
    if (w->mix == PGBENCH_MIX) {
        w->scripts[w->count++] = (script){"pgbench's mix", .share = 1};
        return TROP_OK;
    }
    TROP_TRY(trop_make_folders(path_in(o->out, SCRIPTS_FOLDER).text));
    if (w->mix == ANALYTIC_MIX)
        TROP_TRY(add_analytic(w, arena, o->out));
    else
        TROP_TRY(o->resume ? add_copies(w, arena, o->out) : add_listed(w, arena, names));
    return keep_copies(w, arena, o);
}

bool workload_has_own_tables(const workload *w)
{
    return w->mix == PGBENCH_MIX || w->setup;
}
