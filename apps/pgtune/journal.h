/* What a run must undo. It is on disk before the first change, and until the last is undone. */
#ifndef PGTUNE_JOURNAL_H
#define PGTUNE_JOURNAL_H

#include "knob.h"
#include "server.h"

/* The two sides of the original of the knob that $1 names. */
#define VALUE_QUERY "SELECT setting FROM pg_settings WHERE name = $1"
#define ENTRY_QUERY \
    "SELECT setting FROM pg_file_settings WHERE lower(name) = lower($1) " \
    "AND sourcefile LIKE '%/postgresql.auto.conf' ORDER BY seqno DESC"

typedef struct {
    const char *name;
    const char *entry; /* In postgresql.auto.conf; NULL if it had none. */
    const char *value; /* In force, as pg_settings gives it. */
} original;

typedef struct {
    const char *system_id; /* Tells this server from others at the same address. */
    const char *port;      /* And this from its replicas on the same machine. */
    const char *database;
    const char *data_folder; /* NULL unless it is on this machine, and can be written. */
    const char *tag;         /* Names the workload's sessions. */
    const char *schema;      /* The run's own, or NULL. */
    original originals[MOST_KNOBS];
    int count;
} journal;

/* Notes how the server stands now. */
trop_status journal_fill(journal *j, trop_arena *arena, server *s, const knob_set *knobs,
                         bool needs_schema);

/* Each also keeps, or gives, the way to the server, but not its password. */
trop_status journal_save(const journal *j, const server *s, const char *folder);
trop_status journal_load(journal *j, server *s, trop_arena *arena, const char *folder);

/* Whether the session is with the server that was journalled. */
trop_status journal_check_server(const journal *j, server *s);

/* Refuses a server whose real settings wait in the journal of a killed run. */
trop_status journal_check_none_pending(const journal *j, trop_arena *arena, const char *folder);

#endif
