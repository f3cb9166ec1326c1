/* What Jansson's own calls leave unsaid when memory runs out. */
#ifndef TROP_FORMAT_JSON_H
#define TROP_FORMAT_JSON_H

#include <jansson.h>
#include <stdbool.h>

#include "base/arena.h"

/* *out is NULL, and that is no failure, if the text is not UTF-8. */
trop_status trop_json_string(const char *text, json_t **out);

trop_status trop_check_is_utf8(const char *text, bool *is_utf8);

/* json_dumps, but that may leave out a key and succeed. NULL is a failure, with its message. */
char *trop_json_text(trop_arena *arena, const json_t *root, size_t flags);

#endif
