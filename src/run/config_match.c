#include "run/config_match.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* "gym:Hopper-v5" is version 5 of Hopper. */
typedef struct {
    const char *name;
    size_t length;
    long version; /* -1 if there is none. */
} task_id;

static task_id split(const char *id)
{
    const char *colon = strrchr(id, ':'), *name = colon ? colon + 1 : id;
    const char *dash = strrchr(name, '-');
    if (dash && strncasecmp(dash, "-v", 2) == 0 && dash[2] &&
        !dash[2 + strspn(dash + 2, "0123456789")])
        return (task_id){name, (size_t)(dash - name), strtol(dash + 2, NULL, 10)};
    return (task_id){name, strlen(name), -1};
}

static bool is_atari(const char *name)
{
    return strncasecmp(name, "ALE/", 4) == 0 || strstr(name, "NoFrameskip-v");
}

typedef enum { NO_FIT, ANY_TASK, ANY_GAME, SAME_TASK, SAME_VERSION, SAME_ID } fit;

static fit fit_of(const char *key, const char *env_id)
{
    task_id offered = split(key), wanted = split(env_id);
    if (strcasecmp(key, env_id) == 0)
        return SAME_ID;
    if (offered.length == wanted.length &&
        strncasecmp(offered.name, wanted.name, wanted.length) == 0)
        return offered.version == wanted.version ? SAME_VERSION : SAME_TASK;
    if (strcasecmp(key, "atari") == 0 && is_atari(wanted.name))
        return ANY_GAME;
    return strcasecmp(key, TROP_DEFAULT_ENTRY) == 0 ? ANY_TASK : NO_FIT;
}

const trop_yaml *trop_config_match(const trop_yaml *entries, const char *env_id)
{
    const trop_yaml *best = NULL;
    fit best_fit = NO_FIT;
    for (const trop_yaml *entry = entries->first; entry; entry = entry->next) {
        fit its_fit = entry->kind == TROP_YAML_MAPPING ? fit_of(entry->key, env_id) : NO_FIT;
        bool is_later = best && split(entry->key).version > split(best->key).version;
        if (its_fit > best_fit || (its_fit == best_fit && is_later)) {
            best = entry;
            best_fit = its_fit;
        }
    }
    return best;
}
