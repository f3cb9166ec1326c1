#include "server.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "cluster.h"
#include "program.h"
#include "signals.h"

enum { LONGEST_RESTART = 600, LONGEST_SILENCE = 30 };

static void ignore_notice(void *unused, const char *message)
{
    (void)unused, (void)message;
}

static trop_status fail_with_first_line(const char *message)
{
    return trop_fail(TROP_FAILED, "%.*s", (int)strcspn(message, "\n"), message);
}

/* The DSN, as dbname, overrides the keys before it. */
static const char *const keys[] = {"connect_timeout", "dbname", "password", "application_name",
                                   NULL};

trop_status link_open(const dsn *d, const char *name, PGconn **link)
{
    *link = PQconnectdbParams(keys, TROP_WORDS("10", d->text, d->password, name), true);
    if (PQstatus(*link) == CONNECTION_OK) {
        PQsetNoticeProcessor(*link, ignore_notice, NULL);
        return TROP_OK;
    }
    trop_status status = fail_with_first_line(PQerrorMessage(*link));
    PQfinish(*link);
    *link = NULL;
    return status;
}

trop_status link_query(PGconn *link, const char *sql, const char *const *values, PGresult **out)
{
    int count = 0;
    while (values && values[count])
        count++;
    PGresult *result = PQexecParams(link, sql, count, NULL, values, NULL, NULL, 0);
    bool is_done =
        PQresultStatus(result) == PGRES_COMMAND_OK || PQresultStatus(result) == PGRES_TUPLES_OK;
    if (is_done && out)
        *out = result;
    else
        PQclear(result);
    return is_done ? TROP_OK : fail_with_first_line(PQerrorMessage(link));
}

trop_status link_ask(PGconn *link, const char *sql, const char *const *values, trop_phrase *out)
{
    PGresult *result;
    TROP_TRY(link_query(link, sql, values, &result));
    snprintf(out->text, sizeof out->text, "%s", PQntuples(result) ? PQgetvalue(result, 0, 0) : "");
    PQclear(result);
    return TROP_OK;
}

void server_disconnect(server *s)
{
    PQfinish(s->link);
    s->link = NULL;
}

trop_status server_connect(server *s)
{
    server_disconnect(s);
    TROP_TRY(link_open(&s->dsn, TUNER_NAME, &s->link));
    return link_query(s->link,
                      "SELECT pg_catalog.set_config('search_path', 'pg_catalog', false), "
                      "pg_catalog.set_config('statement_timeout', '2min', false)",
                      NULL, NULL);
}

static PGPing ping(const server *s)
{
    return PQpingParams(keys, TROP_WORDS("10", s->dsn.text, NULL, NULL), true);
}

bool server_is_answering(const server *s)
{
    return ping(s) != PQPING_NO_RESPONSE;
}

bool server_has_session(server *s)
{
    return s->link && link_query(s->link, "SELECT", NULL, NULL) == TROP_OK;
}

trop_status server_reach(server *s, double patience)
{
    if (server_has_session(s))
        return TROP_OK;
    double started = trop_seconds(), answered = started;
    while (server_connect(s) != TROP_OK) {
        PGPing state = ping(s);
        if (state == PQPING_OK && server_connect(s) == TROP_OK)
            break;
        double now = trop_seconds();
        answered = state == PQPING_REJECT ? now : answered;
        if (now - answered > patience || now - started > LONGEST_RESTART)
            return TROP_FAILED;
        pause_for(0.1);
    }
    return TROP_OK;
}

bool server_can_restart(const server *s)
{
    return s->cluster || s->restart_command;
}

trop_status server_restart(server *s)
{
    server_disconnect(s);
    if (s->cluster && cluster_restart(s->cluster) != TROP_OK)
        return trop_fail(TROP_FAILED, "the server did not start: %s", trop_last_error());
    if (!s->cluster &&
        program_run(&(program){TROP_WORDS("/bin/sh", "-c", s->restart_command), s->restart_log,
                               .keeps_language = true, .most_seconds = LONGEST_RESTART}) != TROP_OK)
        return trop_fail(TROP_FAILED, "the restart command failed: %s", trop_last_error());
    if (server_reach(s, LONGEST_SILENCE) != TROP_OK)
        return trop_fail(TROP_FAILED, "the server did not start: %s", trop_last_error());
    return TROP_OK;
}

bool server_is_local(const server *s)
{
    const char *host = PQhost(s->link), *address = PQhostaddr(s->link);
    if (!*address)
        return *host == '/' || *host == '@';
    return strncmp(address, "127.", 4) == 0 || strcmp(address, "::1") == 0;
}

trop_status server_end_sessions(server *s, const char *name)
{
    for (double started = trop_seconds(); trop_seconds() - started < LONGEST_SILENCE;) {
        trop_phrase count;
        TROP_TRY(link_ask(s->link,
                          "SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity "
                          "WHERE application_name = $1 AND usename = session_user",
                          TROP_WORDS(name), &count));
        if (strcmp(count.text, "0") == 0)
            return TROP_OK;
        pause_for(0.005);
    }
    return trop_fail(TROP_FAILED, "the workload's sessions, named %s, would not end", name);
}
