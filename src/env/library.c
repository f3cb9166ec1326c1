#include "env/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#define HOW_TO_BUILD \
    "build it with `cc -O2 -shared -fPIC task.c -o task.so -lm`, with any other sources and " \
    "libraries that it needs"

bool trop_names_library(const char *id)
{
    const char *suffix = strrchr(id, '.');
    return suffix && strcasecmp(suffix, ".so") == 0;
}

/* The loader dies of SIGBUS on a half-copied library. A whole one ends with its section table. */
static bool is_cut_short(const char *path, size_t file_bytes)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    ElfW(Ehdr) header;
    bool is_elf = fread(&header, sizeof header, 1, file) == 1 &&
                  memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_ehsize == sizeof header;
    fclose(file);
    return is_elf && header.e_shoff + (size_t)header.e_shnum * header.e_shentsize > file_bytes;
}

trop_status trop_library_open(trop_library *library, trop_arena *arena, const char *path)
{
    /* Given a bare name, dlopen would search the system's folders and not this one. */
    char *absolute = TROP_NEW(arena, char, PATH_MAX);
    if (!absolute)
        return TROP_FAILED;
    struct stat file;
    if (!realpath(path, absolute) || stat(absolute, &file) != 0)
        return trop_fail(TROP_BAD_INPUT, "cannot open %s: %s; check the path, or " HOW_TO_BUILD,
                         path, strerror(errno));
    if (!S_ISREG(file.st_mode))
        return trop_fail(TROP_BAD_INPUT, "%s is not a file; " HOW_TO_BUILD, path);
    if (is_cut_short(absolute, (size_t)file.st_size))
        return trop_fail(TROP_BAD_INPUT, "%s is cut short; copy it again, or " HOW_TO_BUILD, path);

    library->path = absolute;
    library->handle = dlopen(absolute, RTLD_NOW | RTLD_LOCAL);
    if (!library->handle)
        return trop_fail(TROP_BAD_INPUT, "%s cannot be loaded as a library (%s); " HOW_TO_BUILD,
                         path, dlerror());
    const trop_task *(*entry)(void) =
        (const trop_task *(*)(void))dlsym(library->handle, "trop_task_entry");
    if (!entry)
        return trop_fail(TROP_BAD_INPUT,
                         "%s lacks the entry point; include task.h, and define `const trop_task "
                         "*trop_task_entry(void)`",
                         path);
    library->task = entry();
    return TROP_OK;
}

void trop_library_close(trop_library *library)
{
    if (library->handle)
        dlclose(library->handle);
}
