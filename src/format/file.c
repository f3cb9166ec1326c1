#include "format/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/maths.h"

trop_status trop_fail_on_file(trop_status status, const char *action, const char *path)
{
    return trop_fail(status, "could not %s %s: %s", action, path, strerror(errno));
}

/* A pipe does not tell its size, so the buffer grows until the data ends. */
static trop_status read_stream(trop_arena *arena, FILE *in, const char *path, size_t limit,
                               trop_bytes *out)
{
    char *data = NULL;
    size_t size = 0;
    for (size_t capacity = 1 << 16; size <= limit && !feof(in) && !ferror(in); capacity *= 2) {
        size_t wanted = TROP_MIN(capacity, limit) + 1;
        char *larger = TROP_NEW(arena, char, wanted + 1);
        if (!larger)
            return TROP_FAILED;
        if (data)
            memcpy(larger, data, size);
        data = larger;
        size += fread(data + size, 1, wanted - size, in);
    }
    if (ferror(in))
        return trop_fail_on_file(TROP_BAD_INPUT, "read", path);
    if (size > limit)
        return trop_fail(TROP_BAD_INPUT, "%s is larger than the limit of %zu bytes", path, limit);
    *out = (trop_bytes){data, size};
    return TROP_OK;
}

trop_status trop_read_file(trop_arena *arena, const char *path, size_t limit, trop_bytes *out)
{
    FILE *in = fopen(path, "rbe");
    if (!in)
        return trop_fail_on_file(TROP_BAD_INPUT, "read", path);
    trop_status status = read_stream(arena, in, path, limit, out);
    fclose(in);
    return status;
}

trop_status trop_map_descriptor(int descriptor, const char *path, trop_bytes *out)
{
    struct stat info;
    if (fstat(descriptor, &info) != 0)
        return trop_fail_on_file(TROP_BAD_INPUT, "read", path);
    if (!S_ISREG(info.st_mode))
        return trop_fail(TROP_BAD_INPUT, "could not read %s: it is not a regular file", path);
    *out = (trop_bytes){"", 0};
    if (info.st_size == 0)
        return TROP_OK;
    void *data = mmap(NULL, (size_t)info.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (data == MAP_FAILED)
        return trop_fail_on_file(TROP_FAILED, "map", path);
    *out = (trop_bytes){data, (size_t)info.st_size};
    return TROP_OK;
}

trop_status trop_map_file(const char *path, trop_bytes *out)
{
    /* Opening a named pipe would otherwise wait for its writer. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return trop_fail_on_file(TROP_BAD_INPUT, "read", path);
    trop_status status = trop_map_descriptor(descriptor, path, out);
    close(descriptor);
    return status;
}

void trop_release_pages(trop_bytes part)
{
    size_t into_page = (uintptr_t)part.data % (size_t)sysconf(_SC_PAGESIZE);
    if (part.size > 0)
        madvise((void *)(part.data - into_page), part.size + into_page, MADV_DONTNEED);
}

void trop_unmap_file(trop_bytes mapped)
{
    if (mapped.size > 0)
        munmap((void *)mapped.data, mapped.size);
}

bool trop_path_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool trop_is_folder(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

static bool make_folder(const char *path)
{
    struct stat info;
    if (mkdir(path, 0777) == 0)
        return true;
    if (stat(path, &info) != 0)
        return mkdir(path, 0777) == 0; /* Again, for the errno that tells why. */
    errno = ENOTDIR;
    return S_ISDIR(info.st_mode);
}

trop_status trop_make_folders(const char *path)
{
    char parent[PATH_MAX];
    for (size_t i = 0; path[i] && i < sizeof parent; i++) {
        parent[i] = '\0';
        if (path[i] == '/' && i > 0 && !make_folder(parent))
            return trop_fail_on_file(TROP_FAILED, "make the folder", parent);
        parent[i] = path[i];
    }
    return make_folder(path) ? TROP_OK : trop_fail_on_file(TROP_FAILED, "make the folder", path);
}

/* The temporary's name is fixed, so that the next write reuses what a crash left. A lock keeps a
 * second writer out; the name is then checked, as the first may have just renamed the file. */
static FILE *open_temporary(const char *name)
{
    FILE *out = fopen(name, "abe");
    if (!out)
        return NULL;
    struct stat opened, named;
    bool is_busy = flock(fileno(out), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (is_busy || fstat(fileno(out), &opened) != 0 || stat(name, &named) != 0 ||
        opened.st_ino != named.st_ino) {
        fclose(out);
        errno = EBUSY;
        return NULL;
    }
    return out;
}

/* Makes the rename last. Some file systems cannot, and by now the new file is in place. */
static void sync_folder_of(char *path)
{
    int folder = open(dirname(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
}

static trop_status replace(const char *path, trop_file_writer *writer, const void *context,
                           bool syncs)
{
    /* A link stays a link, and a device is never replaced. */
    char resolved[PATH_MAX], temporary[PATH_MAX + sizeof ".partial"];
    const char *target = realpath(path, resolved) ? resolved : path;
    struct stat info;
    if (stat(target, &info) == 0 && !S_ISREG(info.st_mode))
        return trop_fail(TROP_FAILED, "could not write %s: it is not a regular file", path);

    snprintf(temporary, sizeof temporary, "%s.partial", target);
    FILE *out = open_temporary(temporary);
    if (!out)
        return trop_fail_on_file(TROP_FAILED, "write", path);

    trop_status status = ftruncate(fileno(out), 0) == 0
                             ? writer(out, context)
                             : trop_fail_on_file(TROP_FAILED, "write", path);
    if (status == TROP_OK && (fflush(out) != 0 || ferror(out) ||
                              (syncs && fsync(fileno(out)) != 0) || rename(temporary, target) != 0))
        status = trop_fail_on_file(TROP_FAILED, "write", path);
    if (status != TROP_OK)
        unlink(temporary);
    else if (syncs)
        sync_folder_of(temporary);
    fclose(out);
    return status;
}

trop_status trop_write_atomically(const char *path, trop_file_writer *writer, const void *context)
{
    return replace(path, writer, context, true);
}

trop_status trop_write_unsynced(const char *path, trop_file_writer *writer, const void *context)
{
    return replace(path, writer, context, false);
}
