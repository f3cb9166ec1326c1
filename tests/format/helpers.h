/* Looking at files, and making writes to them fail. */
#ifndef TESTS_FORMAT_HELPERS_H
#define TESTS_FORMAT_HELPERS_H

#include <signal.h>
#include <sys/resource.h>

#include "format/file.h"
#include "support/check.h"

/* Valid until the next call. */
static inline trop_bytes contents_of(const char *path)
{
    static trop_arena arena;
    trop_arena_free(&arena);
    trop_bytes bytes = {"", 0};
    assert_ok(trop_read_file(&arena, path, 1 << 24, &bytes));
    return bytes;
}

static inline const char *scratch_bytes(const char *name, const void *bytes, size_t size)
{
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    return path;
}

/* Stands in for a full disk, until it is called with RLIM_INFINITY. */
static inline void limit_file_size(rlim_t bytes)
{
    struct rlimit limit;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &limit), 0);
    limit.rlim_cur = bytes < limit.rlim_max ? bytes : limit.rlim_max;
    signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
}

#endif
