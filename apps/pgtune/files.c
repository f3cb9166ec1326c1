#include "files.h"

#include <errno.h>
#include <ftw.h>
#include <string.h>
#include <sys/stat.h>

path path_in(const char *folder, const char *name)
{
    path joined;
    if (snprintf(joined.text, sizeof joined.text, "%s/%s", folder, name) >= PATH_MAX)
        joined.text[0] = '\0'; /* It must not name another file. */
    return joined;
}

const char *last_name_of(const char *file)
{
    const char *slash = strrchr(file, '/');
    return slash ? slash + 1 : file;
}

trop_status read_text(trop_arena *arena, const char *file, char **text)
{
    trop_bytes bytes;
    TROP_TRY(trop_read_file(arena, file, 4 << 20, &bytes));
    if (strlen(bytes.data) != bytes.size)
        return trop_fail(TROP_BAD_INPUT, "%s is not UTF-8 text; save it as that", file);
    *text = (char *)bytes.data + (strncmp(bytes.data, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0);
    return TROP_OK;
}

static trop_status put_text(FILE *out, const void *text)
{
    fputs(text, out);
    return TROP_OK;
}

trop_status write_text(const char *file, const char *text)
{
    return text ? trop_write_atomically(file, put_text, text) : TROP_FAILED;
}

static int remove_entry(const char *file, const struct stat *info, int type, struct FTW *place)
{
    (void)info, (void)type, (void)place;
    return remove(file);
}

trop_status remove_tree(const char *file)
{
    if (nftw(file, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT) == 0 || errno == ENOENT)
        return TROP_OK;
    return trop_fail_on_file(TROP_FAILED, "remove", file);
}

const char *bundled_text(const char *name)
{
    const bundled_file *file = bundled_files;
    while (file->name && strcmp(file->name, name) != 0)
        file++;
    return file->text;
}
