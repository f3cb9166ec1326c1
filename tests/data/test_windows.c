/* What a replay makes of earlier rows: stacked frames, and windows. */
#include "data/windows.h"
#include "support/check.h"

enum { STREAMS = 2, EPISODE = 4, DRAWS = 64 };

typedef struct {
    trop_store store;
    trop_chunk chunk;
    trop_replay replay;
    int steps;
} rig;

static void rig_open(rig *r, trop_percept_shape percept, trop_replay_plan plan)
{
    trop_layout layout = trop_layout_for(percept, 1, percept.action_size, TROP_FOR_REPLAY);
    plan.streams = STREAMS;
    plan.gamma = 0.5;
    *r = (rig){0};
    assert_ok(trop_chunk_init(&r->chunk, &r->store, layout, STREAMS, 1));
    assert_ok(trop_replay_init(&r->replay, layout, &plan, 0));
}

static void rig_close(rig *r)
{
    trop_replay_free(&r->replay);
    trop_store_free(&r->store);
}

/* An observation is 1000 * stream + 10 * episode + 1 + time. The action on it is its negative, the
 * state before it is its double, and every reward is 1. Odd episodes terminate. */
static void step(rig *r)
{
    int episode = r->steps / EPISODE, time = r->steps % EPISODE;
    trop_row_kind end = episode % 2 ? TROP_ROW_TERMINATED : TROP_ROW_TRUNCATED;
    for (int stream = 0; stream < STREAMS; stream++) {
        float x = (float)(1000 * stream + 10 * episode + 1 + time);
        trop_chunk_add(&r->chunk, stream,
                       &(trop_step){&x, &(float){-x}, 0, 1, &(float){x + 1},
                                    time + 1 == EPISODE ? end : TROP_ROW_OPEN, &(float){2 * x},
                                    &(float){2 * x + 2}});
    }
    trop_replay_add(&r->replay, &r->chunk);
    trop_chunk_clear(&r->chunk);
    r->steps++;
}

static int time_of(float observation)
{
    return (int)observation % 10 - 1;
}

static void check_percept(const float *percept, trop_percept_shape shape)
{
    int time = time_of(percept[0]);
    for (int age = 1; age < shape.frames; age++)
        assert_near(percept[age], age <= time ? percept[0] - (float)age : 0, 0);
    if (shape.action_size) {
        assert_near(percept[shape.frames], time ? 1 - percept[0] : 0, 0);
        assert_near(percept[shape.frames + 1], time > 0, 0);
    }
}

TEST(frames_are_stored_once_and_stacked_within_their_episode_as_the_ring_wraps)
{
    const trop_percept_shape shape = {1, 3};
    for (int capacity = 1; capacity <= 14; capacity++) {
        rig r;
        rig_open(&r, shape,
                 (trop_replay_plan){capacity, .n_steps = 2, .is_prioritised = capacity % 2});
        assert_int_equal(r.replay.layout.observation.bytes, sizeof(float));
        trop_transitions drawn;
        assert_ok(trop_transitions_init(&drawn, &r.store.arena, &r.replay.layout, DRAWS));
        while (r.steps < 30) {
            step(&r);
            trop_replay_sample(&r.replay, &drawn, 1);
            for (size_t i = 0; i < DRAWS; i++) {
                check_percept(drawn.observation + 3 * i, shape);
                check_percept(drawn.next_observation + 3 * i, shape);
            }
        }
        rig_close(&r);
    }
}

enum { BURN_IN = 3, LENGTH = 6, AHEAD = 2 };
static const trop_percept_shape recurrent = {1, 2, 1};

static const float *percept_at(const trop_windows *w, float row)
{
    return w->percepts + (size_t)((int)row + BURN_IN * w->count) * trop_percept_size(recurrent);
}

static void check_transition(const trop_windows *w, int i, float newest)
{
    const trop_transitions *t = &w->transitions;
    const float *here = percept_at(w, w->row[i]), *next = percept_at(w, w->next_row[i]);
    check_percept(here, recurrent);
    check_percept(next, recurrent);
    int steps = TROP_MIN(AHEAD, EPISODE - time_of(*here));
    steps = TROP_MIN(steps, (int)(newest - fmodf(*here, 1000)));
    assert_true(steps >= 1);
    assert_near(*next, *here + (float)steps, 0);
    assert_near(t->action[i], -*here, 0);
    assert_near(t->reward[i], steps == 1 ? 1 : 1.5, 0);
    bool terminates = time_of(*next) == EPISODE && (int)*next / 10 % 2;
    assert_near(t->discount[i], terminates ? 0 : pow(0.5, steps), 0);
    assert_int_equal((int)w->row[i] % w->count, i % w->count);
}

TEST(windows_train_every_step_within_its_episode_from_the_stored_state)
{
    for (int is_prioritised = 0; is_prioritised < 2; is_prioritised++) {
        rig r;
        rig_open(&r, recurrent,
                 (trop_replay_plan){26, .n_steps = AHEAD, .is_prioritised = is_prioritised,
                                    .length = LENGTH, .burn_in = BURN_IN});
        trop_windows w;
        assert_ok(trop_windows_init(&w, &r.store.arena, &r.replay, DRAWS));
        bool was_trained[1000] = {0};
        for (int episode = 0; r.steps < 40; episode = r.steps / EPISODE) {
            float newest = (float)(10 * episode + 2 + r.steps % EPISODE);
            step(&r);
            trop_windows_sample(&w, &r.replay, 1);
            double total = 0;
            for (int i = 0; i < w.transitions.count; i++) {
                check_transition(&w, i, newest);
                total += w.transitions.weight[i];
                bool is_in_place = (int)w.row[i] == i;
                assert_int_equal(w.transitions.weight[i] > 0, is_in_place);
                was_trained[(int)*percept_at(&w, w.row[i]) % 1000] = true;
            }
            assert_near(total / w.transitions.count, 1, 1e-5);
            for (size_t i = 0; i < DRAWS; i++)
                assert_near(w.state[i], 2 * w.percepts[i * trop_percept_size(recurrent)], 0);
        }
        for (int i = 0; i < r.steps; i++)
            assert_true(was_trained[i / EPISODE * 10 + 1 + i % EPISODE]);
        rig_close(&r);
    }
}

TEST(a_windows_priority_mixes_the_largest_and_the_mean_error_of_its_real_steps)
{
    rig r;
    rig_open(&r, recurrent,
             (trop_replay_plan){100, .n_steps = 1, .is_prioritised = true, .alpha = 1,
                                .length = LENGTH, .burn_in = BURN_IN});
    trop_windows w;
    assert_ok(trop_windows_init(&w, &r.store.arena, &r.replay, 1));
    while (r.steps < 3)
        step(&r);
    trop_windows_sample(&w, &r.replay, 1);
    float errors[] = {1, 10, 1, 99, 99, 99};
    trop_windows_pool_errors(&w, errors, 0.9);
    assert_near(errors[0], 0.9 * 10 + 0.1 * 4, 1e-6);
    rig_close(&r);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_are_stored_once_and_stacked_within_their_episode_as_the_ring_wraps),
        cmocka_unit_test(windows_train_every_step_within_its_episode_from_the_stored_state),
        cmocka_unit_test(a_windows_priority_mixes_the_largest_and_the_mean_error_of_its_real_steps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
