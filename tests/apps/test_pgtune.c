/* The parts of tropism-pgtune that need no server. tests/python/test_pgtune*.py have the rest. */
#include <math.h>

#include "base/random.h"
#include "chooser.h"
#include "interval.h"
#include "predictor.h"
#include "reward.h"
#include "support/check.h"

/* From scipy.stats.t.interval on the logarithms. */
TEST(intervals_are_students)
{
    const double ratios[] = {1.31, 1.18, 1.44, 1.27, 1.36};
    interval one = interval_of(ratios, 5, 1), three = interval_of(ratios, 5, 3);
    assert_near(one.ratio, 1.30909657, 1e-6);
    assert_near(one.low, 1.19334163, 1e-6);
    assert_near(one.high, 1.43607982, 1e-6);
    assert_near(three.low, 1.14713316, 1e-6);
    assert_near(interval_of((double[]){1.2, 1.5}, 2, 1).high, 5.53752227, 1e-6);
}

TEST(rewards_follow_cdbtune)
{
    const speed baseline = {100, 10}, better = {150, 8}, worse = {50, 15};
    assert_near(reward_for(baseline, better, baseline), 0, 0);
    assert_near(reward_for(better, baseline, baseline), log1p(0.4 * 1.25 * 1.5 + 0.6 * 0.44 * 1.2),
                1e-12);
    assert_near(reward_for(better, better, baseline), log1p(0.4 * 1.25 + 0.6 * 0.44), 1e-12);
    assert_near(reward_for(worse, baseline, baseline), -log1p(1.25 * 1.5), 1e-12);
    assert_near(reward_for((speed){1e-3, 1e6}, better, baseline), WORST_REWARD, 0);
    assert_near(reward_for((speed){NAN, NAN}, better, baseline), WORST_REWARD, 0);
}

TEST(actions_give_round_values_on_a_log_scale)
{
    const knob pages = {.is_whole = true, .unit = {8192, BYTES}, .least = 2048, .most = 524288};
    assert_string_equal(knob_text(&pages, knob_value(&pages, -1)).text, "16MB");
    assert_string_equal(knob_text(&pages, knob_value(&pages, 0)).text, "260MB");
    assert_string_equal(knob_text(&pages, knob_value(&pages, 1)).text, "4GB");
    assert_near(knob_action(&pages, knob_parse(&pages, "256 mb")), 0, 1e-6);
    assert_true(isnan(knob_parse(&pages, "5s")));
    const knob from_zero = {.is_whole = true, .unit = {1}, .least = 0, .most = 99};
    assert_string_equal(knob_text(&from_zero, knob_value(&from_zero, -1)).text, "0");
    assert_near(knob_value(&from_zero, 0), 9, 0);
}

TEST(speed_weighs_scripts_by_their_shares)
{
    const char *file = scratch_file("log", "0 1 900000 0 100 0\n" /* Warming up. */
                                           "0 2 1000 0 101 0\n0 3 3000 0 101 5000\n"
                                           "0 4 failed 1 101 0\n0 5 50000 1 102 0\n");
    static timings t;
    assert_ok(timings_add_log(&t, file, 100));
    const workload w = {.scripts = {{.share = 0.9}, {.share = 0.08}, {.share = 0.02}}, .count = 3};
    speed found = timings_speed(&t, &w, (double[]){1, 1, 0.2}, 2);
    assert_near(found.throughput, 2 / (0.9 * 0.002 + 0.08 * 0.05 + 0.02 * 0.2), 1e-6);
    assert_near(found.latency, 50, 0.5);
}

enum { KNOBS = 15 };

/* A made-up server on which three knobs matter. Which way the first should go depends on whether
 * the workload writes, which its plans and counters show. */
static double true_gain(const float *a, bool writes)
{
    return exp((writes ? 0.2 : -0.2) * a[0] + 0.15 * a[1] - 0.2 * pow(a[2] - 0.3, 2) + 0.018);
}

static void add_measured(experience *e, trial *t, bool writes, trop_random *noise)
{
    double gain = true_gain(t->action, writes) * exp(0.08 * trop_random_normal(noise));
    double size = exp(trop_random_uniform(noise, 2, 3));
    t->speed = (speed){100 * gain, 10 / gain};
    for (int i = 0; i < COUNTERS; i++)
        t->counters[i] = t->plan[i] = i % 2 == writes ? 100 * size : 0;
    assert_ok(experience_add(e, t));
}

static void add_run(experience *e, chooser c, int trials, bool writes)
{
    trop_random noise = trop_random_stream(c.seed, "noise");
    int inherited = e->count;
    trial t = {BASELINE};
    add_measured(e, &t, writes, &noise);
    for (int i = 0; i < trials; i++) {
        assert_ok(choose_trial(&c, e, inherited, &t));
        add_measured(e, &t, writes, &noise);
    }
}

TEST(a_warm_agent_suits_its_first_trial_to_the_workload)
{
    for (int run = 0; run < 4; run++) {
        int method = (int[]){SAC, SAC, TD3, DDPG}[run];
        bool writes = run % 2;
        experience e = {0};
        for (int earlier = 0; earlier < 8; earlier++)
            add_run(&e, (chooser){RANDOM_SEARCH, 10 * run + earlier, KNOBS}, 24, earlier % 2);
        int inherited = e.count;
        add_run(&e, (chooser){RANDOM_SEARCH, 99, KNOBS}, 0, writes);
        trial t = {RANDOM};
        for (chooser c = {method, 0, KNOBS}; t.kind != PREDICTED; c.seed++)
            assert_ok(choose_trial(&c, &e, inherited, &t));
        assert_true(true_gain(t.action, writes) >
                    1.15); /* At random it is 0.95, and at best 1.44. */

        predictor_score score;
        assert_ok(predictor_check(&e, inherited, 0, &score));
        assert_true(score.error < 0.1 * score.error_of_mean);
        experience_free(&e);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intervals_are_students),
        cmocka_unit_test(rewards_follow_cdbtune),
        cmocka_unit_test(actions_give_round_values_on_a_log_scale),
        cmocka_unit_test(speed_weighs_scripts_by_their_shares),
        cmocka_unit_test(a_warm_agent_suits_its_first_trial_to_the_workload),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
