/* Where a server is, with the password kept apart from all that is shown, stored or passed on. */
#ifndef PGTUNE_DSN_H
#define PGTUNE_DSN_H

#include <stdbool.h>

#include "base/arena.h"

typedef struct {
    const char *text;     /* key='value' pairs, of which a later one wins. */
    const char *password; /* May be NULL. */
} dsn;

/* Takes pairs, a URI or a database's name. No message quotes any of it. */
trop_status dsn_parse(trop_arena *arena, const char *text, dsn *out);

trop_status dsn_set(trop_arena *arena, dsn *d, const char *key, const char *value);

#endif
