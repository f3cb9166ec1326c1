#include "data/replay.h"
#include "support/check.h"

enum { BATCH = 500 };

typedef struct {
    trop_store store;
    trop_chunk chunk;
    trop_replay replay;
    trop_transitions drawn;
} rig;

static void rig_open(rig *r, trop_replay_plan plan)
{
    trop_layout layout = trop_layout_for((trop_percept_shape){1, 1}, 1, 0, TROP_FOR_REPLAY);
    plan.streams = TROP_MAX(1, plan.streams);
    plan.n_steps = TROP_MAX(1, plan.n_steps);
    plan.gamma = 0.5;
    *r = (rig){0};
    assert_ok(trop_chunk_init(&r->chunk, &r->store, layout, plan.streams, 1));
    assert_ok(trop_replay_init(&r->replay, layout, &plan, 0));
    assert_ok(trop_transitions_init(&r->drawn, &r->store.arena, &layout, BATCH));
}

static void rig_close(rig *r)
{
    trop_replay_free(&r->replay);
    trop_store_free(&r->store);
}

/* A step from `from` to from + 1, whose action is -from and whose reward is 1. */
static void add(rig *r, int stream, int from, trop_row_kind kind)
{
    float observation = (float)from, action = -observation, next = observation + 1;
    trop_chunk_add(&r->chunk, stream, &(trop_step){&observation, &action, 0, 1, &next, kind});
    trop_replay_add(&r->replay, &r->chunk);
    trop_chunk_clear(&r->chunk);
}

static double share_from(const rig *r, int observation)
{
    double count = 0;
    for (int i = 0; i < BATCH; i++)
        count += r->drawn.observation[i] == (float)observation;
    return count / BATCH;
}

TEST(an_episodes_last_observation_survives_when_the_ring_wraps)
{
    for (int capacity = 1; capacity <= 8; capacity++) {
        rig r;
        rig_open(&r, (trop_replay_plan){.capacity = capacity, .is_prioritised = capacity % 2});
        for (int step = 0; step < 30; step++) {
            add(&r, 0, step % 2, step % 2 ? TROP_ROW_TRUNCATED : TROP_ROW_OPEN);
            trop_replay_sample(&r.replay, &r.drawn, 1);
            assert_true(step == 0 || capacity < 3 || share_from(&r, 1) > 0);
            for (int i = 0; i < BATCH; i++) {
                assert_in_range(r.drawn.observation[i], 0, 1);
                assert_near(r.drawn.next_observation[i], r.drawn.observation[i] + 1, 0);
                assert_near(r.drawn.action[i], -r.drawn.observation[i], 0);
                assert_near(r.drawn.discount[i], 0.5, 0);
            }
        }
        rig_close(&r);
    }
}

static double three_step_target(int length, trop_row_kind ending)
{
    rig r;
    rig_open(&r, (trop_replay_plan){.capacity = 100, .n_steps = 3});
    for (int step = 0; step < 2 * length; step++)
        add(&r, 0, step % length, step % length == length - 1 ? ending : TROP_ROW_OPEN);
    r.drawn.count = 1;
    trop_replay_gather(&r.replay, &r.drawn);
    assert_near(*r.drawn.next_observation, TROP_MIN(3, length), 0);
    double target = *r.drawn.reward + *r.drawn.discount * 8;
    rig_close(&r);
    return target;
}

TEST(an_n_step_target_discounts_by_the_steps_that_it_really_spans)
{
    assert_near(three_step_target(10, TROP_ROW_TERMINATED), 2.75, 0);
    assert_near(three_step_target(2, TROP_ROW_TRUNCATED), 3.5, 0);
    assert_near(three_step_target(2, TROP_ROW_TERMINATED), 1.5, 0);
}

TEST(no_window_joins_the_newest_rows_to_the_oldest)
{
    rig r;
    rig_open(&r, (trop_replay_plan){.capacity = 7, .n_steps = 3});
    for (int step = 0; step < 30; step++) {
        add(&r, 0, step, TROP_ROW_OPEN);
        trop_replay_sample(&r.replay, &r.drawn, 1);
        assert_int_equal(r.replay.steps, TROP_MIN(step + 1, 7));
        for (int i = 0; i < BATCH; i++) {
            double from = r.drawn.observation[i], span = fmin(3, step + 1 - from);
            assert_true(from > step - 7 && from <= step);
            assert_near(r.drawn.next_observation[i], from + span, 0);
            assert_near(r.drawn.discount[i], pow(0.5, span), 0);
            assert_near(r.drawn.reward[i], 2 - 2 * pow(0.5, span), 0);
        }
    }
    rig_close(&r);
}

TEST(a_restart_from_outside_ends_the_episode_before_it)
{
    rig r;
    rig_open(&r, (trop_replay_plan){.capacity = 10, .n_steps = 3});
    add(&r, 0, 0, TROP_ROW_OPEN);
    add(&r, 0, 50, TROP_ROW_OPEN);
    trop_replay_sample(&r.replay, &r.drawn, 1);
    for (int i = 0; i < BATCH; i++)
        assert_near(r.drawn.next_observation[i], r.drawn.observation[i] + 1, 0);
    assert_near(share_from(&r, 0), 0.5, 0.1);
    rig_close(&r);
}

TEST(every_step_is_as_likely_though_streams_differ_in_length)
{
    rig r;
    rig_open(&r, (trop_replay_plan){.capacity = 100, .streams = 2});
    add(&r, 0, 100, TROP_ROW_OPEN);
    for (int step = 0; step < 4; step++)
        add(&r, 1, step, step == 1 ? TROP_ROW_TERMINATED : TROP_ROW_OPEN);
    trop_replay_sample(&r.replay, &r.drawn, 1);
    assert_near(share_from(&r, 100), 0.2, 0.06);
    for (int step = 0; step < 4; step++)
        assert_near(share_from(&r, step), 0.2, 0.06);
    rig_close(&r);
}

TEST(priorities_set_how_often_a_step_is_drawn_and_its_weight)
{
    const double errors[] = {0, -3, 15, 8}, priorities[] = {1, 2, 4, 3, 4};
    rig r;
    rig_open(
        &r, (trop_replay_plan){.capacity = 10, .is_prioritised = true, .alpha = 0.5, .epsilon = 1});
    for (int step = 0; step < 4; step++) {
        add(&r, 0, step, TROP_ROW_OPEN);
        trop_replay_prioritise(&r.replay, (trop_row_id){0, step}, errors[step]);
    }
    add(&r, 0, 4, TROP_ROW_OPEN); /* It gets the highest so far. */
    trop_replay_sample(&r.replay, &r.drawn, 0.7);
    for (int step = 0; step < 5; step++)
        assert_near(share_from(&r, step), priorities[step] / 14, 2.0 / BATCH);
    for (int i = 0; i < BATCH; i++)
        assert_near(r.drawn.weight[i], pow(priorities[(int)r.drawn.observation[i]], -0.7), 1e-6);
    rig_close(&r);
}

TEST(a_late_priority_for_an_overwritten_row_is_dropped)
{
    rig r;
    rig_open(&r, (trop_replay_plan){.capacity = 4, .is_prioritised = true, .alpha = 1});
    for (int step = 0; step < 6; step++)
        add(&r, 0, step, TROP_ROW_OPEN);
    trop_replay_prioritise(&r.replay, (trop_row_id){0, 0}, 1000);
    trop_replay_prioritise(&r.replay, (trop_row_id){0, 1}, 1000);
    assert_near(trop_sum_tree_total(&r.replay.priorities), 4, 0);
    trop_replay_prioritise(&r.replay, (trop_row_id){0, 2}, 1000);
    assert_near(trop_sum_tree_total(&r.replay.priorities), 1003, 0);
    rig_close(&r);
}

TEST(a_sum_tree_does_not_drift_or_land_on_an_empty_slot)
{
    static double nodes[2 * 1024];
    trop_sum_tree tree = {1024, nodes};
    trop_random random = trop_random_stream(0, "priorities");
    for (int i = 0; i < 1000000; i++) {
        trop_sum_tree_set(&tree, i % 100, pow(10, trop_random_uniform(&random, -6, 6)));
        double total = trop_sum_tree_total(&tree);
        if (i % 97 == 0 && i > 100) {
            assert_in_range(trop_sum_tree_find(&tree, total), 0, 99);
            assert_in_range(trop_sum_tree_find(&tree, trop_random_uniform(&random, 0, total)), 0,
                            99);
        }
    }
    double sum = 0;
    for (int leaf = 0; leaf < 100; leaf++)
        sum += trop_sum_tree_get(&tree, leaf);
    assert_near(trop_sum_tree_total(&tree) / sum, 1, 1e-6);
    assert_int_equal(trop_sum_tree_find(&tree, 2 * sum), 99);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_episodes_last_observation_survives_when_the_ring_wraps),
        cmocka_unit_test(an_n_step_target_discounts_by_the_steps_that_it_really_spans),
        cmocka_unit_test(no_window_joins_the_newest_rows_to_the_oldest),
        cmocka_unit_test(a_restart_from_outside_ends_the_episode_before_it),
        cmocka_unit_test(every_step_is_as_likely_though_streams_differ_in_length),
        cmocka_unit_test(priorities_set_how_often_a_step_is_drawn_and_its_weight),
        cmocka_unit_test(a_late_priority_for_an_overwritten_row_is_dropped),
        cmocka_unit_test(a_sum_tree_does_not_drift_or_land_on_an_empty_slot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
