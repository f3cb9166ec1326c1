#include <math.h>
#include <string.h>

#include "alter.h"
#include "cluster.h"
#include "conf.h"
#include "folder.h"
#include "pending.h"
#include "run.h"
#include "signals.h"
#include "survey.h"

/* Later sessions, and a restore, must find the same server whatever the environment then says. */
static trop_status pin_address(run *r)
{
    server *s = &r->server;
    PQconninfoOption *used = PQconninfo(s->link);
    trop_status status = used ? TROP_OK : trop_fail(TROP_FAILED, "out of memory");
    const word_list address = {{"host", "hostaddr", "port", "user", "dbname"}, 5};
    for (const PQconninfoOption *o = used; status == TROP_OK && o->keyword; o++) {
        if (!is_listed(&address, o->keyword) || !o->val)
            continue;
        bool is_several = strncmp(o->keyword, "host", 4) == 0 && strchr(o->val, ',');
        status = is_several ? trop_fail(TROP_BAD_INPUT, "the DSN names several hosts; give one")
                            : dsn_set(r->arena, &s->dsn, o->keyword, o->val);
    }
    PQconninfoFree(used);
    TROP_TRY(status);
    const char *password = s->dsn.password;
    TROP_TRY(dsn_parse(r->arena, s->dsn.text, &s->dsn)); /* Each key once. */
    s->dsn.password = password;
    return options_set(r->options, "dsn", s->dsn.text);
}

static trop_status reach_users_server(run *r)
{
    const options *o = r->options;
    server *s = &r->server;
    s->restart_command = *o->restart_command ? o->restart_command : NULL;
    s->restart_log = trop_arena_print(r->arena, "%s/" RESTART_LOG, o->out);
    TROP_TRY(dsn_parse(r->arena, o->dsn, &s->dsn));
    if (server_connect(s) != TROP_OK)
        return trop_fail(TROP_BAD_INPUT, "could not connect, so check --dsn: %s",
                         trop_last_error());
    if (!server_is_local(s) && (!*o->memory || !o->cores))
        return trop_fail(TROP_BAD_INPUT, "the server is on another machine, to which the knobs "
                                         "must be fitted; give its --memory and --cores");
    return pin_address(r);
}

static trop_status write_journal(run *r)
{
    bool is_first = !r->has_journal;
    /* A throwaway server's folder is to be removed even if this fails. */
    r->has_journal |= r->server.cluster != NULL;
    TROP_TRY(journal_save(&r->journal, &r->server, r->options->out));
    r->has_journal = true;
    if (is_first)
        pending_add(r->options->out);
    return TROP_OK;
}

static trop_status make_throwaway_server(run *r)
{
    server *s = &r->server;
    fputs("Making a throwaway server.\n", stderr);
    TROP_TRY(cluster_reserve(r->arena, &s->cluster));
    TROP_TRY(write_journal(r));
    TROP_TRY(cluster_create(r->arena, s->cluster, &s->dsn));
    return server_connect(s);
}

/* The options keep the answers, so that a resumed run has the same ranges. */
static trop_status find_machine(run *r)
{
    options *o = r->options;
    quantity memory = {usable_memory(), BYTES};
    if (*o->memory &&
        (!quantity_parse(o->memory, &memory) || memory.dimension != BYTES || memory.value < 0x1p26))
        return trop_fail(TROP_BAD_INPUT, "memory is \"%s\", but must be 64MB or more, such as 16GB",
                         o->memory);
    int cores = o->cores ? (int)o->cores : usable_cores();
    int usual_clients = (int)fmin(cores * (r->workload.mix == PGBENCH_MIX ? 4 : 1), 64);
    r->machine = (machine){memory.value, cores, o->clients ? (int)o->clients : usual_clients};
    TROP_TRY(options_set(o, "memory", quantity_text(memory).text));
    TROP_TRY(options_set(o, "cores", trop_double_text(cores).text));
    return options_set(o, "clients", trop_double_text(r->machine.clients).text);
}

static trop_status read_catalogue(run *r, catalogue *out)
{
    const options *o = r->options;
    const char *copy = trop_arena_print(r->arena, "%s/" CATALOGUE_FILE, o->out);
    const char *file = o->resume ? copy : o->knobs;
    char *text = (char *)bundled_text(CATALOGUE_FILE);
    TROP_TRY(r->arena->status);
    if (*file)
        TROP_TRY(read_text(r->arena, file, &text));
    TROP_TRY(
        catalogue_parse(r->arena, *file ? file : "the bundled catalogue", text, &r->machine, out));
    return o->resume ? TROP_OK : write_text(copy, text);
}

static trop_status load_if_there(run *r, const char *folder, const char *name)
{
    path file = path_in(folder, name);
    return trop_path_exists(file.text) ? experience_load(&r->experience, file.text, &r->knobs)
                                       : TROP_OK;
}

static trop_status inherit_from(run *r, const char *source)
{
    if (trop_same_name(source, "none"))
        return TROP_OK;
    if (!trop_is_folder(source))
        return experience_load(&r->experience, source, &r->knobs);
    TROP_TRY(load_if_there(r, source, WARM_START_FILE));
    return experience_load(&r->experience, path_in(source, TRIALS_FILE).text, &r->knobs);
}

static trop_status gather_experience(run *r)
{
    const options *o = r->options;
    path copy = path_in(o->out, WARM_START_FILE);
    if (!o->resume && o->warm_start.count == 0)
        TROP_TRY(write_text(copy.text, bundled_text(WARM_START_FILE)));
    TROP_TRY(load_if_there(r, o->out, WARM_START_FILE));
    for (int i = 0; i < o->warm_start.count; i++)
        TROP_TRY(inherit_from(r, o->warm_start.items[i]));
    if (o->warm_start.count > 0 && r->experience.count > 0)
        TROP_TRY(experience_save(&r->experience, 0, copy.text, &r->knobs));
    r->inherited = r->experience.count;
    TROP_TRY(load_if_there(r, o->out, TRIALS_FILE));
    for (int i = r->inherited; i < r->experience.count; i++)
        for (int k = 0; k < r->knobs.count; k++)
            if (isnan(r->experience.trials[i].action[k]))
                return trop_fail(TROP_BAD_INPUT,
                                 "%s did not tune %s before; start a new run with --warm-start %s",
                                 o->out, r->knobs.list[k].name, o->out);
    return TROP_OK;
}

static trop_status read_compared(run *r)
{
    const options *o = r->options;
    r->candidates = TROP_NEW(r->arena, candidate, o->compare.count + o->candidates);
    TROP_TRY(r->arena->status);
    for (; r->candidate_count < o->compare.count; r->candidate_count++) {
        candidate *c = &r->candidates[r->candidate_count];
        c->name = o->compare.items[r->candidate_count];
        TROP_TRY(conf_read(r->arena, c->name, &r->knobs, &c->setting));
    }
    return TROP_OK;
}

static trop_status journal_server(run *r)
{
    server *s = &r->server;
    bool needs_schema = !s->cluster && workload_has_own_tables(&r->workload);
    TROP_TRY(journal_fill(&r->journal, r->arena, s, &r->knobs, needs_schema));
    TROP_TRY(s->cluster ? TROP_OK
                        : journal_check_none_pending(&r->journal, r->arena, r->options->out));
    TROP_TRY(run_get_consent(r));
    TROP_TRY(server_reach(s, 0));
    TROP_TRY(options_save(r->options, path_in(r->options->out, OPTIONS_FILE).text));
    TROP_TRY(write_journal(r));
    return needs_schema ? alter_create_schema(s, &r->journal) : TROP_OK;
}

trop_status run_prepare(run *r)
{
    options *o = r->options;
    catalogue entries;
    if (!*o->dsn && *o->restart_command)
        return trop_fail(TROP_BAD_INPUT,
                         "--restart-command is for your own server; give --dsn too");
    TROP_TRY(workload_open(&r->workload, r->arena, o));
    TROP_TRY(*o->dsn ? reach_users_server(r) : TROP_OK);
    TROP_TRY(find_machine(r));
    TROP_TRY(read_catalogue(r, &entries));
    TROP_TRY(*o->dsn ? TROP_OK : make_throwaway_server(r));
    TROP_TRY(check_for_stop());
    TROP_TRY(survey_server(&r->server));
    TROP_TRY(survey_knobs(r->arena, &r->server, o, &entries, &r->machine, &r->knobs));
    TROP_TRY(gather_experience(r));
    TROP_TRY(read_compared(r));
    TROP_TRY(journal_server(r));
    fputs("Loading and checking the workload.\n", stderr);
    return driver_start(&r->driver, r->arena, &r->server, &r->journal, &r->workload, o);
}
