/* Finds the runs whose journals have not been undone, wherever they were started. For that, each
 * has a link in the user's state folder. */
#ifndef PGTUNE_PENDING_H
#define PGTUNE_PENDING_H

#include "base/arena.h"

/* Call it once the folder has its journal. A run can do without, so a failure is only a note. */
void pending_add(const char *folder);

/* Removes the links to folders that have no journal now. */
void pending_tidy(void);

/* The absolute paths of those that are linked, in runs/, or beside `folder`, which may be NULL; and
 * then NULL. */
trop_status pending_find(trop_arena *arena, const char *folder, const char ***out);

#endif
