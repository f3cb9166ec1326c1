#include "format/safetensors_layout.h"

#include <stdlib.h>
#include <string.h>

#include "base/maths.h"
#include "format/crc32c.h"

const char *const trop_safetensors_dtypes[TROP_DTYPE_COUNT] = {
    [TROP_F32] = "F32", [TROP_F64] = "F64", [TROP_U8] = "U8",
    [TROP_I32] = "I32", [TROP_I64] = "I64", [TROP_U64] = "U64"};

size_t trop_array_bytes(const trop_array *array)
{
    size_t bytes = trop_dtype_bytes(array->dtype);
    for (int axis = 0; axis < array->rank; axis++)
        bytes *= (size_t)array->shape[axis];
    return bytes;
}

const trop_array *trop_safetensors_find(const trop_safetensors *contents, const char *name)
{
    for (int i = 0; i < contents->array_count; i++)
        if (strcmp(contents->arrays[i].name, name) == 0)
            return &contents->arrays[i];
    return NULL;
}

const char *trop_safetensors_metadata(const trop_safetensors *contents, const char *key)
{
    for (int i = 0; i < contents->metadata_count; i++)
        if (strcmp(contents->metadata[i].key, key) == 0)
            return contents->metadata[i].value;
    return NULL;
}

static int compare_arrays(const void *first, const void *second)
{
    const trop_array *a = first, *b = second;
    int narrower = (int)trop_dtype_bytes(b->dtype) - (int)trop_dtype_bytes(a->dtype);
    return narrower ? narrower : strcmp(a->name, b->name);
}

static int compare_metadata(const void *first, const void *second)
{
    const trop_metadata *a = first, *b = second;
    return strcmp(a->key, b->key);
}

static void *sorted_copy(trop_arena *arena, const void *items, size_t count, size_t size,
                         int (*compare)(const void *, const void *))
{
    void *copy = trop_arena_take(arena, count, size);
    if (copy && count > 0)
        qsort(memcpy(copy, items, count * size), count, size, compare);
    return copy;
}

trop_status trop_safetensors_sort(trop_arena *arena, const trop_safetensors *contents,
                                  trop_safetensors *sorted)
{
    *sorted = *contents;
    sorted->arrays = sorted_copy(arena, contents->arrays, (size_t)contents->array_count,
                                 sizeof(trop_array), compare_arrays);
    sorted->metadata = sorted_copy(arena, contents->metadata, (size_t)contents->metadata_count,
                                   sizeof(trop_metadata), compare_metadata);
    return arena->status;
}

static uint32_t add_text(uint32_t crc, const char *text)
{
    return trop_crc32c(crc, text, strlen(text) + 1);
}

trop_bytes trop_array_piece(const trop_array *array, size_t start)
{
    const size_t size = trop_array_bytes(array), most = 2 << 20;
    return start < size
               ? (trop_bytes){(const char *)array->data + start, TROP_MIN(most, size - start)}
               : (trop_bytes){0};
}

uint32_t trop_array_crc(uint32_t crc, const trop_array *array, bool is_mapped)
{
    trop_bytes piece;
    for (size_t done = 0; (piece = trop_array_piece(array, done)).size; done += piece.size) {
        crc = trop_crc32c(crc, piece.data, piece.size);
        if (is_mapped && piece.size < trop_array_bytes(array))
            trop_release_pages(piece);
    }
    return crc;
}

trop_checksum trop_safetensors_checksum(const trop_safetensors *sorted)
{
    uint32_t crc = 0;
    for (int i = 0; i < sorted->metadata_count; i++)
        crc = add_text(add_text(crc, sorted->metadata[i].key), sorted->metadata[i].value);
    for (int i = 0; i < sorted->array_count; i++) {
        const trop_array *array = &sorted->arrays[i];
        uint8_t rank = (uint8_t)array->rank;
        crc = add_text(add_text(crc, array->name), trop_safetensors_dtypes[array->dtype]);
        crc = trop_crc32c(crc, &rank, sizeof rank);
        crc = trop_crc32c(crc, array->shape, rank * sizeof array->shape[0]);
        crc = trop_array_crc(crc, array, sorted->is_mapped);
    }
    trop_checksum checksum;
    snprintf(checksum.text, sizeof checksum.text, "%08x", crc);
    return checksum;
}
