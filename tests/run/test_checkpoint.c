/* What a checkpoint writes, what it leaves alone, and what it lends to a new run. */
#include <sys/stat.h>
#include <unistd.h>

#include "support/saved_runs.h"

/* Its rows are 109 bytes, so 10,000 steps make a file. Nothing is learned, to be quick. */
static trop_agent *collector(const char *seed, const char *capacity, const char *folder)
{
    char settings[200];
    snprintf(settings, sizeof settings,
             "seed=%s buffer_size=%s n_envs=3 learning_starts=1e9 eval_freq=0 log_freq=1e9 "
             "prioritized_replay=true",
             seed, capacity);
    return small_agent("sac", "Quadrotor-v0", settings, folder);
}

static struct stat facts_of(const char *folder, const char *name)
{
    struct stat info = {0};
    stat(path_in(folder, name), &info);
    return info;
}

static void assert_loads_the_same(const trop_agent *agent, const char *folder)
{
    trop_agent *loaded;
    assert_ok(trop_agent_load(folder, NULL, NULL, &loaded));
    const trop_replay *a = agent->learner->replay, *b = loaded->learner->replay;
    size_t slots = a->ring * a->plan.streams;
    assert_true(memcmp(a->rows, b->rows, slots * a->layout.row_bytes) == 0);
    for (size_t i = 1; i < 2 * slots; i++)
        assert_near(a->priorities.nodes[i], b->priorities.nodes[i], 0);
    trop_agent_free(loaded);
}

TEST(rows_are_written_once_and_removed_once_overwritten)
{
    const char *folder = scratch_path("rows");
    trop_agent *agent = collector("1", "30000", folder);
    assert_ok(trop_agent_learn(agent, 600, NULL));
    assert_false(trop_path_exists(path_in(folder, "replay")));
    assert_in_range(facts_of(folder, "checkpoint.safetensors").st_size, 600 * 109, 200000);
    assert_loads_the_same(agent, folder);

    assert_ok(trop_agent_learn(agent, 12000, NULL));
    struct stat first = facts_of(folder, "replay/000000.safetensors");
    assert_in_range(first.st_size, 12600 * 109, 13600 * 109);
    assert_ok(trop_agent_learn(agent, 12000, NULL));
    assert_int_equal(facts_of(folder, "replay/000000.safetensors").st_ino, first.st_ino);
    assert_in_range(facts_of(folder, "replay/000001.safetensors").st_size, 12000 * 109,
                    13000 * 109);
    assert_loads_the_same(agent, folder);

    trop_agent_free(agent);
    assert_ok(trop_agent_resume(folder, NULL, NULL, &agent));
    const int steps[] = {7000, 13000, 45000, 30};
    for (int i = 0; i < TROP_COUNT(steps); i++) {
        assert_ok(trop_agent_learn(agent, steps[i], NULL));
        assert_loads_the_same(agent, folder);
        assert_int_equal(trop_path_exists(path_in(folder, "replay/000000.safetensors")), i == 0);
    }
    /* The ring is 3.3 MB, and so small a replay is filed 2 MiB at a time. */
    assert_int_equal(agent->replay_files.each->end - agent->replay_files.each->first, 2);
    trop_agent_free(agent);
}

TEST(files_that_are_missing_or_of_another_run_are_refused)
{
    const char *ours = scratch_path("ours"), *theirs = scratch_path("theirs");
    trop_agent *agent = collector("2", "30000", theirs), *loaded;
    assert_ok(trop_agent_learn(agent, 11000, NULL));
    trop_agent_free(agent);
    agent = collector("1", "30000", ours);
    assert_ok(trop_agent_learn(agent, 12000, NULL));

    const char *file = path_in(ours, "replay/000000.safetensors");
    assert_int_equal(rename(path_in(theirs, "replay/000000.safetensors"), file), 0);
    assert_fails(trop_agent_load(ours, NULL, NULL, &loaded), TROP_BAD_INPUT, "are not those");
    assert_fails(trop_agent_load(theirs, NULL, NULL, &loaded), TROP_BAD_INPUT,
                 "000000.safetensors: No such file");
    assert_int_equal(truncate(file, 5000), 0);
    assert_fails(trop_agent_load(ours, NULL, NULL, &loaded), TROP_BAD_INPUT, "truncated");

    /* An agent that still has the rows mends that. */
    assert_ok(trop_agent_save(agent, NULL, false));
    assert_loads_the_same(agent, ours);
    trop_agent_free(agent);
}

TEST(a_copy_replaces_a_run_only_when_asked_and_once_it_is_whole)
{
    const char *folder = scratch_path("copy");
    trop_agent *old = collector("1", "30000", folder), *new = collector("2", "20000", NULL);
    assert_ok(trop_agent_learn(old, 12000, NULL));
    assert_ok(trop_agent_learn(new, 15000, NULL));
    assert_fails(trop_agent_save(new, folder, true), TROP_BAD_INPUT, "another run is using");
    trop_folder_close(&old->folder);
    assert_fails(trop_agent_save(new, folder, false), TROP_BAD_INPUT, "already holds a run");

    /* This lets the replay be written, but not the checkpoint. */
    const char *obstacle = path_in(folder, "checkpoint.safetensors.partial");
    assert_ok(trop_make_folders(obstacle));
    assert_fails(trop_agent_save(new, folder, true), TROP_FAILED, "could not write");
    assert_loads_the_same(old, folder);
    assert_int_equal(rmdir(obstacle), 0);

    assert_ok(trop_agent_save(new, folder, true));
    assert_loads_the_same(new, folder);
    assert_false(trop_path_exists(path_in(folder, "monitor.csv")));
    assert_false(trop_path_exists(path_in(folder, "replay/000000.safetensors")));
    assert_false(trop_path_exists(path_in(folder, "replay/000001.safetensors")));
    trop_agent_free(old);
    trop_agent_free(new);
}

static bool stop_at_once(void *user, const trop_progress *progress)
{
    (void)user, (void)progress;
    return false;
}

TEST(a_state_that_has_met_a_nan_is_never_saved)
{
    const char *folder = scratch_path("nan");
    trop_agent *agent = small_agent("sac", "Pendulum-v1", "", folder);
    assert_ok(trop_agent_learn(agent, 110, NULL));
    agent->actor.options.reward_scale = 1e30;
    assert_fails(trop_agent_learn(agent, 300, NULL), TROP_FAILED, "NaN or infinite");
    assert_fails(trop_agent_learn(agent, 300, &(trop_watcher){stop_at_once}), TROP_FAILED, "NaN");
    assert_fails(trop_agent_save(agent, NULL, false), TROP_FAILED, "NaN");
    trop_agent_free(agent);
    assert_ok(trop_agent_resume(folder, NULL, NULL, &agent));
    assert_int_equal(trop_agent_progress(agent)->steps, 110);
    assert_ok(trop_agent_learn(agent, 100, NULL));
    trop_agent_free(agent);
}

TEST(a_checkpoint_with_an_impossible_time_is_refused)
{
    const char *folder = scratch_path("timeless");
    trop_agent *agent = small_agent("a2c", "CartPole-v1", "", folder);
    agent->folder.started = NAN;
    trop_agent_free(learn(agent, 1));
    assert_fails(trop_agent_resume(folder, NULL, NULL, &agent), TROP_BAD_INPUT, "impossible time");
}

static bool have_same_array(const trop_agent *a, const trop_agent *b, const char *name)
{
    const trop_array *array = stored(a, name);
    return memcmp(array->data, stored(b, name)->data, trop_array_bytes(array)) == 0;
}

TEST(a_new_run_takes_the_critics_if_they_fit)
{
    const char *folder = scratch_path("teacher");
    trop_agent *teacher =
        small_agent("sac", "Pendulum-v1", "critic_arch=8,8 normalize=true", folder);
    assert_ok(trop_agent_learn(teacher, 100, NULL));
    const struct {
        const char *from, *critic_arch, *note;
        bool takes_them;
    } cases[] = {{folder, "8,8", "", true},
                 {path_in(folder, "policy.safetensors"), "8,8", "", false},
                 {folder, "8", "no critics that fit", false},
                 {folder, "8,4", "no critics that fit", false}};
    for (int i = 0; i < TROP_COUNT(cases); i++) {
        char settings[300];
        snprintf(settings, sizeof settings,
                 "init_from=%s critic_arch=%s normalize=true warmup_actions=policy", cases[i].from,
                 cases[i].critic_arch);
        trop_agent *pupil = small_agent("sac", "Pendulum-v1", settings, NULL);
        const char *const *names =
            TROP_WORDS("critic.hidden0.weight", "target_critic.hidden0.weight",
                       "temperature.log_alpha", "returns.spread");
        for (; *names; names++)
            assert_int_equal(have_same_array(teacher, pupil, *names), cases[i].takes_them);
        assert_non_null(strstr(trop_agent_notes(pupil), cases[i].note));
        assert_int_equal(*trop_agent_notes(pupil) != '\0', *cases[i].note != '\0');
        assert_int_equal(pupil->learner->updates, 0);
        trop_agent_free(pupil);
    }
    trop_agent_free(teacher);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_are_written_once_and_removed_once_overwritten),
        cmocka_unit_test(files_that_are_missing_or_of_another_run_are_refused),
        cmocka_unit_test(a_copy_replaces_a_run_only_when_asked_and_once_it_is_whole),
        cmocka_unit_test(a_state_that_has_met_a_nan_is_never_saved),
        cmocka_unit_test(a_checkpoint_with_an_impossible_time_is_refused),
        cmocka_unit_test(a_new_run_takes_the_critics_if_they_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
