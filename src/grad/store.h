/* A store owns an object's memory, on the host and on one device, and names all of it that must
 * outlive the process. Saving, resuming and handing weights to an actor need nothing else. */
#ifndef TROP_GRAD_STORE_H
#define TROP_GRAD_STORE_H

#include "backend/device.h"
#include "base/arena.h"
#include "format/safetensors.h"

typedef struct trop_entry {
    trop_array array;
    bool is_on_device;
    struct trop_entry *next;
} trop_entry;

/* Zero-initialise it and set the device, which it does not own. As with an arena, a constructor
 * may make many requests and then check arena.status once. */
typedef struct {
    trop_arena arena;
    trop_device *device;
    size_t file_bytes; /* Unless 0, of the file that is to fill it; it bounds the weights. */
    struct trop_device_block *blocks;
    trop_entry *first, *last;
} trop_store;

/* Zeroed memory of the device, or NULL with the error set. */
void *trop_store_allocate(trop_store *store, size_t bytes);
void trop_store_free(trop_store *store); /* The store may itself live in its arena. */

/* Names an array, whose name must last as long as the store. */
void trop_store_add(trop_store *store, trop_array array, bool is_on_device);

/* Also names all that another store has named so far, as "PREFIX.NAME". That must outlast it. */
void trop_store_adopt(trop_store *store, const char *prefix, const trop_store *other);

/* Names `count` numbers in the host's memory. */
#define TROP_KEEP(store, name, pointer, count) \
    trop_store_add(store, (trop_array){name, TROP_DTYPE_OF(*(pointer)), 1, {count}, pointer}, false)
#define TROP_DTYPE_OF(x) \
    _Generic((x), float \
             : TROP_F32, double \
             : TROP_F64, uint8_t \
             : TROP_U8, int32_t \
             : TROP_I32, int64_t \
             : TROP_I64, uint64_t \
             : TROP_U64)

/* Starts the random stream that has this name in the run with this seed, and names it. */
void trop_store_random(trop_store *store, const char *name, uint64_t seed, trop_random *stream);

/* Writes the entries of several stores, a list that ends with NULL, as one safetensors file. */
trop_status trop_store_save(trop_store *const *stores, const char *path,
                            const trop_metadata *metadata, int metadata_count);

/* Fills every entry from the array of its name, or none if any is missing or has another shape.
 * Signed whole numbers are counts: one that is negative, or might soon overflow, is refused. */
trop_status trop_store_load(trop_store *store, const trop_safetensors *contents);

/* Between two stores that were built alike, at least one of which is on a CPU. */
trop_status trop_store_copy(trop_store *to, const trop_store *from);

#endif
