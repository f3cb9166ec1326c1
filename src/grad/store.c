#include "grad/store.h"

#include "base/text.h"

struct trop_device_block {
    void *memory;
    struct trop_device_block *next;
};

void *trop_store_allocate(trop_store *store, size_t bytes)
{
    struct trop_device_block *block = TROP_NEW(&store->arena, struct trop_device_block, 1);
    if (!block || !(block->memory = trop_device_allocate(store->device, bytes))) {
        store->arena.status = TROP_FAILED;
        return NULL;
    }
    block->next = store->blocks;
    store->blocks = block;
    return block->memory;
}

void trop_store_free(trop_store *store)
{
    for (struct trop_device_block *block = store->blocks; block; block = block->next)
        store->device->release(store->device, block->memory);
    trop_arena arena = store->arena;
    *store = (trop_store){0};
    trop_arena_free(&arena);
}

void trop_store_add(trop_store *store, trop_array array, bool is_on_device)
{
    trop_entry *entry = TROP_NEW(&store->arena, trop_entry, 1);
    if (!entry)
        return;
    *entry = (trop_entry){array, is_on_device, NULL};
    *(store->last ? &store->last->next : &store->first) = entry;
    store->last = entry;
}

void trop_store_adopt(trop_store *store, const char *prefix, const trop_store *other)
{
    for (const trop_entry *entry = other->first; entry; entry = entry->next) {
        trop_array array = entry->array;
        array.name = trop_arena_print(&store->arena, "%s.%s", prefix, array.name);
        trop_store_add(store, array, entry->is_on_device);
    }
}

void trop_store_random(trop_store *store, const char *name, uint64_t seed, trop_random *stream)
{
    *stream = trop_random_stream(seed, name);
    trop_store_add(store, (trop_array){name, TROP_U64, 1, {2}, stream}, false);
}

static trop_status list_on_host(trop_arena *arena, trop_store *const *stores,
                                trop_safetensors *list)
{
    for (int s = 0; stores[s]; s++)
        for (const trop_entry *entry = stores[s]->first; entry; entry = entry->next)
            list->array_count++;
    trop_array *array = TROP_NEW(arena, trop_array, list->array_count);
    TROP_TRY(arena->status);
    list->arrays = array;
    for (int s = 0; stores[s]; s++) {
        for (const trop_entry *entry = stores[s]->first; entry; entry = entry->next, array++) {
            *array = entry->array;
            if (!entry->is_on_device)
                continue;
            void *copy = trop_arena_take(arena, trop_array_bytes(array), 1);
            TROP_TRY(arena->status);
            TROP_TRY(trop_download(stores[s]->device, copy, array->data, trop_array_bytes(array)));
            array->data = copy;
        }
    }
    return TROP_OK;
}

trop_status trop_store_save(trop_store *const *stores, const char *path,
                            const trop_metadata *metadata, int metadata_count)
{
    trop_arena arena = {0};
    trop_safetensors contents = {.metadata = metadata, .metadata_count = metadata_count};
    trop_status status = list_on_host(&arena, stores, &contents);
    if (status == TROP_OK)
        status = trop_safetensors_write(path, &contents);
    trop_arena_free(&arena);
    return status;
}

static trop_status check_counts(const trop_array *array)
{
    size_t width = trop_dtype_bytes(array->dtype);
    uint64_t most = array->dtype == TROP_I32 ? 2000000000 : (uint64_t)1 << 52;
    for (size_t at = 0; at < trop_array_bytes(array); at += width) {
        uint64_t count = 0;
        memcpy(&count, (const char *)array->data + at, width);
        if (count > most)
            return trop_fail(TROP_BAD_INPUT, "its \"%s\" holds an impossible count", array->name);
    }
    return TROP_OK;
}

static trop_status check_array(const trop_array *wanted, const trop_array *found)
{
    if (!found)
        return trop_fail(TROP_BAD_INPUT, "it has no array \"%s\"", wanted->name);
    char shapes[2][200] = {"", ""};
    for (int i = 0; i < 2; i++) {
        const trop_array *array = i ? found : wanted;
        for (int axis = 0; axis < array->rank; axis++)
            trop_append(shapes[i], sizeof shapes[i], "%s%lld", axis ? " x " : "",
                        (long long)array->shape[axis]);
    }
    if (strcmp(shapes[0], shapes[1]) != 0)
        return trop_fail(TROP_BAD_INPUT, "its \"%s\" is %s, not %s", wanted->name, shapes[1],
                         shapes[0]);
    if (wanted->dtype != found->dtype)
        return trop_fail(TROP_BAD_INPUT, "its \"%s\" holds another type of number", wanted->name);
    return found->dtype == TROP_I32 || found->dtype == TROP_I64 ? check_counts(found) : TROP_OK;
}

static void fill_entry(trop_store *store, const trop_entry *entry, const void *data)
{
    size_t bytes = trop_array_bytes(&entry->array);
    if (entry->is_on_device)
        store->device->upload(store->device, (void *)entry->array.data, data, bytes);
    else
        memcpy((void *)entry->array.data, data, bytes);
}

trop_status trop_store_load(trop_store *store, const trop_safetensors *contents)
{
    for (const trop_entry *entry = store->first; entry; entry = entry->next)
        TROP_TRY(check_array(&entry->array, trop_safetensors_find(contents, entry->array.name)));
    for (const trop_entry *entry = store->first; entry; entry = entry->next)
        fill_entry(store, entry, trop_safetensors_find(contents, entry->array.name)->data);
    return TROP_OK;
}

trop_status trop_store_copy(trop_store *to, const trop_store *from)
{
    const trop_entry *source = from->first;
    for (const trop_entry *entry = to->first; entry; entry = entry->next, source = source->next) {
        if (source->is_on_device && !from->device->is_host)
            TROP_TRY(trop_download(from->device, (void *)entry->array.data, source->array.data,
                                   trop_array_bytes(&entry->array)));
        else
            fill_entry(to, entry, source->array.data);
    }
    return TROP_OK;
}
