#include "folder.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define RESULT_NAMES CONFIRMATION_FILE, REPORT_FILE, RESULT_FILE, SQL_FILE, CONF_FILE
static const char *const result_names[] = {RESULT_NAMES};
static const char *const names[] = {OPTIONS_FILE,    JOURNAL_FILE, TRIALS_FILE, CATALOGUE_FILE,
                                    WARM_START_FILE, CHART_FILE,   RESTART_LOG, SCRIPTS_FOLDER,
                                    SCRATCH_FOLDER,  RESULT_NAMES};

trop_status folder_lock(const char *folder)
{
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return trop_fail_on_file(TROP_BAD_INPUT, "open", folder);
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        return TROP_OK;
    close(descriptor);
    return trop_fail(TROP_BAD_INPUT, "a tuner is still running in %s; stop it first", folder);
}

static trop_status choose(trop_arena *arena, const char **folder)
{
    TROP_TRY(trop_make_folders("runs"));
    for (int n = 1;; n++) {
        if (!(*folder = trop_arena_print(arena, "runs/pgtune-%d", n)))
            return TROP_FAILED;
        if (mkdir(*folder, 0777) == 0)
            return TROP_OK;
        if (errno != EEXIST)
            return trop_fail_on_file(TROP_FAILED, "make", *folder);
    }
}

trop_status folder_create(trop_arena *arena, const char **folder)
{
    TROP_TRY(**folder ? trop_make_folders(*folder) : choose(arena, folder));
    TROP_TRY(folder_lock(*folder));
    for (int i = 0; i < TROP_COUNT(names); i++)
        if (trop_path_exists(path_in(*folder, names[i]).text))
            return trop_fail(TROP_BAD_INPUT, "%s already holds %s; name another folder%s", *folder,
                             names[i], i == 0 ? ", or go on with --resume" : "");
    return TROP_OK;
}

void folder_discard(const char *folder)
{
    for (int i = 0; i < TROP_COUNT(names); i++)
        remove_tree(path_in(folder, names[i]).text);
    rmdir(folder);
}

void folder_discard_result(const char *folder)
{
    for (int i = 0; i < TROP_COUNT(result_names); i++)
        unlink(path_in(folder, result_names[i]).text);
}

trop_yaml *folder_new_yaml(trop_arena *arena)
{
    trop_yaml *root = trop_yaml_add_mapping(arena, NULL, NULL);
    trop_yaml_add_text(arena, root, "format", "1");
    return root;
}

trop_status folder_load_yaml(trop_arena *arena, const char *file, const trop_yaml **root)
{
    struct stat info;
    TROP_TRY(trop_yaml_load(arena, file, root));
    const trop_yaml *format = trop_yaml_get(*root, "format");
    if (!format || !format->text || strcmp(format->text, "1") != 0)
        return trop_fail(TROP_BAD_INPUT, "%s is not in format 1, which this release reads", file);
    if (stat(file, &info) != 0 || info.st_uid != geteuid())
        return trop_fail(TROP_BAD_INPUT,
                         "%s is another user's, and may name a command; run this as its owner",
                         file);
    return TROP_OK;
}
