#include "support/check.h"

#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"

void check_near(double actual, double expected, double tolerance, const char *what,
                const char *file, int line)
{
    if (fabs(actual - expected) <= tolerance)
        return;
    print_error("%s is %.9g, not %.9g within %g\n", what, actual, expected, tolerance);
    _fail(file, line);
}

void check_status(trop_status actual, trop_status expected, const char *words, const char *file,
                  int line)
{
    if (actual == expected && strstr(trop_last_error(), words))
        return;
    print_error("got status %d and \"%s\", not status %d and \"%s\"\n", actual, trop_last_error(),
                expected, words);
    _fail(file, line);
}

static char scratch_folder[256];
static trop_arena scratch_names;

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk)
{
    (void)info, (void)type, (void)walk;
    return remove(path);
}

void remove_scratch_tree(const char *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void remove_scratch(void)
{
    remove_scratch_tree(scratch_folder);
    trop_arena_free(&scratch_names);
}

const char *scratch_path(const char *name)
{
    if (!scratch_names.blocks) {
        const char *parent = getenv("TMPDIR");
        snprintf(scratch_folder, sizeof scratch_folder, "%s/tropism-test-XXXXXX",
                 parent ? parent : "/tmp");
        assert_non_null(mkdtemp(scratch_folder));
        atexit(remove_scratch);
    }
    return trop_arena_print(&scratch_names, "%s/%s", scratch_folder, name);
}

const char *scratch_file(const char *name, const char *text)
{
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
    return path;
}
