/* Plans a run for each seed of a group, new or resumed. */
#include "cli/seeds.h"

#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/maths.h"
#include "base/pool.h"
#include "base/text.h"
#include "cli/seed_list.h"
#include "format/file.h"

static trop_status choose_jobs(trop_command *command, trop_seed_group *group)
{
    int64_t jobs = 0;
    TROP_TRY(trop_take_option(
        command, &(trop_option){TROP_OPTION_INT, "jobs", NULL, 1, TROP_MOST_SEEDS}, &jobs));
    const trop_flag *flag = trop_peek_flag(command, "threads");
    double threads;
    if (!flag || !flag->value || !trop_parse_number(flag->value, &threads) || !(threads >= 1))
        threads = 1;
    if (jobs == 0)
        jobs = (int64_t)fmax(1, trop_usable_cpus() / threads);
    group->jobs = (int)TROP_MIN(jobs, group->count);
    return TROP_OK;
}

static trop_status name_runs(trop_seed_group *group, const char *folder,
                             const trop_seed_list *seeds)
{
    trop_arena *arena = &group->command->arena;
    int length = (int)strlen(folder);
    while (length > 1 && folder[length - 1] == '/')
        length--;
    group->folder = trop_arena_print(arena, "%.*s", length, folder);
    for (int i = 0; group->folder && i < seeds->count; i++)
        group->runs[i] =
            (trop_seed_run){seeds->values[i], trop_arena_print(arena, "%s/seed-%lld", group->folder,
                                                               (long long)seeds->values[i])};
    return arena->status;
}

/* A folder that would be refused is found now, and not hours later when its turn comes. */
static trop_status check_folders(const trop_seed_group *group)
{
    trop_command *command = group->command;
    bool overwrite;
    TROP_TRY(trop_take_switch(command, "overwrite", &overwrite));
    if (trop_holds_a_run(command, group->folder))
        return trop_fail(TROP_BAD_INPUT,
                         "%s holds a single run; choose another folder for a group of seeds",
                         group->folder);
    for (int i = 0; !overwrite && i < group->count; i++)
        if (trop_holds_a_run(command, group->runs[i].folder))
            return trop_fail(TROP_BAD_INPUT,
                             "%s already holds a run; go on with tropism resume %s, choose another "
                             "folder or other seeds, or ask "
                             "for it to be replaced with --overwrite",
                             group->runs[i].folder, group->folder);
    return command->arena.status;
}

/* Runs the command as if it had been typed for this seed alone. */
static trop_status train_one(trop_command *command, trop_seed_run *run, bool is_quiet)
{
    trop_flag *flags = TROP_NEW(&command->arena, trop_flag, command->flag_count + 3);
    const char *seed = trop_arena_print(&command->arena, "%lld", (long long)run->seed);
    TROP_TRY(command->arena.status);
    int count = 0;
    for (int i = 0; i < command->flag_count; i++)
        if (!trop_same_name(command->flags[i].name, "seeds") &&
            !trop_same_name(command->flags[i].name, "jobs"))
            flags[count++] = command->flags[i];
    flags[count++] = (trop_flag){"seed", seed};
    flags[count++] = (trop_flag){"out", run->folder};
    flags[count++] = (trop_flag){"quiet", is_quiet ? "true" : "false"};
    command->flags = flags;
    command->flag_count = count;
    return command->subcommand->run(command);
}

static trop_status copy_config(trop_command *command, trop_options *options, const char *from,
                               const trop_seed_run *run)
{
    const char *source = trop_arena_print(&command->arena, "%s/config.yaml", from);
    const char *target = trop_arena_print(&command->arena, "%s/config.yaml", run->folder);
    const char *seed = trop_arena_print(&command->arena, "%lld", (long long)run->seed);
    TROP_TRY(command->arena.status);
    trop_config_info info = {0};
    TROP_TRY(trop_options_load(options, source, NULL, &info));
    TROP_TRY(trop_options_set(options, "seed", seed));
    TROP_TRY(trop_make_folders(run->folder));
    return trop_options_save(options, info.env_id, info.env_args, target);
}

/* Gives each seed that never started the first one's config, from which resume starts it. An old
 * run that was to be overwritten rules that out. Returns whether all have theirs. */
static bool leave_configs(const trop_seed_group *group)
{
    const trop_seed_run *first = group->runs, *end = first + group->count;
    bool is_possible = first->display.has_begun;
    for (const trop_seed_run *run = first; is_possible && run < end; run++)
        is_possible =
            run->stage != TROP_SEED_WAITING || !trop_holds_a_run(group->command, run->folder);
    for (const trop_seed_run *run = first; is_possible && run < end; run++) {
        if (run->stage != TROP_SEED_WAITING)
            continue;
        trop_options *options = NULL;
        is_possible = trop_options_create(group->command->words[0], &options) == TROP_OK &&
                      copy_config(group->command, options, first->folder, run) == TROP_OK;
        trop_options_free(options);
    }
    return is_possible;
}

static trop_status train_group(trop_seed_group *group, const trop_seed_list *seeds)
{
    trop_command *command = group->command;
    const char *folder;
    TROP_TRY(trop_take_text(command, "out", &folder));
    bool is_folder_new = !folder;
    if (is_folder_new)
        TROP_TRY(trop_make_new_folder(command, command->words[0],
                                      command->words[1] ? command->words[1] : "seeds", &folder));
    TROP_TRY(name_runs(group, folder, seeds));
    TROP_TRY(check_folders(group));

    trop_status status = trop_run_seeds(group);
    if (status == TROP_OK) {
        group->resume_starts_the_rest = leave_configs(group);
        return trop_report_seeds(group);
    }
    if (is_folder_new && rmdir(group->folder) == 0)
        rmdir("runs"); /* Unless it holds others. */
    return status;
}

static trop_status resume_group(trop_seed_group *group, const trop_seed_list *seeds)
{
    TROP_TRY(name_runs(group, group->command->words[0], seeds));
    group->resume_starts_the_rest = true;
    TROP_TRY(trop_run_seeds(group));
    return trop_report_seeds(group);
}

static trop_status run_group(trop_seed_group *group, const trop_seed_list *seeds)
{
    group->count = seeds->count;
    TROP_TRY(choose_jobs(group->command, group));
    TROP_TRY(trop_take_switch(group->command, "quiet", &group->is_quiet));
    size_t bytes = (size_t)seeds->count * sizeof(trop_seed_run);
    group->runs = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (group->runs == MAP_FAILED)
        return trop_fail(TROP_FAILED, "out of memory");
    trop_status status = group->is_resumed ? resume_group(group, seeds) : train_group(group, seeds);
    munmap(group->runs, bytes);
    return status;
}

trop_status trop_train_seeds(trop_command *command)
{
    const char *text;
    trop_seed_list seeds = {0};
    TROP_TRY(trop_take_text(command, "seeds", &text));
    if (!text)
        return trop_fail(TROP_BAD_INPUT,
                         "--jobs is how many of --seeds run at once; for one run, use --threads");
    TROP_TRY(trop_parse_seeds(text, &seeds));
    if (!command->words[1] && trop_peek_flag(command, "data") && !trop_peek_flag(command, "config"))
        return trop_fail(TROP_BAD_INPUT, "--seeds compares returns, so it needs an environment; "
                                         "name one, or train each --seed by itself");
    if (trop_peek_flag(command, "seed"))
        return trop_fail(TROP_BAD_INPUT, "--seed and --seeds are both given; keep one");
    return run_group(&(trop_seed_group){command, train_one}, &seeds);
}

bool trop_is_seed_group(trop_command *command, const char *folder)
{
    trop_seed_list seeds = {0};
    return !trop_holds_a_run(command, folder) &&
           (trop_find_seeds(command, folder, &seeds) != TROP_OK || seeds.count > 0);
}

trop_status trop_resume_seeds(trop_command *command, trop_seed_trainer *resume_one)
{
    trop_seed_list seeds = {0};
    TROP_TRY(trop_find_seeds(command, command->words[0], &seeds));
    return run_group(&(trop_seed_group){command, resume_one, .is_resumed = true}, &seeds);
}
