/* Steady training, with its logs, asks for no memory: not even through the C library. */
#include "run/faults.h"
#include "run/runs.h"

static long requests(void)
{
    return calls_made(OWN_ALLOCATION) + calls_made(LIBRARY_ALLOCATION);
}

static long requests_in(trop_agent *agent, int steps)
{
    long before = requests();
    learn(agent, steps);
    return requests() - before;
}

/* Each call notes its budget and saves the run, which allocates; so more steps must merely cost no
 * more. */
TEST(more_steps_ask_for_no_more_memory)
{
    for (const short_run *run = short_runs; run < short_runs_end; run++) {
        trop_agent *agent = start(run, "eval_freq=0 log_freq=50");
        assert_ok(trop_agent_keep_run(agent, scratch_path("run"), true));
        assert_true(requests_in(agent, 900) > 0);
        long few = requests_in(agent, 6), many = requests_in(agent, 1500);
        if (many > few)
            fail_msg("%s made %ld requests in 1500 steps, and %ld in 6", run->words, many, few);
        trop_agent_free(agent);
    }
}

TEST(without_a_folder_even_evaluations_ask_for_none)
{
    for (const short_run *run = short_runs; run < short_runs_end; run++) {
        trop_agent *agent = learn(start(run, "eval_freq=300"), 400);
        long few = requests_in(agent, 6);
        assert_int_equal(requests_in(agent, 600), few);
        trop_agent_free(agent);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(more_steps_ask_for_no_more_memory),
        cmocka_unit_test(without_a_folder_even_evaluations_ask_for_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
