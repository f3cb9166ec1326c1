/* Actors on threads. make test-full also runs this under ThreadSanitizer. */
#include <dirent.h>
#include <stdatomic.h>

#include "run/crew/crew.h"
#include "support/agents.h"
#include "tropism/task_provider.h"

#define SMALL " net_arch=8 n_eval_episodes=1 "
#define REPLAY SMALL "batch_size=8 buffer_size=600 learning_starts=40 chunk_steps=10 "
#define UNROLLS SMALL "n_envs=2 n_steps=5 batch_unrolls=4 "

static int count_threads(void)
{
    int count = 0;
    DIR *tasks = opendir("/proc/self/task");
    assert_non_null(tasks);
    for (const struct dirent *entry; (entry = readdir(tasks));)
        count += entry->d_name[0] != '.';
    closedir(tasks);
    return count;
}

static int count_lines(const char *name)
{
    int lines = 0;
    FILE *file = fopen(scratch_path(name), "r");
    assert_non_null(file);
    for (int c; (c = fgetc(file)) != EOF;)
        lines += c == '\n';
    fclose(file);
    return lines;
}

TEST(every_kind_of_learner_trains_saves_and_resumes)
{
    static const char *const runs[][2] = {
        {"CartPole-v1", "apex" REPLAY "normalize=true n_envs=2"},
        {"ConnectFour-v0", "apex" REPLAY "recurrent=gru recurrent_size=4 sequence_length=6 "
                           "burn_in=2 batch_windows=2"},
        {"BitFlip-v0", "dqn" REPLAY "her=true"},
        {"Pendulum-v1", "ddpg" REPLAY "noise_type=ornstein-uhlenbeck data=random data_share=0.5"},
        {"Pendulum-v1", "td3" REPLAY},
        {"Pendulum-v1", "sac" REPLAY "use_sde=true prioritized_replay=true initial_priority=error"},
        {"Pendulum-v1", "impala" UNROLLS "recurrent=lstm recurrent_size=4 samples_per_insert=2"},
        {"PixelPong-v0", "impala" UNROLLS "frame_stack=2 cnn_features=4"},
    };
    for (int i = 0; i < TROP_COUNT(runs); i++) {
        trop_agent *agent = agent_on((trop_env_source){runs[i][0]},
                                     "%s actors=3 eval_freq=150 log_freq=50", runs[i][1]);
        uint64_t untrained = policy_digest(agent->policy);
        assert_ok(trop_agent_keep_run(agent, scratch_path("run"), true));
        learn(agent, 200);
        uint64_t trained = policy_digest(agent->policy);
        trop_progress before = *trop_agent_progress(agent);
        int64_t held = agent->learner->replay->steps;
        assert_true(trained != untrained);
        trop_agent_free(agent);

        assert_ok(trop_agent_resume(scratch_path("run"), NULL, NULL, &agent));
        assert_int_equal(policy_digest(agent->policy), trained);
        assert_int_equal(agent->learner->replay->steps, held);
        learn(agent, 100);
        const trop_progress *after = trop_agent_progress(agent);
        const trop_crew_status *crew = trop_agent_crew_status(agent);
        assert_true(after->updates > before.updates);
        assert_int_equal(crew->actors[0].steps + crew->actors[1].steps + crew->actors[2].steps,
                         after->steps);
        assert_int_equal(count_lines("run/actors.csv") - 1,
                         3 * (count_lines("run/progress.csv") - 1));
        assert_int_equal(count_lines("run/monitor.csv") - 2, after->episodes);
        trop_agent_free(agent);
    }
}

static _Atomic int64_t steps_taken;
static int64_t failing_step;

static void reset(void *state, trop_task_context *context, float *observation)
{
    (void)state, (void)context;
    *observation = 0;
}

static trop_task_result step(void *state, trop_task_context *context, const float *action,
                             float *observation)
{
    (void)state, (void)context;
    *observation = ++steps_taken == failing_step ? NAN : 0;
    return (trop_task_result){*action, .terminated = true};
}

/* A bandit that pays the number of the arm, and counts all its steps. */
static trop_env_source bandit(int64_t fails_at)
{
    static const float low = 0, high = 1;
    static const trop_task task = {.version = TROP_TASK_VERSION,
                                   .observation = {.size = 1},
                                   .action = {1, &low, &high, true},
                                   .state_bytes = 1,
                                   .reset = reset,
                                   .step = step};
    static trop_env_provider provider;
    provider = trop_task_provider(&task);
    steps_taken = 0;
    failing_step = fails_at;
    return (trop_env_source){"bandit", .provider = &provider};
}

static bool is_in_step(void *user, const trop_progress *progress)
{
    (void)user;
    assert_in_range(steps_taken - progress->steps, 0, 4 * 10);
    return progress->steps < 500;
}

static bool goes_on(void *user, const trop_progress *progress)
{
    (void)user, (void)progress;
    return true;
}

TEST(actors_are_never_more_than_a_chunk_each_ahead_and_stop_when_asked)
{
    trop_agent *agent =
        agent_on(bandit(0), "apex" REPLAY "actors=4 samples_per_insert=64 eval_freq=0 threads=1");
    int threads = count_threads();
    trop_watcher watcher = {goes_on, .on_steps = is_in_step, .period = 1};
    assert_fails(trop_agent_learn(agent, 100000, &watcher), TROP_INTERRUPTED, "after 500 steps");
    assert_int_equal(agent->learner->updates, 460 * 64 / 8);
    /* A thread that has been joined may be listed for a moment more. */
    for (int i = 0; i < 1000 && count_threads() > threads; i++)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    assert_int_equal(count_threads(), threads);
    trop_agent_free(agent);
}

TEST(actors_come_to_play_what_the_learner_has_found)
{
    trop_agent *agent =
        agent_on(bandit(0), "impala" UNROLLS "actors=3 learning_rate=0.05 eval_freq=0");
    const trop_crew_status *crew = trop_agent_crew_status(learn(agent, 3000));
    double paid = 0;
    for (int i = 0; i < 3; i++) {
        const trop_actor_status *actor = &crew->actors[i];
        paid += actor->steps ? actor->action_shares[1] * (double)actor->steps : 0;
    }
    assert_true(trop_agent_progress(agent)->recent_return > 0.9);
    assert_true(paid > 0.7 * 3000);
    trop_agent_free(agent);
}

TEST(an_environment_that_fails_names_its_actor_and_the_run_can_go_on)
{
    trop_env_source env = bandit(150);
    trop_agent *agent = agent_on(env, "impala" UNROLLS "actors=3 eval_freq=0");
    assert_ok(trop_agent_keep_run(agent, scratch_path("failed"), true));
    assert_fails(trop_agent_learn(agent, 100000000, NULL), TROP_FAILED, "in actor ");
    assert_non_null(strstr(trop_last_error(), "of bandit"));
    assert_non_null(strstr(trop_last_error(), "NaN"));
    int64_t steps = trop_agent_progress(agent)->steps;
    trop_agent_free(agent);
    assert_ok(trop_agent_resume(scratch_path("failed"), &env, NULL, &agent));
    assert_int_equal(trop_agent_progress(agent)->steps, steps);
    trop_agent_free(learn(agent, 100));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_learner_trains_saves_and_resumes),
        cmocka_unit_test(actors_are_never_more_than_a_chunk_each_ahead_and_stop_when_asked),
        cmocka_unit_test(actors_come_to_play_what_the_learner_has_found),
        cmocka_unit_test(an_environment_that_fails_names_its_actor_and_the_run_can_go_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
