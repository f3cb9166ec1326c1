#include "pending.h"

#include <glob.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "folder.h"

static path links_folder(void)
{
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    return state && *state ? path_in(state, "tropism-pgtune")
                           : path_in(home ? home : ".", ".local/state/tropism-pgtune");
}

static trop_status add_link(const char *folder)
{
    char name[64];
    snprintf(name, sizeof name, "%lld-%d", (long long)time(NULL), getpid());
    path target, link = path_in(links_folder().text, name);
    TROP_TRY(trop_make_folders(links_folder().text));
    if (!realpath(folder, target.text) || symlink(target.text, link.text) != 0)
        return trop_fail_on_file(TROP_FAILED, "write", link.text);
    return TROP_OK;
}

void pending_add(const char *folder)
{
    if (add_link(folder) != TROP_OK)
        fprintf(stderr, "Note: %s. So after a kill -9, --restore needs this run's folder.\n",
                trop_last_error());
}

void pending_tidy(void)
{
    glob_t links = {0};
    glob(path_in(links_folder().text, "*").text, 0, NULL, &links);
    for (size_t i = 0; i < links.gl_pathc; i++)
        if (!trop_path_exists(path_in(links.gl_pathv[i], JOURNAL_FILE).text))
            unlink(links.gl_pathv[i]);
    globfree(&links);
}

static void add_once(trop_arena *arena, const char **list, const char *text)
{
    while (*list && strcmp(*list, text) != 0)
        list++;
    *list = trop_arena_print(arena, "%s", text);
}

trop_status pending_find(trop_arena *arena, const char *folder, const char ***out)
{
    glob_t found = {0};
    glob("runs/*/" JOURNAL_FILE, 0, NULL, &found);
    glob(path_in(links_folder().text, "*/" JOURNAL_FILE).text, GLOB_APPEND, NULL, &found);
    if (folder)
        glob(path_in(folder, "../*/" JOURNAL_FILE).text, GLOB_APPEND, NULL, &found);
    *out = TROP_NEW(arena, const char *, found.gl_pathc + 1);
    for (size_t i = 0; *out && i < found.gl_pathc; i++) {
        path whole;
        if (realpath(dirname(found.gl_pathv[i]), whole.text))
            add_once(arena, *out, whole.text);
    }
    globfree(&found);
    return arena->status;
}
