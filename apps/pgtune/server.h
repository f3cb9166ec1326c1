/* The tuner's own session with a server that may be restarting, or down. */
#ifndef PGTUNE_SERVER_H
#define PGTUNE_SERVER_H

#include <libpq-fe.h>

#include "base/option.h"
#include "dsn.h"

#define TUNER_NAME "tropism-pgtune" /* As pg_stat_activity shows it. */

typedef struct {
    dsn dsn;
    const char *cluster;         /* The folder of a throwaway server, else NULL. */
    const char *restart_command; /* May be NULL. */
    const char *restart_log;
    PGconn *link;
} server;

/* After a failure *link is NULL. `name` is its application_name, or NULL for the DSN's. */
trop_status link_open(const dsn *d, const char *name, PGconn **link);

/* One statement, with the NULL-terminated values of $1, $2... `values` and `out` may be NULL. */
trop_status link_query(PGconn *link, const char *sql, const char *const *values, PGresult **out);

/* The same for one cell, which is "" if there is no row. */
trop_status link_ask(PGconn *link, const char *sql, const char *const *values, trop_phrase *out);

/* Starts a new session, and tries only once. */
trop_status server_connect(server *s);
void server_disconnect(server *s);
bool server_has_session(server *s);

/* Makes sure of a session. Waits while the server starts or recovers, and for up to `patience`
 * seconds while nothing answers. */
trop_status server_reach(server *s, double patience);

/* Whether it is up, even if it refuses this role. */
bool server_is_answering(const server *s);

bool server_can_restart(const server *s);
trop_status server_restart(server *s);

bool server_is_local(const server *s);

/* Ends the sessions that have this application_name, and waits until they are gone. Those that are
 * ending anyway hand in their statistics first. */
trop_status server_end_sessions(server *s, const char *name);

#endif
