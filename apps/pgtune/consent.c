#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "run.h"
#include "signals.h"

static void show_knob(const knob *k)
{
    char range[200] = "";
    for (int i = 0; k->choices && i <= (int)k->most; i++)
        trop_append(range, sizeof range, "%s%s", i ? ", " : "", k->choices[i]);
    if (!k->choices)
        trop_append(range, sizeof range, "%s to %s", knob_text(k, k->least).text,
                    knob_text(k, k->most).text);
    fprintf(stderr, "  %-33s %-9s %s%s\n", k->name, k->original_text, range,
            k->needs_restart ? " (restart)" : "");
}

static void show_risks(const run *r)
{
    const options *o = r->options;
    fputs("The settings are the whole server's, in every database. They go back at the end.\n",
          stderr);
    if (r->journal.schema)
        fprintf(stderr, "The workload's tables go in a new schema, %s, which is then dropped.\n",
                r->journal.schema);
    if (r->workload.mix == USERS_MIX)
        fputs(o->allow_writes ? "Your SQL may write, and what it writes to your tables stays.\n"
                              : "Your SQL runs in read-only sessions.\n",
              stderr);
    if (r->server.restart_command)
        fprintf(stderr, "The server is restarted %s, by: %s\n",
                r->knobs.needs_restart ? "for every measurement" : "if it dies",
                r->server.restart_command);
    if (r->knobs.needs_restart && !r->journal.data_folder)
        fputs("Its data folder cannot be written from here. If a setting keeps it from starting, "
              "you must take that out of postgresql.auto.conf by hand.\n",
              stderr);
}

static void show_plan(const run *r)
{
    const options *o = r->options;
    PGconn *link = r->server.link;
    fprintf(stderr, "PostgreSQL %s at %s, port %s, database %s, as %s.\n",
            PQparameterStatus(link, "server_version"), PQhost(link), PQport(link), PQdb(link),
            PQuser(link));
    fprintf(stderr, "Memory %s, cores %d, clients %d; %lld trial%s of %g s.\n", o->memory,
            r->machine.cores, r->machine.clients, (long long)o->trials, o->trials == 1 ? "" : "s",
            o->seconds);
    if (r->knobs.count)
        fprintf(stderr, "  %-33s %-9s %s\n", "knob", "now", "to try");
    else
        fputs("Every knob is frozen, so nothing will change.\n", stderr);
    for (int i = 0; i < r->knobs.count; i++)
        show_knob(&r->knobs.list[i]);
    for (int i = 0; i < o->compare.count; i++)
        fprintf(stderr, "The values in %s are tried too.\n", o->compare.items[i]);
    for (int i = 0; i < o->trade_durability.count; i++)
        fprintf(stderr, "With %s off, a crash can lose data.\n", o->trade_durability.items[i]);
}

trop_status run_get_consent(const run *r)
{
    show_plan(r);
    if (r->server.cluster)
        return TROP_OK;
    show_risks(r);
    if (r->options->yes)
        return TROP_OK;
    fputs("Go ahead? [y/N] ", stderr);
    while (poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, 200) <= 0)
        TROP_TRY(check_for_stop());
    char answer[16] = "";
    if (!fgets(answer, sizeof answer, stdin) || !isatty(STDIN_FILENO))
        fputc('\n', stderr);
    answer[strcspn(answer, "\r\n")] = '\0';
    if (trop_same_name(answer, "y") || trop_same_name(answer, "yes"))
        return check_for_stop();
    return trop_fail(TROP_BAD_INPUT, "nothing was changed; answer yes, or give --yes");
}
