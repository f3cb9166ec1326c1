#include <glob.h>
#include <libgen.h>

#include "alter.h"
#include "folder.h"
#include "run.h"

trop_status restore_folder(trop_arena *arena, const char *folder, const char *dsn_text)
{
    if (!trop_path_exists(path_in(folder, JOURNAL_FILE).text))
        return TROP_OK;
    journal j;
    server s;
    TROP_TRY(journal_load(&j, &s, arena, folder));
    if (*dsn_text)
        TROP_TRY(dsn_parse(arena, dsn_text, &s.dsn));
    trop_status status = alter_undo_all(&s, &j, folder);
    server_disconnect(&s);
    if (status != TROP_OK)
        return trop_fail(
            status,
            "could not restore from %s, whose journal is kept: %s\nThen run --restore again",
            folder, trop_last_error());
    fprintf(stderr, "%s: %s.\n", folder,
            s.cluster ? "its throwaway server is removed" : "the server is as it was found");
    return TROP_OK;
}

/* One run's trouble does not hold up the others. */
static trop_status restore_those_in_runs(trop_arena *arena, const char *dsn_text)
{
    glob_t found = {0};
    glob("runs/*/" JOURNAL_FILE, 0, NULL, &found);
    size_t count = found.gl_pathc, failures = 0;
    for (size_t i = 0; i < count; i++) {
        const char *folder = dirname(found.gl_pathv[i]);
        if (folder_lock(folder) != TROP_OK || restore_folder(arena, folder, dsn_text) != TROP_OK) {
            fprintf(stderr, "%s\n", trop_last_error());
            failures++;
        }
    }
    globfree(&found);
    if (count == 0)
        fputs("No run in runs/ has anything to restore. For one elsewhere, name its folder.\n",
              stderr);
    return failures ? trop_fail(TROP_FAILED, "%zu of %zu runs were not restored", failures, count)
                    : TROP_OK;
}

trop_status restore_all(trop_arena *arena, const options *o)
{
    if (!*o->out)
        return restore_those_in_runs(arena, o->dsn);
    TROP_TRY(folder_lock(o->out));
    if (trop_path_exists(path_in(o->out, JOURNAL_FILE).text))
        return restore_folder(arena, o->out, o->dsn);
    if (!trop_path_exists(path_in(o->out, CATALOGUE_FILE).text))
        return trop_fail(TROP_BAD_INPUT, "there is no run in %s; give --restore a run's folder",
                         o->out);
    fprintf(stderr, "%s has nothing to restore.\n", o->out);
    return TROP_OK;
}
