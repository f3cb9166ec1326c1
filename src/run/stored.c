#include "run/stored.h"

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
    TROP_TRY(trop_safetensors_open(file, path));
    trop_status status = check_format(file, path, format);
    if (status != TROP_OK)
        trop_safetensors_close(file);
    return status;
}
