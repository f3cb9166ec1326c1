/* Gives each seed a process of its own. Unlike a thread, that can run Python beside the others,
 * shares no global of an environment's, and takes no other seed with it if it crashes. */
#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/maths.h"
#include "base/pool.h"
#include "base/text.h"
#include "cli/seeds.h"

enum { POLL_MICROSECONDS = 20000, POLLS_PER_REPORT = 5 };

static trop_status train_and_score(const trop_seed_group *group, trop_seed_run *run)
{
    trop_command *command = group->command;
    if (!(command->json = json_object()))
        return trop_fail(TROP_FAILED, "out of memory");
    command->is_one_of_seeds = true;
    trop_display_divert(&run->display);
    /* The first says what is being trained, for all. */
    TROP_TRY(group->train_one(command, run, group->is_quiet || run != group->runs));

    const json_t *score = json_object_get(command->json, "return_mean");
    if (!json_is_number(score))
        return trop_fail(TROP_FAILED, "its last evaluation gave no finite return");
    run->return_mean = json_number_value(score);
    json_dumpb(command->json, run->report, sizeof run->report - 1, 0);
    return TROP_OK;
}

static void end_run(trop_seed_run *run, trop_status status)
{
    if (status != TROP_OK)
        snprintf(run->report, sizeof run->report, "%s", trop_last_error());
    run->status = status;
    run->has_reported = true;
}

static void start(const trop_seed_group *group, trop_seed_run *run)
{
    fflush(NULL);
    pid_t parent = getpid(), child = fork();
    if (child == 0) {
        /* However the command dies, it leaves no process behind. */
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        trop_limit_cpus(TROP_MAX(1, trop_usable_cpus() / group->jobs));
        if (getppid() == parent)
            end_run(run, train_and_score(group, run));
        fflush(NULL);
        _exit(0);
    }
    if (child < 0)
        end_run(run, trop_fail(TROP_FAILED, "could not start a process: %s", strerror(errno)));
    run->process = child;
    run->stage = child < 0 ? TROP_SEED_ENDED : TROP_SEED_RUNNING;
}

/* Whether the run's process has just ended. */
static bool collect(trop_seed_run *run)
{
    int how = 0;
    if (run->stage != TROP_SEED_RUNNING || waitpid(run->process, &how, WNOHANG) == 0)
        return false;
    run->stage = TROP_SEED_ENDED;
    if (!run->has_reported && WIFSIGNALED(how))
        end_run(run, trop_fail(TROP_FAILED, "its process died (%s)", strsignal(WTERMSIG(how))));
    else if (!run->has_reported)
        end_run(run,
                trop_fail(TROP_FAILED, "its process exited, with status %d", WEXITSTATUS(how)));
    return true;
}

static void announce(const trop_seed_group *group, const trop_seed_run *run,
                     const trop_display *display)
{
    trop_display_make_way(display);
    if (run->status == TROP_OK && !group->is_quiet)
        trop_print(stderr, "seed %lld: return %.*f\n", (long long)run->seed,
                   trop_decimals(run->return_mean), run->return_mean);
    else if (run->status != TROP_OK && run->status != TROP_INTERRUPTED)
        trop_print(stderr, "seed %lld failed: %s\n", (long long)run->seed, run->report);
}

/* The steps of all seeds together. The return is the mean of those that have one so far. */
static trop_progress add_up(const trop_seed_group *group)
{
    int64_t each = 0;
    for (int i = 0; i < group->count && each == 0; i++)
        each = group->runs[i].display.progress.total_steps;
    trop_progress sum = {.seconds = group->seconds, .eval_return = NAN};
    int known = 0;
    int64_t new_steps = 0;
    for (const trop_seed_run *run = group->runs; run < group->runs + group->count; run++) {
        const trop_progress *p = &run->display.progress;
        bool is_over = run->stage == TROP_SEED_ENDED && run->status != TROP_INTERRUPTED;
        sum.steps += p->steps;
        new_steps += TROP_MAX(0, p->steps - run->earlier_steps);
        sum.total_steps += is_over ? p->steps : each;
        if (p->steps > 0 && !isnan(p->recent_return)) {
            sum.recent_return += p->recent_return;
            known++;
        }
    }
    sum.recent_return = known > 0 ? sum.recent_return / known : NAN;
    /* The rate and the time left come out right if earlier steps count at today's pace. */
    if (new_steps > 0)
        sum.seconds *= (double)sum.steps / (double)new_steps;
    return sum;
}

static int count_at(const trop_seed_group *group, trop_seed_stage stage)
{
    int count = 0;
    for (int i = 0; i < group->count; i++)
        count += group->runs[i].stage == stage;
    return count;
}

/* The others wait until the first has begun to train, so that a mistake is told only once. */
static void start_more(const trop_seed_group *group)
{
    const trop_seed_run *first = group->runs;
    for (trop_seed_run *run = group->runs; run < group->runs + group->count; run++) {
        bool may_start =
            run == first || first->display.has_begun || first->stage == TROP_SEED_ENDED;
        if (run->stage == TROP_SEED_WAITING && may_start &&
            count_at(group, TROP_SEED_RUNNING) < group->jobs)
            start(group, run);
    }
}

trop_status trop_run_seeds(trop_seed_group *group)
{
    const trop_seed_run *first = group->runs;
    trop_display display;
    trop_watcher watcher = trop_display_start(&display, group->is_quiet);
    trop_progress progress = {0};
    double started = trop_seconds();
    for (int64_t polls = 0;; polls++) {
        if (!trop_is_stop_requested())
            start_more(group);
        if (count_at(group, TROP_SEED_RUNNING) == 0)
            break;
        usleep(POLL_MICROSECONDS);
        for (trop_seed_run *run = group->runs; run < group->runs + group->count; run++) {
            if (trop_is_stop_requested())
                run->display.must_stop = true;
            if (!collect(run))
                continue;
            if (run == first && run->status == TROP_BAD_INPUT && !run->display.has_begun)
                return trop_fail(TROP_BAD_INPUT, "%s", run->report);
            announce(group, run, &display);
        }
        group->seconds = trop_seconds() - started;
        progress = add_up(group);
        if (progress.steps > 0 && polls % POLLS_PER_REPORT == 0)
            watcher.on_progress(watcher.user, &progress);
    }
    if (progress.steps > 0)
        trop_display_finish(&display, &progress);
    return TROP_OK;
}
