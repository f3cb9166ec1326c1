#include "base/arena.h"

#include <stdint.h>
#include <stdlib.h>

#include "base/text.h"

/* A block per request lets the sanitizers see overruns, and leaves unused pages untouched. */
struct trop_arena_block {
    struct trop_arena_block *next;
    max_align_t data[];
};

void *trop_arena_take(trop_arena *arena, size_t count, size_t size)
{
    struct trop_arena_block *block = NULL;
    if (size == 0 || count <= (PTRDIFF_MAX - sizeof *block) / size)
        block = calloc(1, sizeof *block + count * size);
    if (!block) {
        arena->status = trop_fail(TROP_FAILED, "out of memory: could not get %.1f MiB more",
                                  (double)count * (double)size / (1 << 20));
        return NULL;
    }
    block->next = arena->blocks;
    arena->blocks = block;
    return block->data;
}

char *trop_arena_print(trop_arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    size_t bytes = (size_t)trop_format_list(NULL, 0, format, args) + 1;
    va_end(args);
    char *text = TROP_NEW(arena, char, bytes);
    if (!text)
        return NULL;
    va_start(args, format);
    trop_format_list(text, bytes, format, args);
    va_end(args);
    return text;
}

void trop_arena_free(trop_arena *arena)
{
    struct trop_arena_block *block = arena->blocks;
    *arena = (trop_arena){0};
    while (block) {
        struct trop_arena_block *next = block->next;
        free(block);
        block = next;
    }
}
