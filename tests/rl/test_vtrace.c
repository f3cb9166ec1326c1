/* V-trace on unrolls as they come from a replay. algo/test_oracles.c compares it with PyTorch. */
#include "data/unrolls.h"
#include "rl/advantage.h"
#include "rl/losses.h"
#include "support/check.h"

enum { LENGTH = 7, ROWS = LENGTH + 1, STREAMS = 2 };
#define GAMMA 0.9

/* Each observation is its own value. */
typedef struct {
    trop_store store;
    trop_replay replay;
    trop_unrolls unrolls;
    trop_chunk chunk;
    trop_tape *tape;
    float target[ROWS * STREAMS], advantage[ROWS * STREAMS];
} rig;

static void rig_open(rig *r, double gamma, int count)
{
    *r = (rig){0};
    trop_layout layout = trop_layout_for((trop_percept_shape){1, 1}, 1, 0, TROP_FOR_UNROLLS);
    trop_replay_plan plan = {100, STREAMS, .gamma = gamma, .length = LENGTH};
    assert_ok(trop_device_open("cpu", &r->store.device));
    assert_ok(trop_replay_init(&r->replay, layout, &plan, 0));
    assert_ok(trop_unrolls_init(&r->unrolls, &r->store, &r->replay, count));
    assert_ok(trop_chunk_init(&r->chunk, &r->store, layout, STREAMS, 1));
    r->tape = trop_tape_create(&r->store, "tape", 0);
}

static void rig_close(rig *r)
{
    trop_device *device = r->store.device;
    trop_replay_free(&r->replay);
    trop_store_free(&r->store);
    trop_device_close(device);
}

static void step(rig *r, int stream, float from, float reward, float to, trop_row_kind kind)
{
    trop_chunk_clear(&r->chunk);
    trop_chunk_add(&r->chunk, stream, &(trop_step){&from, &(float){0}, -1, reward, &to, kind});
    trop_replay_add(&r->replay, &r->chunk);
}

/* The newer policy is e^(lag * reward) times as likely to take a step as the one that did. */
static void trace(rig *r, double lag)
{
    const trop_unrolls *u = &r->unrolls;
    trop_tape *t = r->tape;
    trop_shape shape = {1, ROWS * u->count, 1};
    trop_unrolls_deal(&r->unrolls, u->count);
    trop_tape_begin(t);
    trop_tensor log_mu = trop_input(t, u->log_prob, shape);
    trop_tensor log_pi = trop_add_scaled(t, log_mu, lag, trop_input(t, u->reward, shape));
    trop_vtrace_inputs in = {
        trop_importance_ratio(t, log_pi, log_mu, trop_input(t, u->is_step, shape)),
        trop_input(t, u->reward, shape),
        trop_input(t, u->discount, shape),
        trop_input(t, u->percepts, shape),
        ROWS,
        1,
        1};
    trop_returns returns = trop_vtrace(t, &in);
    assert_ok(trop_tape_end(t));
    assert_ok(trop_read(t, returns.target, r->target));
    assert_ok(trop_read(t, returns.advantage, r->advantage));
}

TEST(on_policy_it_is_the_return_with_a_lambda_of_one)
{
    rig r;
    rig_open(&r, GAMMA, STREAMS);
    trop_random random = trop_random_stream(1, "steps");
    for (int stream = 0; stream < STREAMS; stream++) {
        float shown = 0;
        for (int time = 0; time < LENGTH; time++) {
            float next = trop_random_normal(&random);
            trop_row_kind kind = time == 1 + stream   ? TROP_ROW_TRUNCATED
                                 : time == 3 + stream ? TROP_ROW_TERMINATED
                                                      : TROP_ROW_OPEN;
            step(&r, stream, shown, trop_random_normal(&random), next, kind);
            shown = kind == TROP_ROW_OPEN ? next : 5;
        }
    }
    trace(&r, 0);

    for (int stream = 0; stream < STREAMS; stream++) {
        uint8_t kind[ROWS];
        float reward[ROWS], value[ROWS], advantage[ROWS];
        for (int time = 0; time < ROWS; time++) {
            const uint8_t *row = trop_replay_row(&r.replay, (trop_row_id){stream, time});
            kind[time] = trop_kind_of(&r.replay.layout, row);
            reward[time] = trop_reward_of(&r.replay.layout, row);
            trop_column_read(&r.replay.layout.observation, row, &value[time]);
        }
        kind[LENGTH] = kind[LENGTH] == TROP_ROW_STEP ? TROP_ROW_OPEN : kind[LENGTH];
        trop_gae(&(trop_trajectory){ROWS, kind, reward, value}, GAMMA, 1, advantage);
        for (int time = 0; time < ROWS; time++) {
            assert_near(r.target[time * STREAMS + stream], value[time] + advantage[time], 1e-5);
            assert_near(r.advantage[time * STREAMS + stream], advantage[time], 1e-5);
        }
    }
    rig_close(&r);
}

TEST(no_trace_reaches_into_the_next_episode)
{
    rig r;
    rig_open(&r, 1, 1);
    step(&r, 0, 1, 0, 1, TROP_ROW_OPEN);
    step(&r, 0, 1, 0, 1, TROP_ROW_TRUNCATED);
    for (int i = 0; i < 4; i++)
        step(&r, 0, 100, 0, 100, TROP_ROW_OPEN);
    trace(&r, 0);
    for (int time = 0; time < ROWS; time++) {
        assert_near(r.advantage[time], 0, 0);
        assert_near(r.target[time], time < 3 ? 1 : 100, 0);
    }
    rig_close(&r);
}

/* Plays two episodes of three steps, and then enough of a third to fill an unroll. */
static void trace_episodes(rig *r, int first, int second, trop_row_kind ending)
{
    rig_open(r, GAMMA, 1);
    for (int time = 0; time < LENGTH; time++) {
        float x = (float)(10 * (time < 3 ? first : second) + time % 3);
        step(r, 0, sinf(x), cosf(x), sinf(x + 1), time % 3 == 2 ? ending : TROP_ROW_OPEN);
    }
    trace(r, 1);
}

TEST(off_policy_an_episode_has_the_same_numbers_wherever_it_lies)
{
    for (trop_row_kind ending = TROP_ROW_TERMINATED; ending <= TROP_ROW_TRUNCATED; ending++) {
        rig early, late;
        trace_episodes(&early, 1, 2, ending);
        trace_episodes(&late, 3, 1, ending);
        for (int time = 0; time < 3; time++) {
            assert_true(early.advantage[time] != 0);
            assert_near(late.advantage[4 + time], early.advantage[time], 0);
            assert_near(late.target[4 + time], early.target[time], 0);
        }
        rig_close(&early);
        rig_close(&late);
    }
}

TEST(the_queue_deals_each_step_once_and_older_ones_fill_the_batch)
{
    enum { STEPS = 20 * LENGTH };
    int dealt[STREAMS][STEPS] = {{0}}, older = 0;
    rig r;
    rig_open(&r, GAMMA, 2);
    const trop_unrolls *u = &r.unrolls;
    for (int time = 0; time < STEPS; time++) {
        for (int stream = 0; stream < STREAMS; stream++)
            step(&r, stream, (float)time, (float)stream, (float)time + 1, TROP_ROW_OPEN);
        while (trop_unrolls_queued(u) > 0) {
            trop_unrolls_deal(&r.unrolls, 1);
            for (size_t i = 0; i < LENGTH; i++) {
                dealt[(int)u->reward[2 * i]][(int)u->percepts[2 * i]]++;
                assert_near(u->percepts[2 * i + 3], u->percepts[2 * i + 1] + 1, 0);
            }
            older += u->percepts[1] < u->percepts[0] - LENGTH;
        }
    }
    for (int stream = 0; stream < STREAMS; stream++)
        for (int time = 0; time < STEPS; time++)
            assert_int_equal(dealt[stream][time], 1);
    assert_true(older > 20);
    rig_close(&r);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(on_policy_it_is_the_return_with_a_lambda_of_one),
        cmocka_unit_test(no_trace_reaches_into_the_next_episode),
        cmocka_unit_test(off_policy_an_episode_has_the_same_numbers_wherever_it_lies),
        cmocka_unit_test(the_queue_deals_each_step_once_and_older_ones_fill_the_batch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
