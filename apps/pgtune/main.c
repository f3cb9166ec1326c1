/* tropism-pgtune: tunes PostgreSQL for a workload. docs/pgtune.md is its manual. */
#include "alter.h"
#include "folder.h"
#include "run.h"
#include "signals.h"

static void complain(trop_status status)
{
    if (status != TROP_OK)
        fprintf(stderr, "tropism-pgtune: %s\n", trop_last_error());
}

static trop_status tune(run *r)
{
    TROP_TRY(run_prepare(r));
    TROP_TRY(run_search(r));
    TROP_TRY(run_confirm(r));
    return run_write_report(r);
}

static trop_status clean_up(run *r)
{
    const char *folder = r->options->out;
    if (!r->has_journal)
        return TROP_OK;
    if (alter_undo_all(&r->server, &r->journal, folder) != TROP_OK)
        return trop_fail(TROP_FAILED,
                         "the server is NOT yet as it was found: %s\n"
                         "To finish, run tropism-pgtune --restore %s",
                         trop_last_error(), folder);
    const char *outcome = r->options->allow_writes
                              ? "The server's settings are as they were found. What your SQL wrote "
                                "outside the dropped schema stays.\n"
                              : "The server is as it was found.\n";
    fputs(r->server.cluster ? "The throwaway server is removed.\n" : outcome, stderr);
    return TROP_OK;
}

static trop_status print_file(trop_arena *arena, const char *folder, const char *name, FILE *out)
{
    char *text;
    TROP_TRY(read_text(arena, path_in(folder, name).text, &text));
    if (fputs(text, out) < 0 || fflush(out) != 0)
        return trop_fail_on_file(TROP_FAILED, "print", name);
    return TROP_OK;
}

static trop_status print_result(trop_arena *arena, const options *o)
{
    fputc('\n', stderr);
    TROP_TRY(print_file(arena, o->out, REPORT_FILE, o->json ? stderr : stdout));
    fprintf(stderr, "\n%s has this report, " SQL_FILE ", " CONF_FILE " and " CHART_FILE ".\n",
            o->out);
    return o->json ? print_file(arena, o->out, RESULT_FILE, stdout) : TROP_OK;
}

static trop_status open_folder(trop_arena *arena, options *o)
{
    if (!o->resume)
        return folder_create(arena, &o->out);
    TROP_TRY(folder_lock(o->out));
    TROP_TRY(restore_folder(arena, o->out, o->dsn));
    if (o->rounds == 0 && trop_path_exists(path_in(o->out, CONFIRMATION_FILE).text))
        return trop_fail(TROP_BAD_INPUT,
                         "rounds is 0, which would discard what %s has confirmed; give 2 or more",
                         o->out);
    return TROP_OK;
}

/* However the tuning ends, the server is cleaned up. Reports its own failures. */
static trop_status tune_safely(run *r)
{
    const options *o = r->options;
    trop_status status = tune(r);
    complain(status);
    trop_status cleaning = clean_up(r);
    complain(cleaning);
    server_disconnect(&r->server);
    experience_free(&r->experience);
    if (status == TROP_OK)
        complain(status = print_result(r->arena, o));
    else if (trop_path_exists(path_in(o->out, TRIALS_FILE).text))
        fprintf(stderr, "To go on, run tropism-pgtune --resume %s\n", o->out);
    else if (cleaning == TROP_OK && !o->resume)
        folder_discard(o->out);
    return cleaning != TROP_OK ? cleaning : status;
}

/* Reports its own failures. */
static trop_status dispatch(run *r)
{
    options *o = r->options;
    trop_status status = TROP_OK;
    if (o->help)
        options_print_help(stdout);
    else if (o->version)
        puts("tropism-pgtune " TROP_VERSION);
    else if (o->print_knobs)
        fputs(bundled_text(CATALOGUE_FILE), stdout);
    else if (o->restore)
        status = restore_all(r->arena, o);
    else if ((status = open_folder(r->arena, o)) == TROP_OK)
        return tune_safely(r);
    complain(status);
    return status;
}

int main(int count, char **words)
{
    static options o;
    static trop_arena arena;
    static run r = {&arena, &o};
    trop_status status = options_parse(&o, &arena, count, words);
    complain(status);
    take_signals();
    if (status == TROP_OK)
        status = dispatch(&r);
    trop_arena_free(&arena);
    return status == TROP_INTERRUPTED ? 130 : (int)status;
}
