#include "cli/seed_list.h"

#include <ctype.h>
#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "format/file.h"

#define LARGEST_SEED 9000000000000000

/* Takes a number and the spaces around it. */
static bool take_seed(const char **text, int64_t *seed)
{
    char *end = (char *)*text + strspn(*text, " ");
    if (!isdigit((unsigned char)*end))
        return false;
    *seed = strtoll(end, &end, 10);
    *text = end + strspn(end, " ");
    return *seed <= LARGEST_SEED;
}

static trop_status add_range(trop_seed_list *seeds, int64_t first, int64_t last)
{
    if (last - first >= TROP_MOST_SEEDS - seeds->count)
        return trop_fail(TROP_BAD_INPUT, "--seeds names over %d seeds, which is the most",
                         TROP_MOST_SEEDS);
    for (int i = 0; i < seeds->count; i++)
        if (seeds->values[i] >= first && seeds->values[i] <= last)
            return trop_fail(TROP_BAD_INPUT, "--seeds names %lld twice; name each seed once",
                             (long long)seeds->values[i]);
    for (int64_t seed = first; seed <= last; seed++)
        seeds->values[seeds->count++] = seed;
    return TROP_OK;
}

trop_status trop_parse_seeds(const char *text, trop_seed_list *seeds)
{
    int64_t first, last;
    for (const char *at = text; take_seed(&at, &first); at++) {
        last = first;
        if (*at == '-') {
            at++;
            if (!take_seed(&at, &last) || last < first)
                break;
        }
        TROP_TRY(add_range(seeds, first, last));
        if (*at == '\0')
            return TROP_OK;
        if (*at != ',')
            break;
    }
    return trop_fail(TROP_BAD_INPUT,
                     "--seeds is \"%s\", but must be whole numbers up to 9e15, or rising ranges of "
                     "them, with commas between: 1-10, or 1,3,5-7",
                     text);
}

bool trop_holds_a_run(trop_command *command, const char *folder)
{
    const char *config = trop_arena_print(&command->arena, "%s/config.yaml", folder);
    return config && trop_path_exists(config);
}

trop_status trop_find_seeds(trop_command *command, const char *folder, trop_seed_list *seeds)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, versionsort);
    trop_status status = TROP_OK;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name, *number = name + strlen("seed-");
        int64_t seed;
        if (status == TROP_OK && strncmp(name, "seed-", strlen("seed-")) == 0 &&
            take_seed(&number, &seed) && !*number) {
            const char *run = trop_arena_print(&command->arena, "%s/%s", folder, name);
            if (run && trop_holds_a_run(command, run))
                status = add_range(seeds, seed, seed);
        }
        free(entries[i]);
    }
    free((void *)entries);
    return status
               ? trop_fail(status,
                           "%s holds over %d seeds, or one of them twice; resume them one by one",
                           folder, TROP_MOST_SEEDS)
               : command->arena.status;
}
