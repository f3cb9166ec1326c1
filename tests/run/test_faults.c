/* Fails each allocation, and each call to the system, in turn while a program uses the public
 * interface. The call must say what failed, nothing may leak or be damaged, and going on from the
 * files must give what an undisturbed program gets.
 *
 * With TROPISM_FULL, it fails every call to the system, every allocation of the first job, and
 * the other jobs' allocations once for each call stack. Without it, a sample of two jobs' calls. */
#include <errno.h>
#include <ftw.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "format/crc32c.h"
#include "run/faults.h"
#include "support/saved_runs.h"
#include "tropism/tropism.h"

typedef struct job job;

typedef struct {
    const job *job;
    trop_options *options;
    trop_agent *agent;
    trop_policy *policy;
    trop_dataset *dataset;
} program;

typedef struct {
    const char *name;
    trop_status (*take)(program *p);
    int recovery; /* The step from which a new program goes on after a failure of this one. */
} step;

struct job {
    const char *name;
    const step *steps; /* Ends with one that has no name. */
    const char *env, *algorithm, *options;
    int length;      /* Of the whole training. */
    bool is_inexact; /* A seed does not fix its result. */
};

/* Training, saving and resuming. */

static trop_status configure(program *p)
{
    trop_options_free(p->options);
    TROP_TRY(trop_options_create(p->job->algorithm, &p->options));
    TROP_TRY(trop_options_parse(p->options, "{net_arch: [4], n_eval_episodes: 1, threads: 1}"));
    return trop_options_parse(p->options, p->job->options);
}

static trop_status create(program *p)
{
    trop_agent_free(p->agent);
    TROP_TRY(trop_agent_create(p->options, &(trop_env_source){p->job->env}, &p->agent));
    return trop_agent_set_horizon(p->agent, p->job->length);
}

static trop_status keep_run(program *p)
{
    return trop_agent_keep_run(p->agent, "out/run", true);
}

static trop_status learn_until(program *p, int64_t end)
{
    int64_t left = end - trop_agent_progress(p->agent)->steps;
    return trop_agent_learn(p->agent, TROP_MAX(0, left), NULL);
}

static trop_status learn_half(program *p)
{
    return learn_until(p, p->job->length / 2);
}

static trop_status resume(program *p)
{
    trop_agent_free(p->agent);
    return trop_agent_resume("out/run", NULL, NULL, &p->agent);
}

static trop_status learn_the_rest(program *p)
{
    return learn_until(p, p->job->length);
}

enum { ANEW = 0, RESUME = 4 };
#define STEP(take, recovery) \
    { \
#take, take, recovery \
    }

static const step training[] = {STEP(configure, ANEW),
                                STEP(create, ANEW),
                                STEP(keep_run, ANEW),
                                STEP(learn_half, RESUME),
                                STEP(resume, RESUME),
                                STEP(learn_the_rest, RESUME),
                                {NULL}};

/* Using a finished run. */

static trop_status load(program *p)
{
    trop_agent_free(p->agent);
    return trop_agent_load("finished", NULL, NULL, &p->agent);
}

static trop_status save_a_copy(program *p)
{
    return trop_agent_save(p->agent, "out/copy", true);
}

static trop_status save_the_replay(program *p)
{
    trop_dataset_free(p->dataset);
    TROP_TRY(trop_dataset_from_replay(p->agent, &p->dataset));
    return trop_dataset_save(p->dataset, "out/replay.safetensors");
}

static trop_status export(program *p)
{
    trop_policy_free(p->policy);
    TROP_TRY(trop_policy_load("finished", &p->policy));
    return trop_policy_export_c(p->policy, "out/policy.c", NULL);
}

static trop_status collect(program *p)
{
    trop_dataset_free(p->dataset);
    TROP_TRY(trop_dataset_collect(p->policy, &(trop_env_source){p->job->env},
                                  &(trop_collection){.steps = 30}, NULL, &p->dataset));
    /* A collection that a failure cuts short is kept, so its status must be heeded. */
    return trop_dataset_save(p->dataset, "out/collected.safetensors");
}

static trop_status join_logs(program *p)
{
    trop_dataset_free(p->dataset);
    TROP_TRY(
        trop_dataset_open(&(trop_dataset_source){TROP_WORDS("log.csv", "log.csv")}, &p->dataset));
    return trop_dataset_save(p->dataset, "out/joined.safetensors");
}

static const step shipping[] = {STEP(load, ANEW),
                                STEP(save_a_copy, ANEW),
                                STEP(save_the_replay, ANEW),
                                STEP(export, 3),
                                STEP(collect, 3),
                                STEP(join_logs, 5),
                                {NULL}};

#define REPLAY "learning_starts: 10, batch_size: 4, buffer_size: 30, train_freq: 4, "
#define OFTEN "eval_freq: 16, log_freq: 8}"

static const job jobs[] = {
    {"off_policy", training, "CartPole-v1", "dqn", "{" REPLAY OFTEN, 40},
    {"on_policy", training, "CartPole-v1", "ppo",
     "{n_steps: 12, batch_size: 6, n_epochs: 1, normalize: true, " OFTEN, 40},
    {"recurrent", training, "PendulumNoVel-v1", "sac",
     "{recurrent: lstm, recurrent_size: 2, sequence_length: 4, burn_in: 1, batch_windows: 2, "
     "prioritized_replay: true, " REPLAY OFTEN,
     40},
    {"offline", training, "Pendulum-v1", "iql",
     "{data: log.csv, batch_size: 4, held_out: 0.3, " OFTEN, 40},
    {"hierarchy", training, "GoalPendulum-v0", "hac", "{attempts: 3, " REPLAY OFTEN, 40},
    {"actors", training, "CartPole-v1", "apex", "{actors: 2, chunk_steps: 5, " REPLAY OFTEN, 40,
     true},
    {"replay_files", training, "Quadrotor-v0", "td3",
     "{n_envs: 50, learning_starts: 1e9, buffer_size: 11000, eval_freq: 0, log_freq: 1e6}", 22000},
    {"inheriting", training, "CartPole-v1", "a2c", "{init_from: finished-a2c, " OFTEN, 40},
    {"shipping", shipping, "CartPole-v1"}};

/* What a program leaves in out/. */

static struct {
    uint32_t digest; /* Of all that a seed fixes. */
    char damage[3000];
} seen;

static void look_into(const char *path, trop_bytes file)
{
    bool is_log = trop_has_ending(path, ".csv"), is_stored = trop_has_ending(path, ".safetensors");
    if (trop_has_ending(path, ".partial") ||
        (is_log && file.size && file.data[file.size - 1] != '\n') ||
        (trop_has_ending(path, ".svg") && !memmem(file.data, file.size, "</svg>", 6)))
        trop_append(seen.damage, sizeof seen.damage, "%s is unfinished; ", path);
    if (trop_has_ending(path, "monitor.csv") && file.size &&
        !memmem(file.data, file.size, "\"env_id\": \"", 11))
        trop_append(seen.damage, sizeof seen.damage, "%s names no task; ", path);
    trop_safetensors_file stored = {0};
    if (is_stored && trop_safetensors_open(&stored, path) != TROP_OK)
        trop_append(seen.damage, sizeof seen.damage, "%s; ", trop_last_error());
    trop_safetensors_close(&stored);

    /* Logs and checkpoints hold times. A replay may be cut into other files. */
    uint32_t name = trop_crc32c(0, path, strlen(path));
    for (size_t i = 0; is_log && i < file.size; i++)
        seen.digest += file.data[i] == '\n' ? name : 0;
    if (!is_log && !strstr(path, "checkpoint") && !strstr(path, "events") &&
        !strstr(path, "/replay/"))
        seen.digest += trop_crc32c(name, file.data, file.size);
}

static int look_at_entry(const char *path, const struct stat *info, int type, struct FTW *walk)
{
    (void)info, (void)walk;
    trop_bytes file;
    if (type == FTW_F) {
        assert_ok(trop_map_file(path, &file));
        look_into(path, file);
        trop_unmap_file(file);
    }
    return 0;
}

static void look_at_files(void)
{
    memset(&seen, 0, sizeof seen);
    assert_int_equal(nftw("out", look_at_entry, 8, FTW_PHYS), 0);
}

/* The trials. */

static void end(program *p)
{
    trop_options_free(p->options);
    trop_agent_free(p->agent);
    trop_policy_free(p->policy);
    trop_dataset_free(p->dataset);
    *p = (program){p->job};
}

/* Goes on until a step fails, and leaves *at there. */
static trop_status take_steps(program *p, const step **at)
{
    trop_set_error("");
    for (; (*at)->name; ++*at)
        TROP_TRY((*at)->take(p));
    return TROP_OK;
}

typedef struct {
    const char *name;
    call_kind kind;
    int quick_stride;
    bool insists; /* The program repeats the step that failed, before it gives up. */
} manner;

typedef struct {
    long number; /* Of the call to fail, and then of the one that was. */
    stack_set *tried;
    bool gave_error;
} trial;

#define problem(...) trop_fail(TROP_FAILED, __VA_ARGS__)

static trop_status check_report(call_kind kind, trop_status status)
{
    bool is_right = strstr(trop_last_error(), kind == SYSTEM_CALL ? strerror(EIO) : "memory");
    return is_right ? TROP_OK : problem("it gave status %d and \"%s\"", status, trop_last_error());
}

static trop_status recover(program *p, const step *failed, const manner *how, trop_status status)
{
    TROP_TRY(check_report(how->kind, status));
    if (how->insists)
        failed->take(p);
    end(p);
    look_at_files();
    if (seen.damage[0])
        return problem("%s", seen.damage);
    /* A failure before the first checkpoint leaves the policy, over which no run starts unasked. */
    bool has_only_policy = failed->take == learn_half &&
                           trop_path_exists("out/run/policy.safetensors") &&
                           !trop_path_exists("out/run/checkpoint.safetensors");
    const step *at = p->job->steps + (has_only_policy ? ANEW : failed->recovery);
    return take_steps(p, &at) ? problem("then %s failed: %s", at->name, trop_last_error())
                              : TROP_OK;
}

static trop_status try_fault(const job *work, const manner *how, uint32_t digest, trial *t)
{
    program p = {work};
    const step *at = work->steps;
    remove_scratch_tree("out");
    assert_ok(trop_make_folders("out"));
    plan_fault(how->kind, t->number, t->tried);
    holdings before = held_now();
    trop_status status = take_steps(&p, &at);
    t->number = cancel_fault();
    t->gave_error = status != TROP_OK;
    if (status != TROP_OK)
        status = recover(&p, at, how, status);
    end(&p);
    holdings after = held_now();
    if (status != TROP_OK)
        return problem("in %s, %s", at->name, trop_last_error());
    if (memcmp(&before, &after, sizeof before) != 0)
        return problem("%ld blocks, %ld mappings and %ld descriptors leaked",
                       after.blocks - before.blocks, after.mappings - before.mappings,
                       after.descriptors - before.descriptors);
    look_at_files();
    if (seen.damage[0] || (seen.digest != digest && !work->is_inexact && !how->insists))
        return problem("the files came out otherwise; %s", seen.damage);
    return TROP_OK;
}

static uint32_t undisturbed_digest(const job *work)
{
    program p = {work};
    const step *at = work->steps;
    remove_scratch_tree("out");
    assert_ok(trop_make_folders("out"));
    assert_ok(take_steps(&p, &at));
    end(&p);
    look_at_files();
    assert_string_equal(seen.damage, "");
    return seen.digest;
}

/* Gives the number of problems. */
static int fail_in_turn(const job *work, const manner *how, uint32_t digest, stack_set *tried)
{
    int stride = getenv("TROPISM_FULL") ? 1 : how->quick_stride;
    int faults = 0, errors = 0, problems = 0;
    for (trial t = {0, tried};; t.number += stride, faults++) {
        if (try_fault(work, how, digest, &t) != TROP_OK) {
            print_error("%s %ld: %s\n", how->name, t.number, trop_last_error());
            print_fault();
            problems++;
        }
        errors += t.gave_error;
        if (t.number == NO_FAULT)
            break;
    }
    print_message("failed %d (%s), of which %d gave an error\n", faults, how->name, errors);
    assert_true(errors > 0 || tried);
    return problems;
}

static void fail_each_call(void **state)
{
    static const manner manners[] = {{"system call", SYSTEM_CALL, 3},
                                     {"own allocation", OWN_ALLOCATION, 101},
                                     {"library's allocation", LIBRARY_ALLOCATION, 701},
                                     {"system call, tried again", SYSTEM_CALL, 29, true},
                                     {"own allocation, tried again", OWN_ALLOCATION, 401, true}};
    static stack_set tried[TROP_COUNT(manners)];
    const job *work = *state;
    uint32_t digest = undisturbed_digest(work);
    int problems = 0;
    for (int i = 0; i < TROP_COUNT(manners); i++) {
        bool skips_none = manners[i].kind == SYSTEM_CALL || (work == jobs && !manners[i].insists);
        problems += fail_in_turn(work, &manners[i], digest, skips_none ? NULL : &tried[i]);
    }
    assert_int_equal(problems, 0);
}

static int prepare_inputs(void **state)
{
    (void)state;
    char log[4096] = "episode,obs_0,obs_1,obs_2,action,reward\n";
    for (int i = 0; i < 40; i++)
        trop_append(log, sizeof log, "\"day %d\",0.%d,0.5,%d,0.%d,-1\n", i / 8, i, i % 3, i % 7);
    scratch_file("log.csv", log);
    trop_agent_free(learn(small_agent("dqn", "CartPole-v1", "", scratch_path("finished")), 50));
    trop_agent_free(
        learn(small_agent("a2c", "CartPole-v1", "net_arch=4", scratch_path("finished-a2c")), 50));
    return chdir(scratch_path(""));
}

/* The argument, if any, names the one job to run. */
int main(int count, char **words)
{
    struct CMUnitTest tests[TROP_COUNT(jobs)];
    for (int i = 0; i < TROP_COUNT(jobs); i++)
        tests[i] =
            (struct CMUnitTest){jobs[i].name, fail_each_call, .initial_state = (void *)&jobs[i]};
    if (count > 1)
        cmocka_set_test_filter(words[1]);
    else if (!getenv("TROPISM_FULL"))
        cmocka_set_test_filter("o*_policy");
    return cmocka_run_group_tests(tests, prepare_inputs, NULL);
}
