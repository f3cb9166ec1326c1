#include "driver.h"

#include <dirent.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "folder.h"
#include "program.h"

#define OUTPUT_NAME "output"
#define LOG_NAME "log"

typedef struct {
    trop_arena arena;
    const char *words[MOST_LISTED + 16];
    int count;
} command;

#define ADD(c, ...) ((c)->words[(c)->count++] = trop_arena_print(&(c)->arena, __VA_ARGS__))

/* The DSN goes last. Frees the command. */
static trop_status run(const driver *d, command *c, double alarm_seconds, double most_seconds)
{
    path output = path_in(d->scratch.text, OUTPUT_NAME);
    c->words[c->count] = d->dsn.text;
    trop_status status = c->arena.status;
    if (status == TROP_OK && (status = remove_tree(d->scratch.text)) == TROP_OK)
        status = trop_make_folders(d->scratch.text);
    if (status == TROP_OK)
        status =
            program_run(&(program){c->words, output.text, d->dsn.password, .is_expendable = true,
                                   .alarm_seconds = alarm_seconds, .most_seconds = most_seconds});
    trop_arena_free(&c->arena);
    return status;
}

/* Without --no-vacuum, pgbench would empty any table named pgbench_history. */
static void begin_pgbench(const driver *d, command *c)
{
    ADD(c, "%s", d->pgbench.text);
    ADD(c, "--no-vacuum");
    ADD(c, "--log");
    ADD(c, "--log-prefix=%s/" LOG_NAME, d->scratch.text);
    if (d->workload->mix != PGBENCH_MIX)
        ADD(c, "--define=scale=%s", trop_double_text(d->options->scale).text);
}

static void add_script(command *c, const script *s)
{
    ADD(c, "--%s=%s@%.0f", s->file ? "file" : "builtin", s->file ? s->file : "tpcb-like",
        ceil(1e6 * s->share));
}

/* Each of pgbench's threads writes a log. */
static trop_status read_logs(driver *d, double steady_from)
{
    DIR *folder = opendir(d->scratch.text);
    if (!folder)
        return trop_fail_on_file(TROP_FAILED, "read", d->scratch.text);
    memset(d->timings, 0, sizeof *d->timings);
    trop_status status = TROP_OK;
    for (const struct dirent *e; status == TROP_OK && (e = readdir(folder));)
        if (strncmp(e->d_name, LOG_NAME, strlen(LOG_NAME)) == 0)
            status =
                timings_add_log(d->timings, path_in(d->scratch.text, e->d_name).text, steady_from);
    closedir(folder);
    return status;
}

/* A pooler may drop a session's options, and pgbench would then replace the user's own tables. */
static trop_status confine(driver *d, trop_arena *arena, server *s, const journal *j)
{
    const char *words = trop_arena_print(
        arena, "%s%s%s%s", PQoptions(s->link), j->schema ? " -c search_path=" : "",
        j->schema ? j->schema : "", d->is_read_only ? " -c default_transaction_read_only=on" : "");
    TROP_TRY(arena->status);
    TROP_TRY(dsn_set(arena, &d->dsn, "options", words));
    TROP_TRY(dsn_set(arena, &d->dsn, "application_name", j->tag));
    PGconn *link;
    trop_phrase is_confined;
    TROP_TRY(link_open(&d->dsn, NULL, &link));
    trop_status status = link_ask(
        link,
        "SELECT ($1 = '' OR current_schemas(false)::text[] = ARRAY[$1]) "
        "AND (NOT $2 OR current_setting('transaction_read_only')::bool)",
        TROP_WORDS(j->schema ? j->schema : "", d->is_read_only ? "true" : "false"), &is_confined);
    PQfinish(link);
    if (status == TROP_OK && *is_confined.text != 't')
        return trop_fail(TROP_BAD_INPUT, "the workload's sessions do not get their options; "
                                         "connect to the server itself, and not to a pooler");
    return status;
}

static trop_status load(const driver *d)
{
    command c = {0};
    path psql;
    if (d->workload->mix == PGBENCH_MIX) {
        ADD(&c, "%s", d->pgbench.text);
        ADD(&c, "--initialize");
        ADD(&c, "--init-steps=tGvp"); /* It drops nothing. */
        ADD(&c, "--scale=%.0f", ceil(10 * d->options->scale));
    } else {
        TROP_TRY(program_find("psql", &psql));
        ADD(&c, "%s", psql.text);
        ADD(&c, "-Xqw");
        ADD(&c, "--set=ON_ERROR_STOP=1");
        ADD(&c, "--set=scale=%s", trop_double_text(d->options->scale).text);
        ADD(&c, "--file=%s", d->workload->setup);
    }
    trop_status status = run(d, &c, 0, 0);
    if (status == TROP_FAILED)
        return trop_fail(TROP_BAD_INPUT, "could not load the data: %s", trop_last_error());
    return status;
}

/* pgbench --debug shows each statement with its variables filled in. */
static trop_status take_statements(driver *d, trop_arena *arena, double share)
{
    static const char mark[] = "client 0 sending ";
    trop_bytes output;
    if (trop_read_file(arena, path_in(d->scratch.text, OUTPUT_NAME).text, 64 << 20, &output))
        return TROP_FAILED;
    for (char *at = (char *)output.data, *end; (at = strstr(at, mark)); at = end + 1) {
        at += strlen(mark);
        if (!(end = strstr(at, "\npgbench: ")))
            break;
        *end = '\0';
        statements_add(&d->statements, at, share);
    }
    return TROP_OK;
}

static trop_status probe(driver *d, trop_arena *arena, int index)
{
    const script *s = &d->workload->scripts[index];
    command c = {0};
    begin_pgbench(d, &c);
    add_script(&c, s);
    ADD(&c, "--transactions=1");
    ADD(&c, "--debug");
    trop_status status = run(d, &c, 0, 0);
    if (status == TROP_FAILED) {
        bool writes = d->is_read_only && strstr(trop_last_error(), "read-only transaction");
        return trop_fail(TROP_BAD_INPUT, "%s %s: %s", s->name,
                         writes ? "writes, so it needs --allow-writes" : "fails",
                         trop_last_error());
    }
    TROP_TRY(status);
    TROP_TRY(read_logs(d, 0));
    d->usual_seconds[index] = timings_mean(d->timings, 0);
    if (isnan(d->usual_seconds[index]))
        return trop_fail(TROP_BAD_INPUT, "%s fails: its transaction was rolled back", s->name);
    return take_statements(d, arena, s->share);
}

trop_status driver_start(driver *d, trop_arena *arena, server *s, const journal *j,
                         const workload *w, const options *o)
{
    *d = (driver){w,
                  o,
                  s->dsn,
                  .scratch = path_in(o->out, SCRATCH_FOLDER),
                  .is_read_only = w->mix == USERS_MIX && !s->cluster && !o->allow_writes,
                  .timings = TROP_NEW(arena, timings, 1)};
    TROP_TRY(program_find("pgbench", &d->pgbench));
    TROP_TRY(confine(d, arena, s, j));
    if (workload_has_own_tables(w))
        TROP_TRY(load(d));
    for (int i = 0; i < w->count; i++)
        TROP_TRY(probe(d, arena, i));
    return TROP_OK;
}

/* pgbench counts whole seconds, but also stops at SIGALRM. It finishes the transactions that are
 * under way, for which it gets ten times the longest usual time on a shared core. */
static trop_status run_mix(driver *d, double seconds)
{
    const workload *w = d->workload;
    int clients = (int)d->options->clients, cores = usable_cores();
    double slowest = 0, started = trop_wall_time();
    command c = {0};
    begin_pgbench(d, &c);
    ADD(&c, "--time=%.0f", ceil(seconds));
    ADD(&c, "--client=%d", clients);
    ADD(&c, "--jobs=%d", clients < cores ? clients : cores);
    for (int i = 0; i < w->count; i++) {
        add_script(&c, &w->scripts[i]);
        slowest = fmax(slowest, d->usual_seconds[i]);
    }
    double crowding = ceil((double)clients / (double)d->options->cores);
    TROP_TRY(run(d, &c, seconds, 2 * seconds + 10 + 10 * slowest * crowding));
    return read_logs(d, started + seconds / 5);
}

trop_status driver_run(driver *d, speed *out)
{
    TROP_TRY(run_mix(d, d->options->seconds));
    if (d->timings->count == 0 && d->options->seconds < 1) /* It was still connecting. */
        TROP_TRY(run_mix(d, 1));
    if (d->timings->count == 0)
        return trop_fail(TROP_FAILED, "no transaction finished; give more --seconds");
    *out = timings_speed(d->timings, d->workload, d->usual_seconds, (int)d->options->clients);
    return TROP_OK;
}

trop_status driver_preheat(driver *d)
{
    speed unused;
    trop_status status = driver_run(d, &unused);
    if (status == TROP_FAILED)
        return trop_fail(status, "the workload fails under the original settings: %s",
                         trop_last_error());
    TROP_TRY(status);
    int missed = 0;
    for (int i = 0; i < d->workload->count; i++) {
        double mean = timings_mean(d->timings, i);
        missed += isnan(mean);
        d->usual_seconds[i] = isnan(mean) ? d->usual_seconds[i] : mean;
    }
    if (missed)
        fprintf(stderr,
                "%d of the %d scripts did not come up in a trial's time. Where that happens they "
                "count as unchanged, so give more --seconds.\n",
                missed, d->workload->count);
    return TROP_OK;
}
