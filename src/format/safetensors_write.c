#include "format/safetensors_layout.h"

#include <string.h>

#include "format/json.h"

typedef struct {
    trop_safetensors sorted;
    trop_bytes header;
} file_parts;

/* Takes over value, which is NULL if making it failed. */
static trop_status add_member(json_t *object, const char *key, json_t *value)
{
    if (json_object_get(object, key)) {
        json_decref(value);
        return trop_fail(TROP_BAD_INPUT, "the name \"%s\" is already taken", key);
    }
    if (json_object_set_new(object, key, value) != 0)
        return trop_fail(TROP_FAILED, "\"%s\" holds text that is not UTF-8, or memory ran out",
                         key);
    return TROP_OK;
}

static json_t *describe_array(const trop_array *array, size_t start)
{
    json_t *shape = json_array();
    for (int axis = 0; axis < array->rank; axis++) {
        if (json_array_append_new(shape, json_integer(array->shape[axis])) != 0) {
            json_decref(shape);
            return NULL;
        }
    }
    size_t end = start + trop_array_bytes(array);
    return json_pack("{ss so s[II]}", "dtype", trop_safetensors_dtypes[array->dtype], "shape",
                     shape, "data_offsets", (json_int_t)start, (json_int_t)end);
}

static trop_status describe(json_t *root, const trop_safetensors *sorted)
{
    json_t *metadata = json_object();
    TROP_TRY(add_member(root, TROP_METADATA_KEY, metadata));
    trop_checksum checksum = trop_safetensors_checksum(sorted);
    TROP_TRY(add_member(metadata, TROP_CHECKSUM_KEY, json_string(checksum.text)));
    for (int i = 0; i < sorted->metadata_count; i++) {
        const trop_metadata *entry = &sorted->metadata[i];
        TROP_TRY(add_member(metadata, entry->key, json_string(entry->value)));
    }
    size_t start = 0;
    for (int i = 0; i < sorted->array_count; i++) {
        const trop_array *array = &sorted->arrays[i];
        TROP_TRY(add_member(root, array->name, describe_array(array, start)));
        start += trop_array_bytes(array);
    }
    return TROP_OK;
}

static trop_status make_header(trop_arena *arena, json_t *root, file_parts *parts)
{
    TROP_TRY(describe(root, &parts->sorted));
    const char *text = trop_json_text(arena, root, JSON_COMPACT);
    if (!text)
        return TROP_FAILED;
    size_t size = strlen(text);
    if (size > TROP_MOST_HEADER_BYTES)
        return trop_fail(TROP_BAD_INPUT, "its names and metadata take %zu bytes; the limit is %d",
                         size, TROP_MOST_HEADER_BYTES);
    parts->header = (trop_bytes){text, size};
    return TROP_OK;
}

static trop_status write_parts(FILE *out, const void *context)
{
    const file_parts *parts = context;
    uint64_t padded = (parts->header.size + 7) / 8 * 8;
    fwrite(&padded, sizeof padded, 1, out);
    fwrite(parts->header.data, 1, parts->header.size, out);
    fprintf(out, "%*s", (int)(padded - parts->header.size), "");
    for (int i = 0; i < parts->sorted.array_count; i++) {
        const trop_array *array = &parts->sorted.arrays[i];
        trop_bytes piece;
        for (size_t done = 0; (piece = trop_array_piece(array, done)).size; done += piece.size) {
            fwrite(piece.data, 1, piece.size, out);
            if (parts->sorted.is_mapped)
                trop_release_pages(piece);
        }
    }
    return TROP_OK;
}

trop_status trop_safetensors_write(const char *path, const trop_safetensors *contents)
{
    trop_arena arena = {0};
    json_t *root = json_object();
    file_parts parts;
    trop_status status = trop_safetensors_sort(&arena, contents, &parts.sorted);
    if (status == TROP_OK)
        status = make_header(&arena, root, &parts);
    if (status == TROP_OK)
        status = trop_write_atomically(path, write_parts, &parts);
    else
        trop_format_error("could not write %s: %s", path, trop_last_error());
    json_decref(root);
    trop_arena_free(&arena);
    return status;
}
