#include "format/versioned.h"

#include <string.h>

static trop_status check_format(const trop_safetensors_file *file, const char *path,
                                trop_format format)
{
    const char *name = trop_safetensors_metadata(&file->contents, "format");
    const char *version = trop_safetensors_metadata(&file->contents, "version");
    if (!name || strcmp(name, format.name) != 0)
        return trop_fail(TROP_BAD_INPUT, "%s is not a %s, but %s%s", path, format.name,
                         name ? "a " : "another program's file", name ? name : "");
    if (!version || strcmp(version, format.version) != 0)
        return trop_fail(
            TROP_BAD_INPUT,
            "%s has format version %s, but this tropism (%s) reads version %s; upgrade it", path,
            version ? version : "none", TROP_VERSION, format.version);
    if (!file->has_checksum)
        return trop_fail(TROP_BAD_INPUT, "%s is damaged: its checksum is missing", path);
    return TROP_OK;
}

trop_status trop_stored_open(trop_safetensors_file *file, const char *path, trop_format format)
{
    /* The version comes first, as a later one may have another kind of checksum. */
    TROP_TRY(trop_safetensors_peek(file, path));
    trop_status status = check_format(file, path, format);
    if (status == TROP_OK)
        return trop_safetensors_verify(file, path);
    trop_safetensors_close(file);
    return status;
}

const char *const *trop_stored_env_args(trop_arena *arena, const trop_safetensors *contents)
{
    const char **args = TROP_NEW(arena, const char *, contents->metadata_count + 1);
    for (int i = 0; args && (i == 0 || args[i - 1]); i++) {
        char key[32];
        snprintf(key, sizeof key, "env_arg.%d", i);
        args[i] = trop_safetensors_metadata(contents, key);
    }
    return args;
}
