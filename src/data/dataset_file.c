/* A dataset's file: its columns as safetensors. See docs/formats.md. */
#include "data/dataset_parts.h"
#include "format/versioned.h"

static const trop_format format = {"tropism dataset", "1"};

static trop_status save(const trop_dataset *dataset, const char *path, trop_arena *arena)
{
    const trop_dataset_plan *plan = &dataset->info.plan;
    const trop_metadata fixed[] = {
        {"format", format.name},
        {"version", format.version},
        {"spaces", trop_spaces_to_text(&dataset->spaces, arena)},
        {"spaces_are", dataset->has_guessed_spaces ? "guessed" : "stated"},
        {"rewards_are", dataset->info.has_rewards ? "logged" : "absent"},
        {"env", plan->env_id}};
    int count = TROP_COUNT(fixed), args = 0;
    while (plan->env_args[args])
        args++;
    trop_metadata *metadata = TROP_NEW(arena, trop_metadata, count + args);
    if (!metadata || !fixed[2].value)
        return TROP_FAILED;
    memcpy(metadata, fixed, sizeof fixed);
    for (int i = 0; i < args; i++)
        metadata[count++] =
            (trop_metadata){trop_arena_print(arena, "env_arg.%d", i), plan->env_args[i]};
    TROP_TRY(arena->status);
    return trop_safetensors_write(path, &(trop_safetensors){dataset->columns, TROP_DATASET_COLUMNS,
                                                            metadata, count, .is_mapped = true});
}

trop_status trop_dataset_save(const trop_dataset *dataset, const char *path)
{
    TROP_TRY(trop_dataset_check_ready(dataset));
    if (!path)
        return trop_fail(TROP_BAD_INPUT, "trop_dataset_save needs a path");
    trop_arena arena = {0};
    trop_status status = save(dataset, path, &arena);
    trop_arena_free(&arena);
    trop_dataset_release(dataset);
    return status;
}

static bool says(const trop_safetensors *contents, const char *key, const char *value)
{
    const char *found = trop_safetensors_metadata(contents, key);
    return found && strcmp(found, value) == 0;
}

static trop_status read_label(trop_safetensors_file *file, trop_dataset **out)
{
    const trop_safetensors *contents = &file->contents;
    const char *text = trop_safetensors_metadata(contents, "spaces");
    trop_spaces spaces;
    TROP_TRY(trop_spaces_from_text(&spaces, &file->arena, text ? text : "", contents->file_bytes));
    const char *const *args = trop_stored_env_args(&file->arena, contents);
    TROP_TRY(file->arena.status);
    TROP_TRY(trop_dataset_new(&spaces, trop_safetensors_metadata(contents, "env"), args, out));
    (*out)->has_guessed_spaces = says(contents, "spaces_are", "guessed");
    (*out)->info.has_rewards = !says(contents, "rewards_are", "absent");
    return TROP_OK;
}

static trop_status find_columns(trop_dataset *dataset)
{
    for (int c = 0; c < TROP_DATASET_COLUMNS; c++) {
        trop_array *column = &dataset->columns[c];
        const trop_array *found = trop_safetensors_find(&dataset->file.contents, column->name);
        if (found && c == 0)
            dataset->rows = found->shape[0];
        if (!found || found->dtype != column->dtype || found->rank != 2 ||
            found->shape[0] != dataset->rows || found->shape[1] != column->shape[1] ||
            (uintptr_t)found->data % trop_dtype_bytes(found->dtype) != 0)
            return trop_fail(TROP_BAD_INPUT, "its \"%s\" is missing, or does not fit its spaces",
                             column->name);
        *column = *found;
    }
    return trop_dataset_index(dataset);
}

trop_status trop_dataset_load(const char *path, trop_dataset **out)
{
    trop_safetensors_file file;
    *out = NULL;
    TROP_TRY(trop_stored_open(&file, path, format));
    trop_status status = read_label(&file, out);
    if (status == TROP_OK) {
        (*out)->file = file;
        status = trop_dataset_keep_if(find_columns(*out), out);
    } else {
        trop_safetensors_close(&file);
    }
    return status == TROP_OK ? status : trop_fail(status, "%s: %s", path, trop_last_error());
}
