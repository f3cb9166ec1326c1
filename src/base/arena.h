/* Host memory that an object takes piece by piece and gives back at once. */
#ifndef TROP_BASE_ARENA_H
#define TROP_BASE_ARENA_H

#include <stddef.h>

#include "base/status.h"

/* Zero-initialise it. Once a request has failed `status` stays TROP_FAILED, so that a constructor
 * may make several and check once, before it uses any. */
typedef struct {
    struct trop_arena_block *blocks;
    trop_status status;
} trop_arena;

/* Zeroed memory, or NULL with the error set. */
void *trop_arena_take(trop_arena *arena, size_t count, size_t size);
#define TROP_NEW(arena, type, count) ((type *)trop_arena_take(arena, (size_t)(count), sizeof(type)))

/* Formatted text, or NULL with the error set. */
char *trop_arena_print(trop_arena *arena, const char *format, ...) TROP_PRINTF(2, 3);

/* Frees everything taken. The arena may itself live in that memory. */
void trop_arena_free(trop_arena *arena);

#endif
