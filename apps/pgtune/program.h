/* Runs other programs: PostgreSQL's own, and the user's restart command. */
#ifndef PGTUNE_PROGRAM_H
#define PGTUNE_PROGRAM_H

#include <sys/types.h>

#include "files.h"

typedef struct {
    uid_t user;
    gid_t group;
} account;

typedef struct {
    const char *const *words; /* Ends with NULL. */
    const char *output;       /* All that it prints is added to this file. */
    const char *password;     /* If not NULL, it gets this as PGPASSWORD. */
    const account *account;   /* If not NULL, it runs as that. */
    bool keeps_language;      /* Else its messages are in English, so that they can be read. */
    bool is_expendable;       /* It is killed when the run is stopped or killed. */
    double alarm_seconds;     /* Unless 0, it is sent SIGALRM from then on. */
    double most_seconds;      /* Unless 0, it is killed then. */
} program;

/* Waits for it. If it fails, the error is the line of its output that says why. */
trop_status program_run(const program *p);

/* Finds one of PostgreSQL's programs, which Debian and Red Hat keep off the PATH. */
trop_status program_find(const char *name, path *found);

#endif
