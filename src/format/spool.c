#include "format/spool.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

const char *trop_temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

static trop_status fail_to_write(void)
{
    trop_fail_on_file(TROP_FAILED, "write a temporary file in", trop_temporary_folder());
    return trop_fail(TROP_FAILED, "%s; set TMPDIR to a folder with room", trop_last_error());
}

static FILE *open_nameless(void)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/tropism-XXXXXX", trop_temporary_folder());
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    unlink(path);
    FILE *file = fdopen(descriptor, "w+b");
    if (!file)
        close(descriptor);
    return file;
}

trop_status trop_spool_write(trop_spool *spool, const void *data, size_t size)
{
    if (size == 0)
        return TROP_OK;
    if (!spool->file)
        spool->file = open_nameless();
    return spool->file && fwrite(data, size, 1, spool->file) == 1 ? TROP_OK : fail_to_write();
}

trop_status trop_spool_map(trop_spool *spool)
{
    spool->mapped = (trop_bytes){"", 0};
    if (!spool->file)
        return TROP_OK;
    if (fflush(spool->file) != 0 || ferror(spool->file))
        return fail_to_write();
    TROP_TRY(trop_map_descriptor(fileno(spool->file), "a temporary file", &spool->mapped));
    fclose(spool->file);
    spool->file = NULL;
    return TROP_OK;
}

void trop_spool_free(trop_spool *spool)
{
    if (spool->file)
        fclose(spool->file);
    trop_unmap_file(spool->mapped);
    *spool = (trop_spool){0};
}
