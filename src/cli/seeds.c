/* Reads --seeds, and plans a run for each. */
#include "cli/seeds.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/maths.h"
#include "base/pool.h"
#include "base/text.h"
#include "format/file.h"

enum { MOST_SEEDS = 1000 };
#define LARGEST_SEED 9000000000000000

typedef struct {
    int64_t values[MOST_SEEDS];
    int count;
} seed_list;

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

static trop_status add_range(seed_list *seeds, int64_t first, int64_t last)
{
    if (last - first >= MOST_SEEDS - seeds->count)
        return trop_fail(TROP_BAD_INPUT, "--seeds names over %d seeds, which is the most",
                         MOST_SEEDS);
    for (int i = 0; i < seeds->count; i++)
        if (seeds->values[i] >= first && seeds->values[i] <= last)
            return trop_fail(TROP_BAD_INPUT, "--seeds names %lld twice; name each seed once",
                             (long long)seeds->values[i]);
    for (int64_t seed = first; seed <= last; seed++)
        seeds->values[seeds->count++] = seed;
    return TROP_OK;
}

static trop_status parse_seeds(const char *text, seed_list *seeds)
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

static trop_status choose_jobs(trop_command *command, trop_seed_group *group)
{
    int64_t jobs = 0;
    TROP_TRY(trop_take_option(command, &(trop_option){TROP_OPTION_INT, "jobs", NULL, 1, MOST_SEEDS},
                              &jobs));
    const trop_flag *flag = trop_peek_flag(command, "threads");
    double threads;
    if (!flag || !flag->value || !trop_parse_number(flag->value, &threads) || !(threads >= 1))
        threads = 1;
    if (jobs == 0)
        jobs = (int64_t)fmax(1, trop_usable_cpus() / threads);
    group->jobs = (int)TROP_MIN(jobs, group->count);
    return TROP_OK;
}

static bool holds_a_run(trop_command *command, const char *folder)
{
    const char *config = trop_arena_print(&command->arena, "%s/config.yaml", folder);
    return config && trop_path_exists(config);
}

/* A folder that would be refused is found now, and not hours later when its turn comes. */
static trop_status plan_runs(trop_command *command, const seed_list *seeds, trop_seed_group *group)
{
    bool overwrite;
    TROP_TRY(trop_take_switch(command, "overwrite", &overwrite));
    if (holds_a_run(command, group->folder))
        return trop_fail(TROP_BAD_INPUT,
                         "%s holds a single run; choose another folder for a group of seeds",
                         group->folder);
    for (int i = 0; i < seeds->count; i++) {
        const char *folder = trop_arena_print(&command->arena, "%s/seed-%lld", group->folder,
                                              (long long)seeds->values[i]);
        TROP_TRY(command->arena.status);
        if (!overwrite && holds_a_run(command, folder))
            return trop_fail(TROP_BAD_INPUT,
                             "%s already holds a run; choose another folder or other seeds, or ask "
                             "for it to be replaced with --overwrite",
                             folder);
        group->runs[i] = (trop_seed_run){seeds->values[i], folder};
    }
    return command->arena.status;
}

static trop_status train_group(trop_command *command, const seed_list *seeds,
                               trop_seed_group *group)
{
    TROP_TRY(choose_jobs(command, group));
    TROP_TRY(trop_take_switch(command, "quiet", &group->is_quiet));
    TROP_TRY(trop_take_text(command, "out", &group->folder));
    bool is_folder_new = !group->folder;
    if (is_folder_new)
        TROP_TRY(trop_make_new_folder(command, command->words[0],
                                      command->words[1] ? command->words[1] : "seeds",
                                      &group->folder));
    int length = (int)strlen(group->folder);
    while (length > 1 && group->folder[length - 1] == '/')
        length--;
    group->folder = trop_arena_print(&command->arena, "%.*s", length, group->folder);
    TROP_TRY(command->arena.status);
    TROP_TRY(plan_runs(command, seeds, group));

    trop_status status = trop_run_seeds(group);
    if (status == TROP_OK)
        return trop_report_seeds(group);
    if (is_folder_new && rmdir(group->folder) == 0)
        rmdir("runs"); /* Unless it holds others. */
    return status;
}

trop_status trop_train_seeds(trop_command *command)
{
    const char *text;
    seed_list seeds = {0};
    TROP_TRY(trop_take_text(command, "seeds", &text));
    if (!text)
        return trop_fail(TROP_BAD_INPUT,
                         "--jobs is how many of --seeds run at once; for one run, use --threads");
    TROP_TRY(parse_seeds(text, &seeds));
    if (trop_peek_flag(command, "seed"))
        return trop_fail(TROP_BAD_INPUT, "--seed and --seeds are both given; keep one");

    size_t bytes = (size_t)seeds.count * sizeof(trop_seed_run);
    trop_seed_run *runs =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (runs == MAP_FAILED)
        return trop_fail(TROP_FAILED, "out of memory");
    trop_status status = train_group(
        command, &seeds, &(trop_seed_group){command, .runs = runs, .count = seeds.count});
    munmap(runs, bytes);
    return status;
}
