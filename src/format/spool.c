#include "format/spool.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

static trop_status fail_to_write(void)
{
    trop_fail_on_file(TROP_FAILED, "write a temporary file in", temporary_folder());
    return trop_fail(TROP_FAILED, "%s; set TMPDIR to a folder with room", trop_last_error());
}

trop_status trop_make_temporary(trop_temporary_name *name, int *descriptor)
{
    snprintf(name->text, sizeof name->text, "%s/tropism-XXXXXX", temporary_folder());
    *descriptor = mkostemp(name->text, O_CLOEXEC);
    return *descriptor < 0 ? fail_to_write() : TROP_OK;
}

static trop_status open_nameless(trop_spool *spool)
{
    trop_temporary_name name;
    int descriptor;
    TROP_TRY(trop_make_temporary(&name, &descriptor));
    unlink(name.text);
    spool->file = fdopen(descriptor, "w+b");
    if (!spool->file)
        close(descriptor);
    return spool->file ? TROP_OK : fail_to_write();
}

trop_status trop_spool_write(trop_spool *spool, const void *data, size_t size)
{
    if (size == 0)
        return TROP_OK;
    if (!spool->file)
        TROP_TRY(open_nameless(spool));
    return fwrite_unlocked(data, size, 1, spool->file) == 1 ? TROP_OK : fail_to_write();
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

static trop_status copy_stream(trop_spool *spool, FILE *in, const char *path, size_t limit)
{
    char block[1 << 16];
    for (size_t size, total = 0; (size = fread(block, 1, sizeof block, in)) > 0;) {
        total += size;
        if (total > limit)
            return trop_fail(TROP_BAD_INPUT,
                             "%s is longer than a pipe's limit of %zu bytes; save it as a file",
                             path, limit);
        TROP_TRY(trop_spool_write(spool, block, size));
    }
    return ferror(in) ? trop_fail_on_file(TROP_BAD_INPUT, "read", path) : trop_spool_map(spool);
}

trop_status trop_spool_pipe(trop_spool *spool, const char *path, size_t limit)
{
    FILE *in = fopen(path, "rbe");
    if (!in)
        return trop_fail_on_file(TROP_BAD_INPUT, "read", path);
    trop_status status = copy_stream(spool, in, path, limit);
    fclose(in);
    return status;
}

void trop_spool_free(trop_spool *spool)
{
    if (spool->file)
        fclose(spool->file);
    trop_unmap_file(spool->mapped);
    *spool = (trop_spool){0};
}
