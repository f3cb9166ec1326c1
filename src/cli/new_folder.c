#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/command.h"
#include "format/file.h"

trop_status trop_make_new_folder(trop_command *command, const char *algorithm, const char *env_id,
                                 const char **out)
{
    const char *slash = strrchr(env_id, '/');
    char name[128];
    snprintf(name, sizeof name, "%s-%s", algorithm, slash ? slash + 1 : env_id);
    for (char *c = name; *c; c++)
        *c = isalnum((unsigned char)*c) || strchr("-_.", *c) ? *c : '_';
    TROP_TRY(trop_make_folders("runs"));
    for (int n = 1;; n++) {
        if (!(*out = trop_arena_print(&command->arena, "runs/%s-%d", name, n)))
            return TROP_FAILED;
        if (mkdir(*out, 0777) == 0)
            return TROP_OK;
        if (errno != EEXIST)
            return trop_fail_on_file(TROP_FAILED, "make", *out);
    }
}
