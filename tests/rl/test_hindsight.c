/* Relabelling, on a line: each step goes from x to x + 1, and only x itself meets the goal x. */
#include "algo/off_policy.h"
#include "support/agents.h"

enum { BATCH = 600, UNREACHED = -50 };
enum { DESIRED, ACHIEVED, FRAME }; /* In this order, unlike the built-in tasks. */

typedef struct {
    const char *words;
    int capacity, n_steps, frames;
    bool goes_on; /* After a success. */
} line_plan;

typedef struct {
    line_plan plan;
    int calls;
    trop_options *options;
    trop_store store;
    trop_goals goals;
    trop_chunk chunk;
    trop_replay replay;
    trop_transitions drawn;
    trop_hindsight *hindsight;
} line;

static trop_status judge(void *self, const trop_goal_pairs *pairs)
{
    line *l = self;
    l->calls++;
    for (int i = 0; i < pairs->count; i++) {
        bool is_met = pairs->achieved[i] == pairs->desired[i];
        pairs->reward[i] = is_met ? 0 : -1;
        pairs->outcome[i] = is_met ? TROP_SUCCEEDED | (l->plan.goes_on ? 0 : TROP_TERMINATED) : 0;
    }
    return TROP_OK;
}

static void line_open(line *l, line_plan plan)
{
    static const trop_space parts[] = {{"desired_goal", .size = 1}, {"achieved_goal", .size = 1}};
    plan.frames = TROP_MAX(1, plan.frames);
    *l = (line){plan, .options = options_from(plan.words),
                .goals = {.size = 1, .judge = judge, .self = l}};
    trop_layout layout =
        trop_layout_for((trop_percept_shape){FRAME, plan.frames}, 1, 0, TROP_FOR_REPLAY);
    trop_replay_plan replay = {plan.capacity ? plan.capacity : 100, 1, TROP_MAX(1, plan.n_steps),
                               0.9};
    assert_ok(trop_chunk_init(&l->chunk, &l->store, layout, 1, 1));
    assert_ok(trop_replay_init(&l->replay, layout, &replay, 0));
    assert_ok(trop_transitions_init(&l->drawn, &l->store.arena, &layout, BATCH));
    trop_hindsight_plan hindsight = {&l->options->settings,
                                     &l->goals,
                                     &(trop_senses){.parts = parts, .part_count = 2},
                                     &l->replay,
                                     &(trop_normalisers){0},
                                     BATCH};
    assert_ok(trop_hindsight_create(&hindsight, &l->store.arena, &l->hindsight));
}

static void line_close(line *l)
{
    trop_options_free(l->options);
    trop_replay_free(&l->replay);
    trop_store_free(&l->store);
}

static void walk(line *l, int from, int to, int goal, trop_row_kind ending)
{
    for (int x = from; x < to; x++) {
        const float here[] = {(float)goal, (float)x}, next[] = {(float)goal, (float)x + 1};
        trop_chunk_add(&l->chunk, 0,
                       &(trop_step){here, here + ACHIEVED, 0, x + 1 == goal ? 0 : -1, next,
                                    x + 1 == to ? ending : TROP_ROW_OPEN});
        trop_replay_add(&l->replay, &l->chunk);
        trop_chunk_clear(&l->chunk);
    }
}

static void draw(line *l)
{
    int calls = l->calls;
    trop_replay_sample(&l->replay, &l->drawn, 1);
    assert_ok(trop_hindsight_relabel(l->hindsight, &l->drawn));
    assert_int_equal(l->calls, calls + 1);
}

typedef struct {
    int from, to, goal;
    double target; /* If the next value is -5. */
    const float *percept, *next_percept;
} sample;

static sample sample_at(const line *l, size_t i)
{
    const float *percept = l->drawn.observation + i * FRAME * l->plan.frames;
    const float *next = l->drawn.next_observation + i * FRAME * l->plan.frames;
    assert_near(next[DESIRED], percept[DESIRED], 0);
    assert_near(l->drawn.action[i], percept[ACHIEVED], 0);
    return (sample){(int)percept[ACHIEVED],
                    (int)next[ACHIEVED],
                    (int)percept[DESIRED],
                    l->drawn.reward[i] - 5.0 * l->drawn.discount[i],
                    percept,
                    next};
}

static int count_of(const line *l, int from, int goal)
{
    int count = 0;
    for (int i = 0; i < BATCH; i++)
        count += sample_at(l, i).from == from && sample_at(l, i).goal == goal;
    return count;
}

static sample find(const line *l, int from, int goal)
{
    for (int i = 0; i < BATCH; i++)
        if (sample_at(l, i).from == from && sample_at(l, i).goal == goal)
            return sample_at(l, i);
    fail_msg("no step from %d has the goal %d", from, goal);
    return sample_at(l, 0);
}

#define ANY_GOAL "dqn goal_selection_strategy=episode"

TEST(the_terminal_flag_follows_the_new_goal)
{
    line l;
    line_open(&l, (line_plan){ANY_GOAL});
    walk(&l, 0, 3, 3, TROP_ROW_TERMINATED);
    draw(&l);
    assert_near(find(&l, 0, 1).target, 0, 1e-6);
    assert_near(find(&l, 0, 2).target, -5.5, 1e-6);
    assert_near(find(&l, 2, 1).target, -5.5, 1e-6);
    assert_near(find(&l, 2, 3).target, 0, 1e-6);
    line_close(&l);

    line_open(&l, (line_plan){ANY_GOAL, .goes_on = true});
    walk(&l, 0, 3, 3, TROP_ROW_TRUNCATED);
    draw(&l);
    assert_near(find(&l, 0, 1).target, -4.5, 1e-6);
    assert_near(find(&l, 2, 1).target, -5.5, 1e-6);
    line_close(&l);
}

TEST(a_crash_is_terminal_whatever_the_goal_and_rewards_are_shaped)
{
    line l;
    line_open(&l, (line_plan){ANY_GOAL " reward_scale=2 terminal_reward=7"});
    walk(&l, 0, 3, UNREACHED, TROP_ROW_TERMINATED);
    draw(&l);
    assert_near(find(&l, 2, 1).target, 7, 1e-6);
    assert_near(find(&l, 0, 1).target, 7, 1e-6);
    assert_near(find(&l, 1, 1).target, -2 - 4.5, 1e-6);
    line_close(&l);
}

TEST(final_is_the_last_observation_and_the_share_is_as_asked)
{
    line l;
    line_open(&l, (line_plan){"dqn goal_selection_strategy=final n_sampled_goal=3"});
    walk(&l, 0, 3, UNREACHED, TROP_ROW_TRUNCATED);
    walk(&l, 10, 12, UNREACHED, TROP_ROW_OPEN);
    draw(&l);
    double real = 0;
    for (int i = 0; i < BATCH; i++) {
        sample s = sample_at(&l, i);
        real += s.goal == UNREACHED;
        assert_true(s.goal == UNREACHED || s.goal == (s.from < 10 ? 3 : 12));
    }
    assert_near(real / BATCH, 0.25, 0.06);
    line_close(&l);
}

/* Episode e goes from 100 e to 100 e + 10, and is sampled after each of its steps. */
TEST(goals_come_from_the_same_episode_while_the_ring_wraps)
{
    for (int is_future = 0; is_future <= 1; is_future++) {
        line l;
        line_open(&l, (line_plan){is_future ? "dqn" : ANY_GOAL, .capacity = 15});
        for (int step = 0; step < 110; step++) {
            int x = step / 10 * 100 + step % 10;
            walk(&l, x, x + 1, UNREACHED, step % 10 == 9 ? TROP_ROW_TRUNCATED : TROP_ROW_OPEN);
            draw(&l);
            for (int i = 0; i < BATCH; i++) {
                sample s = sample_at(&l, i);
                int start = s.from / 100 * 100;
                if (s.goal != UNREACHED)
                    assert_in_range(s.goal, 1 + (is_future ? s.from : start),
                                    TROP_MIN(start + 10, x + 1));
            }
        }
        assert_true(count_of(&l, 908, 909) > 0 && count_of(&l, 908, 910) > 0);
        assert_true((count_of(&l, 909, 909) == 0) == is_future);
        line_close(&l);
    }
}

TEST(a_return_stops_at_the_new_goal_and_every_frame_shows_it)
{
    line l;
    line_open(&l, (line_plan){ANY_GOAL, .n_steps = 3, .frames = 3});
    walk(&l, 0, 5, 5, TROP_ROW_TERMINATED);
    draw(&l);
    sample met = find(&l, 1, 3), missed = find(&l, 1, 5), undone = find(&l, 3, 2);
    assert_near(met.target, -1, 1e-6);
    assert_memory_equal(met.percept, ((float[]){3, 1, 3, 0, 0, 0}), sizeof(float[6]));
    assert_memory_equal(met.next_percept, ((float[]){3, 3, 3, 2, 3, 1}), sizeof(float[6]));
    assert_int_equal(missed.to, 4);
    assert_near(missed.target, -1 - 0.9 - 0.81 - 5 * 0.729, 1e-5);
    assert_int_equal(undone.to, 5);
    assert_near(undone.target, -1 - 0.9 - 5 * 0.81, 1e-5);
    line_close(&l);
}

TEST(a_goal_that_never_varies_is_normalised_like_those_that_replace_it)
{
    trop_agent *agent =
        agent_on((trop_env_source){"GoalPendulum-v0"}, "td3 net_arch=4 her=true normalize=true "
                                                       "learning_starts=1000 eval_freq=0");
    const double *spread = stored(learn(agent, 500), "observations.spread")->data;
    const trop_goals *goals = &agent->env->goals;
    assert_near(spread[goals->desired_at + 1] / spread[goals->achieved_at + 1], 0.8, 0.1);
    trop_agent_free(agent);
}

TEST(what_hindsight_cannot_serve_is_refused)
{
    trop_agent *agent;
    assert_fails(try_agent((trop_env_source){"Pendulum-v1"}, "sac her=true", &agent),
                 TROP_BAD_INPUT, "her needs a task with goals, but Pendulum-v1 has none; give");
    assert_fails(try_agent((trop_env_source){"BitFlip-v0"}, "dqn her=true recurrent=gru", &agent),
                 TROP_BAD_INPUT, "her does not work with a recurrent policy");
    trop_options *options = options_from("sac her=true");
    const trop_space space = {.size = 1, .low = (float[]){-1}, .high = (float[]){1}};
    assert_fails(trop_agent_create_for_loop(options, &(trop_loop){NULL, &space, 1, space}, &agent),
                 TROP_BAD_INPUT, "her needs an environment that judges goals");
    trop_options_free(options);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_terminal_flag_follows_the_new_goal),
        cmocka_unit_test(a_crash_is_terminal_whatever_the_goal_and_rewards_are_shaped),
        cmocka_unit_test(final_is_the_last_observation_and_the_share_is_as_asked),
        cmocka_unit_test(goals_come_from_the_same_episode_while_the_ring_wraps),
        cmocka_unit_test(a_return_stops_at_the_new_goal_and_every_frame_shows_it),
        cmocka_unit_test(a_goal_that_never_varies_is_normalised_like_those_that_replace_it),
        cmocka_unit_test(what_hindsight_cannot_serve_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
