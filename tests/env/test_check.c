/* One sound task, into which each test puts one mistake. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "env/helpers.h"
#include "tropism/catalogue.h"
#include "tropism/task_provider.h"

static enum mistake {
    NONE,
    LEAVES_ITS_SPACE,
    DIVIDES_BY_ZERO,
    FORGETS_AN_ENTRY,
    FAILS,
    HAS_ITS_OWN_GENERATOR,
    FORGETS_TO_RESET,
    STARTS_ALIKE,
    NEVER_ENDS,
    ENDS_ONLY_BY_FALLING,
    ENDS_AT_ONCE,
    HAS_NO_BOUNDS,
    HAS_HUGE_BOUNDS,
    IGNORES_ACTIONS,
    IGNORES_ONE_ACTION,
    USES_A_GLOBAL,
    SHOWS_MILLIMETRES,
    PAYS_MILLIONS,
    PAYS_NOTHING,
    SHOWS_TOO_MUCH,
    OUTGROWS_ITS_STATE
} mistake;

typedef struct {
    float position;
    int steps;
} walker;

static walker global_walker;

static void observe(const walker *w, float *observation)
{
    observation[0] = mistake == SHOWS_MILLIMETRES ? 1000 * w->position : w->position;
    if (mistake != FORGETS_AN_ENTRY || w->steps > 0)
        observation[1] = mistake == LEAVES_ITS_SPACE && w->steps == 20 ? 1.5F : 0;
    if (mistake == SHOWS_TOO_MUCH && w->steps == 20)
        observation[4] = 0;
}

static void reset(void *state, trop_task_context *context, float *observation)
{
    static int draws;
    walker *w = mistake == USES_A_GLOBAL ? &global_walker : state;
    float start = mistake == STARTS_ALIKE ? 0 : (float)context->uniform(context, -1, 1);
    if (mistake == HAS_ITS_OWN_GENERATOR)
        start = sinf((float)draws++);
    *w = (walker){.position = mistake == FORGETS_TO_RESET ? w->position + start : start};
    observe(w, observation);
}

static trop_task_result step(void *state, trop_task_context *context, const float *action,
                             float *observation)
{
    walker *w = mistake == USES_A_GLOBAL ? &global_walker : state;
    if (mistake != IGNORES_ACTIONS)
        w->position += action[0] + (mistake == IGNORES_ONE_ACTION ? 0 : action[1]);
    w->steps++;
    observe(w, observation);
    if (mistake == FAILS)
        context->error = "the simulator is not running";
    float reward = mistake == DIVIDES_BY_ZERO ? 1 / (float)(9 - w->steps) : w->position;
    bool fell = mistake == ENDS_ONLY_BY_FALLING && fabsf(w->position) > 3;
    if (mistake == PAYS_MILLIONS || mistake == PAYS_NOTHING)
        reward *= mistake == PAYS_MILLIONS ? 1e6F : 0;
    return (trop_task_result){.reward = reward, .terminated = fell || mistake == ENDS_AT_ONCE};
}

static char found[4096];

static void note(void *user, const trop_finding *finding)
{
    (void)user;
    assert_true(strlen(finding->cure) > 0);
    snprintf(found, sizeof found, "%s: %s", finding->is_error ? "error" : "warning",
             finding->problem);
}

static trop_check_summary check(enum mistake chosen)
{
    mistake = chosen;
    float bound = mistake == HAS_NO_BOUNDS ? INFINITY : mistake == HAS_HUGE_BOUNDS ? FLT_MAX : 1;
    trop_task task = {
        .version = TROP_TASK_VERSION,
        .observation = {2, FLOATS(-INFINITY, -1), FLOATS(INFINITY, 1), false},
        .action = {2, FLOATS(-1, -bound), FLOATS(1, bound), false},
        .max_episode_steps = mistake == NEVER_ENDS || mistake == ENDS_ONLY_BY_FALLING ? 0 : 20,
        .state_bytes = mistake == OUTGROWS_ITS_STATE ? sizeof(float) : sizeof(walker),
        .reset = reset,
        .step = step,
    };
    trop_env_provider provider = trop_task_provider(&task);
    trop_check_summary summary;
    found[0] = '\0';
    assert_ok(trop_env_check(&(trop_env_source){"walker", NULL, &provider},
                             (trop_finding_sink){note, NULL}, &summary));
    return summary;
}

TEST(a_sound_task_has_no_findings)
{
    trop_check_summary summary = check(NONE);
    assert_string_equal(found, "");
    assert_int_equal(summary.steps, 20 * summary.episodes);
}

TEST(each_mistake_gives_its_own_finding_alone)
{
    static const char *const expected[] = {
        [LEAVES_ITS_SPACE] = "error: entry 1 of the observation was 1.5, outside its space of -1",
        [DIVIDES_BY_ZERO] = "error: in copy 0 of walker, at step 9, the reward is inf",
        [FORGETS_AN_ENTRY] = "error: in copy 0 of walker, at its reset, entry 1 of the observation",
        [FAILS] = "error: walker, copy 0: the simulator is not running",
        [HAS_ITS_OWN_GENERATOR] = "error: the same seed and actions gave two different runs",
        [FORGETS_TO_RESET] = "warning: state survives a reset",
        [STARTS_ALIKE] = "warning: the seed is ignored",
        [NEVER_ENDS] = "error: no episode ended in 30000 steps",
        [ENDS_ONLY_BY_FALLING] = "warning: there is no time limit",
        [ENDS_AT_ONCE] = "warning: every episode ended at its first step",
        [HAS_NO_BOUNDS] = "error: entry 1 of the action is from -inf to inf",
        [HAS_HUGE_BOUNDS] = "error: entry 1 of the action is from -3.40",
        [IGNORES_ACTIONS] = "error: the action had no effect",
        [IGNORES_ONE_ACTION] = "warning: entry 1 of the action had no effect",
        [USES_A_GLOBAL] = "error: the copies share state",
        [SHOWS_MILLIMETRES] = "warning: entry 0 of the observation reached",
        [PAYS_MILLIONS] = "warning: a reward reached",
        [PAYS_NOTHING] = "warning: every reward was 0",
        [SHOWS_TOO_MUCH] = "error: the task writes 5 entries of the observation, but declares 2",
        [OUTGROWS_ITS_STATE] = "error: the task writes at least",
    };
    for (int i = NONE + 1; i < TROP_COUNT(expected); i++) {
        trop_check_summary summary = check(i);
        found[strlen(expected[i])] = '\0';
        assert_string_equal(found, expected[i]);
        assert_int_equal(summary.errors, expected[i][0] == 'e');
        assert_int_equal(summary.warnings, expected[i][0] == 'w');
    }
}

TEST(an_environment_that_will_not_open_is_a_failure)
{
    trop_check_summary summary;
    assert_fails(trop_env_check(&(trop_env_source){.id = "Pendulm-v1"},
                                (trop_finding_sink){note, NULL}, &summary),
                 TROP_BAD_INPUT, "did you mean");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sound_task_has_no_findings),
        cmocka_unit_test(each_mistake_gives_its_own_finding_alone),
        cmocka_unit_test(an_environment_that_will_not_open_is_a_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
