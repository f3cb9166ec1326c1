#include "alter.h"

#include <math.h>
#include <string.h>

#include "auto_conf.h"
#include "base/clock.h"
#include "cluster.h"
#include "folder.h"
#include "pending.h"
#include "signals.h"

enum { LONGEST_RELOAD = 30, WAIT_FOR_SUPERVISOR = 3, REVIVALS = 4 };

/* `before` NAME `after`, and then any value. */
static trop_status quote(PGconn *link, const char *before, const char *name, const char *after,
                         const char *value, trop_phrase *out)
{
    char *identifier = PQescapeIdentifier(link, name, strlen(name));
    char *literal = value ? PQescapeLiteral(link, value, strlen(value)) : NULL;
    bool is_whole = identifier && (literal || !value) &&
                    snprintf(out->text, sizeof out->text, "%s %s%s%s", before, identifier, after,
                             literal ? literal : "") < (int)sizeof out->text;
    PQfreemem(identifier);
    PQfreemem(literal);
    return is_whole ? TROP_OK : trop_fail(TROP_FAILED, "could not quote %s for the server", name);
}

trop_status alter_statement(PGconn *link, const char *name, const char *value, trop_phrase *out)
{
    return quote(link, value ? "ALTER SYSTEM SET" : "ALTER SYSTEM RESET", name, value ? " = " : "",
                 value, out);
}

/* Each ALTER SYSTEM syncs a file, so none is made that would change nothing. */
static trop_status write_entry(server *s, const char *name, const char *value)
{
    trop_phrase entry, statement;
    TROP_TRY(link_ask(s->link, ENTRY_QUERY, TROP_WORDS(name), &entry));
    if (strcmp(entry.text, value ? value : "") == 0)
        return TROP_OK;
    TROP_TRY(alter_statement(s->link, name, value, &statement));
    return link_query(s->link, statement.text, NULL, NULL);
}

static trop_status reconnect(server *s)
{
    server_disconnect(s);
    return server_reach(s, 0);
}

/* pg_reload_conf only sends a signal. The postmaster reads the files before it passes that on, so
 * once this session has read them too, every new one has the new settings. */
static trop_status reload(server *s)
{
    trop_phrase before, now;
    TROP_TRY(link_ask(s->link, "SELECT pg_conf_load_time()", NULL, &before));
    TROP_TRY(link_query(s->link, "SELECT pg_reload_conf()", NULL, NULL));
    for (double started = trop_seconds(); trop_seconds() - started < LONGEST_RELOAD;) {
        TROP_TRY(link_ask(s->link, "SELECT pg_conf_load_time()", NULL, &now));
        if (strcmp(before.text, now.text) != 0)
            return reconnect(s);
        pause_for(0.002);
    }
    return trop_fail(TROP_FAILED, "the server did not reload its settings");
}

static trop_status restart(server *s)
{
    trop_phrase before, now;
    TROP_TRY(link_ask(s->link, "SELECT pg_postmaster_start_time()", NULL, &before));
    TROP_TRY(server_restart(s));
    for (double started = trop_seconds(); trop_seconds() - started < WAIT_FOR_SUPERVISOR;) {
        TROP_TRY(server_reach(s, LONGEST_RELOAD)); /* A command may return before it is done. */
        if (link_ask(s->link, "SELECT pg_postmaster_start_time()", NULL, &now) == TROP_OK &&
            strcmp(before.text, now.text) != 0)
            return TROP_OK;
        pause_for(0.1);
    }
    return trop_fail(TROP_FAILED, "the restart command did not restart this server");
}

static trop_status check_in_force(server *s, const knob *k, double value)
{
    trop_phrase actual;
    TROP_TRY(link_ask(s->link, VALUE_QUERY, TROP_WORDS(k->name), &actual));
    if (fabs(knob_parse(k, actual.text) - value) <= 1e-5 * fabs(value)) /* It shows six digits. */
        return TROP_OK;
    return trop_fail(TROP_FAILED, "the server did not take %s = %s", k->name,
                     knob_text(k, value).text);
}

trop_status alter_apply(server *s, const journal *j, const knob_set *knobs, const setting *wanted)
{
    TROP_TRY(server_reach(s, 0));
    TROP_TRY(journal_check_server(j, s));
    for (int i = 0; i < knobs->count; i++) {
        trop_numeral text = knob_text(&knobs->list[i], wanted->values[i]);
        TROP_TRY(write_entry(s, knobs->list[i].name,
                             isnan(wanted->values[i]) ? j->originals[i].entry : text.text));
    }
    TROP_TRY(knobs->needs_restart ? restart(s) : reload(s));
    for (int i = 0; i < knobs->count; i++)
        if (!isnan(wanted->values[i]))
            TROP_TRY(check_in_force(s, &knobs->list[i], wanted->values[i]));
    return TROP_OK;
}

static trop_status revive(server *s, const journal *j)
{
    trop_phrase cause;
    snprintf(cause.text, sizeof cause.text, "%s", trop_last_error());
    if (server_is_answering(s))
        return trop_fail(TROP_FAILED, "%s", cause.text);
    bool is_mended = auto_conf_put_back(j) == TROP_OK;
    for (int tries = 0; server_can_restart(s) && tries < REVIVALS; tries++) {
        pause_for(tries); /* What is left of a killed server can hold its locks for a while. */
        if (server_restart(s) == TROP_OK)
            return TROP_OK;
    }
    return trop_fail(TROP_FAILED, "the server is down (%s); %s",
                     server_can_restart(s) ? trop_last_error() : cause.text,
                     is_mended
                         ? "its original settings are back in postgresql.auto.conf, so start it"
                         : "start it, and if it will not start, first take the knobs that the "
                           "journal lists out of its postgresql.auto.conf");
}

/* The name of a knob that only a restart can put back, or NULL. */
static trop_status find_changed(server *s, const journal *j, const char **name)
{
    *name = NULL;
    for (const original *o = j->originals; o < j->originals + j->count && !*name; o++) {
        trop_phrase actual;
        TROP_TRY(link_ask(s->link, VALUE_QUERY " AND context = 'postmaster'", TROP_WORDS(o->name),
                          &actual));
        *name = *actual.text && strcmp(actual.text, o->value) != 0 ? o->name : NULL;
    }
    return TROP_OK;
}

static trop_status put_back_once(server *s, const journal *j)
{
    if (server_reach(s, server_can_restart(s) ? 0 : WAIT_FOR_SUPERVISOR) != TROP_OK)
        TROP_TRY(revive(s, j));
    TROP_TRY(journal_check_server(j, s));
    for (const original *o = j->originals; o < j->originals + j->count; o++)
        TROP_TRY(write_entry(s, o->name, o->entry));
    TROP_TRY(reload(s));
    TROP_TRY(server_end_sessions(s, j->tag));
    const char *changed;
    TROP_TRY(find_changed(s, j, &changed));
    if (changed && !server_can_restart(s))
        return trop_fail(TROP_FAILED, "%s needs a restart to go back; restart the server", changed);
    return changed ? restart(s) : TROP_OK;
}

/* After one process has crashed, the postmaster takes a moment to end the others' sessions. */
trop_status alter_put_back(server *s, const journal *j)
{
    trop_status status = put_back_once(s, j);
    if (status == TROP_FAILED && s->link && PQstatus(s->link) == CONNECTION_BAD)
        return put_back_once(s, j);
    return status;
}

trop_status alter_create_schema(server *s, const journal *j)
{
    trop_phrase statement;
    TROP_TRY(quote(s->link, "CREATE SCHEMA", j->schema, "", NULL, &statement));
    if (link_query(s->link, statement.text, NULL, NULL) != TROP_OK)
        return trop_fail(TROP_BAD_INPUT, "could not make a schema for the workload: %s",
                         trop_last_error());
    return TROP_OK;
}

/* A read-only server refuses even DROP SCHEMA IF EXISTS. */
static trop_status drop_schema(server *s, const char *schema)
{
    trop_phrase found, statement;
    TROP_TRY(link_ask(s->link, "SELECT nspname FROM pg_namespace WHERE nspname = $1",
                      TROP_WORDS(schema), &found));
    TROP_TRY(quote(s->link, "DROP SCHEMA", schema, " CASCADE", NULL, &statement));
    return *found.text ? link_query(s->link, statement.text, NULL, NULL) : TROP_OK;
}

trop_status alter_undo_all(server *s, const journal *j, const char *folder)
{
    if (s->cluster) {
        server_disconnect(s);
        TROP_TRY(cluster_destroy(s->cluster));
    } else {
        TROP_TRY(alter_put_back(s, j));
        TROP_TRY(j->schema ? drop_schema(s, j->schema) : TROP_OK);
    }
    TROP_TRY(remove_tree(path_in(folder, SCRATCH_FOLDER).text));
    TROP_TRY(remove_tree(path_in(folder, JOURNAL_FILE).text));
    pending_tidy();
    return TROP_OK;
}
