/* Paths, small files, and the files that are built into the program. */
#ifndef PGTUNE_FILES_H
#define PGTUNE_FILES_H

#include <limits.h>

#include "format/file.h"

typedef struct {
    char text[PATH_MAX];
} path;

path path_in(const char *folder, const char *name);
const char *last_name_of(const char *file);

/* UTF-8 text of at most 4 MiB, without its byte order mark. */
trop_status read_text(trop_arena *arena, const char *file, char **text);
trop_status write_text(const char *file, const char *text);

/* Follows no link. A path that does not exist is allowed. */
trop_status remove_tree(const char *file);

typedef struct {
    const char *name; /* From apps/pgtune/bundled. */
    const char *text;
} bundled_file;

extern const bundled_file bundled_files[]; /* Ends with a NULL name. */
const char *bundled_text(const char *name);

#endif
