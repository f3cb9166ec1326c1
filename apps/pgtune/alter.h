/* Every change that the tuner makes to a server, and its undoing. */
#ifndef PGTUNE_ALTER_H
#define PGTUNE_ALTER_H

#include "journal.h"

/* ALTER SYSTEM, quoted by libpq; a NULL value resets the knob. */
trop_status alter_statement(PGconn *link, const char *name, const char *value, trop_phrase *out);

/* Puts a setting in force, and checks that it is. If any knob needs a restart there always is one,
 * so that every measurement starts from the same cache. */
trop_status alter_apply(server *s, const journal *j, const knob_set *knobs, const setting *wanted);

/* Puts the original settings in force, and if need be brings the server up with them. */
trop_status alter_put_back(server *s, const journal *j);

trop_status alter_create_schema(server *s, const journal *j);

/* Undoes all that the journal lists, and then removes it from the folder. */
trop_status alter_undo_all(server *s, const journal *j, const char *folder);

#endif
