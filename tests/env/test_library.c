#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/maths.h"
#include "env/helpers.h"
#include "tropism/catalogue.h"

#define EXAMPLE LIBRARIES "/ball_and_beam.so"

TEST(a_bare_name_is_a_file_in_this_folder)
{
    assert_int_equal(chdir(LIBRARIES), 0);
    trop_env *env = start_env((trop_env_source){.id = "ball_and_beam.so"}, 1, 0);
    assert_string_equal(env->origin, "library");
    assert_string_equal(env->id, "ball_and_beam.so");
    assert_non_null(env->state);
    assert_int_equal(chdir("/"), 0);
    assert_ok(TRY_OPEN(.id = env->address));
    trop_env_close(env);
}

static const char *half_copied_example(void)
{
    const char *path = scratch_path("half.so");
    char start[2000];
    FILE *from = fopen(EXAMPLE, "rb"), *to = fopen(path, "wb");
    assert_int_equal(fwrite(start, fread(start, 1, sizeof start, from), 1, to), 1);
    fclose(from);
    fclose(to);
    return path;
}

TEST(a_bad_library_gets_a_message)
{
    assert_fails(TRY_OPEN(.id = scratch_path("absent.so")), TROP_BAD_INPUT, "No such file");
    assert_fails(TRY_OPEN(.id = scratch_file("text.so", "int main;")), TROP_BAD_INPUT,
                 "cannot be loaded as a library");
    assert_int_equal(mkdir(scratch_path("folder.so"), 0700), 0);
    assert_fails(TRY_OPEN(.id = scratch_path("folder.so")), TROP_BAD_INPUT, "is not a file");
    assert_fails(TRY_OPEN(.id = half_copied_example()), TROP_BAD_INPUT, "is cut short");
    assert_fails(TRY_OPEN(.id = LIBRARIES "/no_entry.so"), TROP_BAD_INPUT, "lacks the entry point");
    assert_fails(TRY_OPEN(.id = LIBRARIES "/next_version.so"), TROP_BAD_INPUT,
                 "has interface version 3, but this tropism reads 1 to 2");
}

static void refuse_finding(void *user, const trop_finding *finding)
{
    fail_msg("%s: %s", (const char *)user, finding->problem);
}

TEST(the_example_and_the_built_in_tasks_pass_the_check)
{
    const char *id = EXAMPLE;
    for (size_t i = 0; id; id = trop_builtin_id(i++)) {
        trop_check_summary summary;
        trop_finding_sink sink = {refuse_finding, (void *)id};
        assert_ok(trop_env_check(&(trop_env_source){.id = id}, sink, &summary));
        assert_true(summary.steps > 2000 && summary.episodes > 0);
    }
}

TEST(a_linear_controller_solves_the_example)
{
    trop_env *env = start_env((trop_env_source){.id = EXAMPLE}, 1, 0);
    for (int step = 0; step < 2000; step++) {
        const float *seen = env->observation;
        float action = trop_clampf(4 * seen[3] - 3 * seen[1] - 2 * seen[2], -1, 1);
        assert_ok(trop_env_step(env, &action));
        assert_false(env->results.outcome[0] & TROP_TERMINATED);
        if (step % 100 == 99)
            assert_near(env->results.reward[0], 1, 0.02);
    }
    trop_env_close(env);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bare_name_is_a_file_in_this_folder),
        cmocka_unit_test(a_bad_library_gets_a_message),
        cmocka_unit_test(the_example_and_the_built_in_tasks_pass_the_check),
        cmocka_unit_test(a_linear_controller_solves_the_example),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
