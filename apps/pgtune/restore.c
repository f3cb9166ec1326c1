#include "alter.h"
#include "folder.h"
#include "pending.h"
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
static trop_status restore_pending(trop_arena *arena, const char *dsn_text)
{
    const char **folders;
    TROP_TRY(pending_find(arena, NULL, &folders));
    int count = 0, failures = 0;
    for (const char *folder; (folder = folders[count]); count++) {
        if (folder_lock(folder) != TROP_OK || restore_folder(arena, folder, dsn_text) != TROP_OK) {
            fprintf(stderr, "%s\n", trop_last_error());
            failures++;
        }
    }
    if (count == 0)
        fputs("No run of yours has anything to restore. For another's, name its folder.\n", stderr);
    return failures ? trop_fail(TROP_FAILED, "runs not restored: %d of %d", failures, count)
                    : TROP_OK;
}

trop_status restore_all(trop_arena *arena, const options *o)
{
    if (!*o->out)
        return restore_pending(arena, o->dsn);
    TROP_TRY(folder_lock(o->out));
    if (trop_path_exists(path_in(o->out, JOURNAL_FILE).text))
        return restore_folder(arena, o->out, o->dsn);
    if (!trop_path_exists(path_in(o->out, CATALOGUE_FILE).text))
        return trop_fail(TROP_BAD_INPUT, "there is no run in %s; give --restore a run's folder",
                         o->out);
    fprintf(stderr, "%s has nothing to restore.\n", o->out);
    return TROP_OK;
}
