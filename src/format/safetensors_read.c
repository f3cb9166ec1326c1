#include "format/safetensors_layout.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/shortage.h"

#define damaged(...) trop_fail(TROP_BAD_INPUT, "it is damaged: " __VA_ARGS__)

static trop_status read_dtype(const char *name, trop_array *array)
{
    for (int dtype = 0; dtype < TROP_DTYPE_COUNT; dtype++) {
        array->dtype = (trop_dtype)dtype;
        if (strcmp(name, trop_safetensors_dtypes[dtype]) == 0)
            return TROP_OK;
    }
    return trop_fail(TROP_BAD_INPUT,
                     "\"%s\" has the type %s; convert it to F32, F64, U8, I32, I64 or U64",
                     array->name, name);
}

static trop_status read_shape(const json_t *shape, trop_array *array)
{
    if (json_array_size(shape) > TROP_MOST_ARRAY_AXES)
        return trop_fail(TROP_BAD_INPUT, "\"%s\" has %zu axes; the limit is %d", array->name,
                         json_array_size(shape), TROP_MOST_ARRAY_AXES);
    array->rank = (int)json_array_size(shape);
    int64_t bytes = (int64_t)trop_dtype_bytes(array->dtype);
    for (int axis = 0; axis < array->rank; axis++) {
        const json_t *length = json_array_get(shape, (size_t)axis);
        array->shape[axis] = json_is_integer(length) ? json_integer_value(length) : -1;
        if (array->shape[axis] < 0 || __builtin_mul_overflow(bytes, array->shape[axis], &bytes))
            return damaged("\"%s\" has an impossible shape", array->name);
    }
    return TROP_OK;
}

static trop_status read_array(json_t *entry, trop_bytes data, trop_array *array)
{
    const char *dtype;
    json_t *shape;
    json_int_t start, end;
    if (json_unpack(entry, "{ss so s[II!]}", "dtype", &dtype, "shape", &shape, "data_offsets",
                    &start, &end) != 0 ||
        !json_is_array(shape))
        return damaged("\"%s\" lacks a valid dtype, shape or data_offsets", array->name);
    TROP_TRY(read_dtype(dtype, array));
    TROP_TRY(read_shape(shape, array));
    if (start < 0 || end < start || (size_t)(end - start) != trop_array_bytes(array))
        return damaged("the offsets of \"%s\" do not fit its shape", array->name);
    if ((size_t)end > data.size)
        return trop_fail(TROP_BAD_INPUT,
                         "it is truncated: \"%s\" ends at byte %lld of the data, but there are %zu",
                         array->name, end, data.size);
    array->data = data.data + start;
    return TROP_OK;
}

/* An empty array goes before one that starts at the same place. */
static int compare_places(const void *first, const void *second)
{
    const trop_array *a = first, *b = second;
    if (a->data != b->data)
        return a->data < b->data ? -1 : 1;
    return (trop_array_bytes(a) > 0) - (trop_array_bytes(b) > 0);
}

static trop_status check_coverage(trop_array *arrays, int count, trop_bytes data)
{
    qsort(arrays, (size_t)count, sizeof *arrays, compare_places);
    size_t covered = 0;
    for (int i = 0; i < count; i++) {
        if (arrays[i].data != data.data + covered)
            return damaged("there is a gap or an overlap before \"%s\"", arrays[i].name);
        covered += trop_array_bytes(&arrays[i]);
    }
    if (covered != data.size)
        return damaged("%zu stray bytes follow the last array", data.size - covered);
    return TROP_OK;
}

static trop_status read_arrays(trop_safetensors_file *file, json_t *root, trop_bytes data)
{
    trop_array *arrays = TROP_NEW(&file->arena, trop_array, json_object_size(root));
    TROP_TRY(file->arena.status);
    int count = 0;
    for (void *at = json_object_iter(root); at; at = json_object_iter_next(root, at)) {
        if (strcmp(json_object_iter_key(at), TROP_METADATA_KEY) == 0)
            continue;
        arrays[count].name = trop_arena_print(&file->arena, "%s", json_object_iter_key(at));
        TROP_TRY(file->arena.status);
        TROP_TRY(read_array(json_object_iter_value(at), data, &arrays[count++]));
    }
    file->contents.arrays = arrays;
    file->contents.array_count = count;
    return check_coverage(arrays, count, data);
}

static trop_status read_metadata(trop_safetensors_file *file, json_t *object)
{
    if (object && !json_is_object(object) && !json_is_null(object))
        return damaged("its metadata is not a JSON object");
    if (json_object_size(object) > TROP_MOST_METADATA)
        return damaged("its metadata has %zu keys; the limit is %d", json_object_size(object),
                       TROP_MOST_METADATA);
    trop_metadata *list = TROP_NEW(&file->arena, trop_metadata, json_object_size(object));
    TROP_TRY(file->arena.status);
    file->contents.metadata = list;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *key = json_object_iter_key(at);
        const char *value = json_string_value(json_object_iter_value(at));
        if (!value)
            return damaged("the metadata \"%s\" is not text", key);
        if (strcmp(key, TROP_CHECKSUM_KEY) != 0)
            list[file->contents.metadata_count++] =
                (trop_metadata){trop_arena_print(&file->arena, "%s", key),
                                trop_arena_print(&file->arena, "%s", value)};
    }
    return file->arena.status;
}

static trop_status read_contents(trop_safetensors_file *file, json_t *root, trop_bytes data)
{
    json_t *metadata = json_object_get(root, TROP_METADATA_KEY);
    TROP_TRY(read_metadata(file, metadata));
    TROP_TRY(read_arrays(file, root, data));

    const char *stated = json_string_value(json_object_get(metadata, TROP_CHECKSUM_KEY));
    file->has_checksum = stated != NULL;
    file->stated_checksum = stated ? trop_arena_print(&file->arena, "%s", stated) : NULL;
    return file->arena.status;
}

static trop_status compare_checksums(trop_safetensors_file *file)
{
    const char *stated = file->stated_checksum;
    if (!stated)
        return TROP_OK;
    trop_safetensors sorted;
    TROP_TRY(trop_safetensors_sort(&file->arena, &file->contents, &sorted));
    sorted.is_mapped = true;
    trop_checksum actual = trop_safetensors_checksum(&sorted);
    if (strcmp(stated, actual.text) != 0)
        return damaged("its checksum is %s, but was %.8s when it was written", actual.text, stated);
    return TROP_OK;
}

static trop_status check_brackets(trop_bytes header)
{
    size_t count = 0;
    for (size_t i = 0; i < header.size; i++)
        count += header.data[i] == '[' || header.data[i] == '{';
    if (count > TROP_MOST_HEADER_BRACKETS)
        return damaged("its header opens %zu brackets; the limit is %d", count,
                       TROP_MOST_HEADER_BRACKETS);
    return TROP_OK;
}

static trop_status read_mapped(trop_safetensors_file *file)
{
    uint64_t header_size;
    if (file->mapped.size <= sizeof header_size)
        return trop_fail(TROP_BAD_INPUT, "it is truncated: it has only %zu bytes",
                         file->mapped.size);
    memcpy(&header_size, file->mapped.data, sizeof header_size);
    trop_bytes rest = {file->mapped.data + sizeof header_size,
                       file->mapped.size - sizeof header_size};
    if (rest.data[0] != '{')
        return trop_fail(TROP_BAD_INPUT, "it is not a safetensors file, or its start is damaged");
    if (header_size > TROP_MOST_HEADER_BYTES)
        return damaged("its header claims %llu bytes; the limit is %d",
                       (unsigned long long)header_size, TROP_MOST_HEADER_BYTES);
    if (header_size > rest.size)
        return trop_fail(TROP_BAD_INPUT, "it is truncated: it ends within its header");
    TROP_TRY(check_brackets((trop_bytes){rest.data, header_size}));
    file->contents.file_bytes = file->mapped.size;

    json_error_t error;
    json_t *root = json_loadb(rest.data, header_size, JSON_REJECT_DUPLICATES, &error);
    if (!root)
        return damaged("its header is not valid JSON (%s)", error.text);
    trop_bytes data = {rest.data + header_size, rest.size - header_size};
    trop_status status = read_contents(file, root, data);
    json_decref(root);
    return status;
}

static trop_status close_on_failure(trop_status status, trop_safetensors_file *file,
                                    const char *path)
{
    if (status == TROP_OK)
        return TROP_OK;
    trop_safetensors_close(file);
    return trop_fail(status, "could not read %s: %s", path, trop_last_error());
}

trop_status trop_safetensors_peek(trop_safetensors_file *file, const char *path)
{
    *file = (trop_safetensors_file){0};
    TROP_TRY(trop_map_file(path, &file->mapped));
    errno = 0;
    return close_on_failure(trop_blame_memory(read_mapped(file)), file, path);
}

trop_status trop_safetensors_verify(trop_safetensors_file *file, const char *path)
{
    return close_on_failure(compare_checksums(file), file, path);
}

trop_status trop_safetensors_open(trop_safetensors_file *file, const char *path)
{
    TROP_TRY(trop_safetensors_peek(file, path));
    return trop_safetensors_verify(file, path);
}

void trop_safetensors_close(trop_safetensors_file *file)
{
    trop_unmap_file(file->mapped);
    trop_arena_free(&file->arena);
    *file = (trop_safetensors_file){0};
}
