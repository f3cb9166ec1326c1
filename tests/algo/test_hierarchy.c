/* What each level learns from a trajectory that is worked by hand, and how turns begin and end. */
#include "algo/levels.h"
#include "support/agents.h"

#define G 0.5F /* gamma */
#define LINE "subgoal_low=-2 subgoal_high=10 subgoal_thresholds=0.25 net_arch=4 normalize=false "
#define HAC "hac " LINE "goal=5 goal_thresholds=0.25 gamma=0.5 attempts=2 "

static trop_env_source line(void)
{
    return toy_env((toy_plan){.slope = 1, .length = 50, .truncates = true});
}

/* A step on a line. The subgoal is the top's choice, if it has one to make. */
typedef struct {
    float subgoal[2];
    int mode;
    float action, to, reward;
    trop_row_kind kind;
} move;

static void play(trop_agent *agent, const move *moves, int count)
{
    const trop_hierarchy *h = agent->policy->hierarchy;
    float before[32] = {0}, turns[32] = {0}, at = 0;
    for (const move *m = moves; m < moves + count; at = m++->to) {
        memcpy(before, turns, sizeof turns);
        trop_renew_turns(h, turns, &at);
        if (trop_must_choose(h, turns, 1)) {
            trop_take_choice(h, turns, 1, &at, m->subgoal);
            trop_turn_of(h, turns, 0)->mode = (float)m->mode;
        }
        trop_take_choice(h, turns, 0, &at, &m->action);
        trop_step step = {&at, &m->action, 0, m->reward, &m->to, m->kind, before, turns};
        trop_chunk_clear(&agent->actor.chunk);
        trop_chunk_add(&agent->actor.chunk, 0, &step);
        assert_ok(trop_learner_observe(agent->learner, &agent->actor.chunk));
    }
}

/* A view is the state, the way to the goal, and any reward that is asked for. */
typedef struct {
    float view[3], choice[2], reward, discount, next_view[3];
} transition;

static void check_replay(trop_agent *agent, trop_level_role role, int level,
                         const transition *expected, int count)
{
    const trop_learner *learner = trop_learner_of((trop_levels *)agent->learner, role, level);
    const trop_spaces *spaces = &learner->policy->spaces;
    trop_transitions got;
    assert_int_equal(learner->replay->steps, count);
    assert_ok(trop_transitions_init(&got, &agent->store.arena, &learner->replay->layout, 1));
    for (int i = 0; i < count; i++) {
        got.ids[0] = (trop_row_id){0, 2 * (int64_t)i};
        trop_replay_gather(learner->replay, &got);
        assert_ok(trop_policy_to_env(learner->policy, got.action, 1, got.action));
        for (int k = 0; k < spaces->action.size; k++)
            assert_near(got.action[k], expected[i].choice[k], 1e-5);
        for (int k = 0; k < spaces->observation_size; k++)
            assert_near(got.observation[k], expected[i].view[k], 1e-5);
        if (role == TROP_IMITATOR)
            continue;
        assert_near(*got.reward, expected[i].reward, 1e-6);
        assert_near(*got.discount, expected[i].discount, 0);
        for (int k = 0; k < spaces->observation_size; k++)
            assert_near(got.next_observation[k], expected[i].next_view[k], 1e-5);
    }
}

#define CHECK_REPLAY(agent, role, level, rows) \
    check_replay(agent, role, level, rows, TROP_COUNT(rows))

/* From 0, with the goal 5. The subgoal 1 is reached at 0.9; the subgoal 4 is missed at 3. */
static move two_turns[] = {{{1}, TROP_EXPLORING, 0.5F, 0.9F, 0, TROP_ROW_OPEN},
                           {{4}, TROP_TESTED, 0.25F, 2, 0, TROP_ROW_OPEN},
                           {{0}, 0, -0.5F, 3, 0, TROP_ROW_OPEN}};

static const transition of_the_bottom[] = {
    {{0, 1}, {0.5F}, 0, 0, {0.9F, 0.1F}},
    {{0, 0.9F}, {0.5F}, 0, 0, {0.9F, 0}}, /* With the hindsight goal 0.9. */
    {{0.9F, 3.1F}, {0.25F}, -1, G, {2, 2}},
    {{2, 2}, {-0.5F}, -1, G, {3, 1}},
    {{0.9F, 2.1F}, {0.25F}, -1, G, {2, 1}}, /* With the hindsight goal 3. */
    {{2, 1}, {-0.5F}, 0, 0, {3, 0}}};

static const transition of_the_top[] = {
    {{0, 5}, {1}, -1, G, {0.9F, 4.1F}}, /* A subgoal that was reached stays as proposed. */
    {{0.9F, 4.1F}, {3}, -1, G, {3, 2}}, /* Hindsight action: 3, not 4. */
    {{0, 3}, {1}, -1, G, {0.9F, 2.1F}}, /* Hindsight goal: 3, not 5. */
    {{0.9F, 2.1F}, {3}, 0, 0, {3, 0}},
    {{0.9F, 4.1F}, {4}, -2, 0, {3, 2}}}; /* Subgoal test: the proposed 4 costs H. */

TEST(hac_stores_three_kinds_of_transition)
{
    trop_agent *agent = agent_on(line(), HAC "hindsight_goals=1");
    play(agent, two_turns, 3);
    CHECK_REPLAY(agent, TROP_REINFORCER, 0, of_the_bottom);
    CHECK_REPLAY(agent, TROP_REINFORCER, 1, of_the_top);
    assert_near(metric(agent, "level0/success_rate"), 0.5, 0);
    assert_near(metric(agent, "level1/success_rate"), 0, 0);
    trop_agent_free(agent);
}

TEST(an_untested_miss_costs_nothing_and_the_task_s_end_is_no_goal)
{
    move moves[] = {two_turns[0], two_turns[1], two_turns[2]};
    moves[1].mode = TROP_EXPLORING;
    moves[2].kind = TROP_ROW_TERMINATED;
    trop_agent *agent = agent_on(line(), HAC "hindsight_goals=1");
    play(agent, moves, 3);
    CHECK_REPLAY(agent, TROP_REINFORCER, 0, of_the_bottom);
    check_replay(agent, TROP_REINFORCER, 1, of_the_top, 4);
    trop_agent_free(agent);
}

TEST(reaching_the_goal_ends_the_turns_below)
{
    trop_agent *agent = agent_on(line(), HAC "hindsight_goals=0");
    play(agent, &(move){{9}, TROP_EXPLORING, 1, 5.2F, 0, TROP_ROW_OPEN}, 1);
    check_replay(agent, TROP_REINFORCER, 0, &(transition){{0, 9}, {1}, -1, G, {5.2F, 3.8F}}, 1);
    check_replay(agent, TROP_REINFORCER, 1, &(transition){{0, 5}, {5.2F}, 0, 0, {5.2F, -0.2F}}, 1);
    trop_agent_free(agent);
}

/* The teacher gets to 2 with a reward of 4. Then the state 3 is reached, but with too little. */
TEST(a_teacher_s_outcome_is_the_subgoal_of_its_turn)
{
    const move moves[] = {{{9, 9}, TROP_TAUGHT, 0.5F, 1, 1, TROP_ROW_OPEN},
                          {{0}, 0, 0.25F, 2, 3, TROP_ROW_OPEN},
                          {{3, 1}, TROP_TESTED, -0.5F, 3.1F, -2, TROP_ROW_TERMINATED}};
    const transition bottom[] = {{{0, 2, 2}, {0.5F}, -1, G, {1, 1, 2}},
                                 {{1, 1, 2}, {0.25F}, 0, 0, {2, 0, 2}},
                                 {{2, 1, 1}, {-0.5F}, -1, G, {3.1F, -0.1F, 1}}};
    const transition top[] = {{{0}, {2, 2}, 4, G, {2}},
                              {{2}, {3.1F, -3}, -2, 0, {3.1F}},
                              {{2}, {3, 1}, -2 - 7, 0, {3.1F}}}; /* The failed test. */
    trop_agent *agent = agent_on(line(), "hac-teacher " LINE "gamma=0.5 attempts=2 "
                                         "hindsight_goals=0 miss_penalty=7");
    play(agent, moves, 3);
    CHECK_REPLAY(agent, TROP_REINFORCER, 0, bottom);
    CHECK_REPLAY(agent, TROP_REINFORCER, 1, top);
    trop_agent *clone = agent_on(line(), "hdagger " LINE "attempts=2");
    play(clone, moves, 3);
    for (int i = 0; i < 2; i++) {
        check_replay(i ? clone : agent, TROP_IMITATOR, 0, bottom, 2);
        check_replay(i ? clone : agent, TROP_IMITATOR, 1, top, 1);
    }
    trop_agent_free(clone);
    trop_agent_free(agent);
}

/* So it is worth less than any subgoal that leads to the same, however low the return is. */
TEST(a_failed_test_of_a_top_that_earns_rewards_keeps_its_future)
{
    const move moves[] = {{{3, 1}, TROP_TESTED, 1, 1, -40, TROP_ROW_OPEN}};
    const transition top[] = {{{0}, {1, -10}, -40, G, {1}}, {{0}, {3, 1}, -47, G, {1}}};
    trop_agent *agent = agent_on(line(), "hac-teacher " LINE "gamma=0.5 attempts=1 miss_penalty=7");
    play(agent, moves, 1);
    CHECK_REPLAY(agent, TROP_REINFORCER, 1, top);
    trop_agent_free(agent);
}

TEST(a_top_that_earns_rewards_keeps_its_future_at_a_time_limit)
{
    trop_agent *agent = agent_on(line(), "hac-teacher " LINE "gamma=0.5 attempts=1");
    play(agent, &(move){{3, 1}, TROP_EXPLORING, 1, 1, 4, TROP_ROW_TRUNCATED}, 1);
    check_replay(agent, TROP_REINFORCER, 1, &(transition){{0}, {1, 2}, 4, G, {1}}, 1);
    trop_agent_free(agent);
}

TEST(a_subgoal_that_is_met_already_lasts_a_turn_unless_the_top_has_a_goal_to_reach)
{
    static const char *const words[] = {HAC, HAC "goal=0", "hdagger " LINE "attempts=2"};
    for (int i = 0; i < TROP_COUNT(words); i++) {
        trop_agent *agent = agent_on(line(), "%s", words[i]);
        const trop_hierarchy *h = agent->policy->hierarchy;
        float turns[32] = {0}, at = 0;
        trop_renew_turns(h, turns, &at);
        trop_take_choice(h, turns, 1, &at, &at);
        trop_take_choice(h, turns, 0, &at, &at);
        assert_int_equal(trop_turns_ended(h, turns, &at), i == 0);
        trop_agent_free(agent);
    }
}

TEST(angles_are_compared_the_short_way_round)
{
    trop_agent *agent = agent_on((trop_env_source){"GoalPendulum-v0"}, "hac net_arch=4");
    const float observation[] = {-1, 0, 0, 3.1F, 0, 0, 0};
    assert_true(trop_is_within(agent->policy->hierarchy, 0, observation, (float[]){-3.1F, 0}));
    assert_false(trop_is_within(agent->policy->hierarchy, 0, observation, (float[]){-3.1F, 6.2F}));
    trop_agent_free(agent);
}

/* From 3, the subgoal -3 is 0.28 further on. */
TEST(an_angle_is_learned_as_the_way_to_it)
{
    const move moves[] = {{{3}, TROP_EXPLORING, 1, 3, 0, TROP_ROW_OPEN},
                          {{-3}, TROP_EXPLORING, 1, -3, 0, TROP_ROW_OPEN}};
    const float turn = 2 * (float)M_PI;
    const transition top[] = {{{0, 1}, {3}, -1, G, {3, -2}},
                              {{3, -2}, {turn - 6}, -1, G, {-3, 4 - turn}}};
    trop_agent *agent = agent_on(line(), HAC "goal=1 subgoal_angles=0 hindsight_goals=0");
    play(agent, moves, 2);
    CHECK_REPLAY(agent, TROP_REINFORCER, 1, top);
    float at = 3, choice = turn - 6;
    trop_choice_to_subgoal(&agent->policy->hierarchy->subgoals, &at, &choice);
    assert_near(choice, -3, 1e-5);
    trop_agent_free(agent);
}

/* Level 0 has no weights, so its best action is 0. */
TEST(nothing_explores_below_a_test)
{
    for (int is_tested = 0; is_tested < 2; is_tested++) {
        trop_agent *agent =
            agent_on(line(), HAC "levels=3 learning_rate=0 eval_freq=0 test_rate=%d", is_tested);
        const trop_weights *weights = agent->policy->hierarchy->levels[0]->network.weights;
        memset(weights->values, 0, sizeof(float) * weights->size);
        learn(agent, 40);
        int explored = 0;
        for (int i = 0; i < toy_saw.count; i++)
            explored += toy_saw.action[i][0] != 0;
        assert_int_equal(explored, is_tested ? 0 : 40);
        trop_agent_free(agent);
    }
}

/* No goal is ever reached, so without a bound Q would fall for ever. */
TEST(q_stops_at_minus_h_and_has_no_target_network)
{
    trop_agent *agent =
        agent_on(line(), HAC "levels=1 goal=-1 gamma=1 hindsight_goals=0 train_freq=1 "
                             "learning_rate=0.02 batch_size=16 eval_freq=0");
    metric(learn(agent, 200), "level0/q_mean");
    double q = metric(learn(agent, 50), "level0/q_mean");
    assert_true(q >= -2 && q < -1.8);
    for (const trop_entry *entry = agent->learner->store.first; entry; entry = entry->next)
        assert_null(strstr(entry->array.name, "target"));
    trop_agent_free(agent);
}

TEST(bad_input_is_told_what_to_supply)
{
    static const char *const cases[][3] = {
        {"Pendulum-v1", "hac", "has none; give goal and goal_thresholds, each with 3 numbers"},
        {"Pendulum-v1", "hac goal=1,0,0", "give goal_thresholds"},
        {"Pendulum-v1", "hac goal=1,0 goal_thresholds=1,1,1", "goal has 2 numbers, but a subgoal"},
        {"Quadrotor-v0", "hac-teacher", "bounded box with room in it; give subgoal_low and"},
        {"FourRooms-v0", "hac subgoal_thresholds=1", "has 1 number, but a subgoal has 2 entries"},
        {"FourRooms-v0", "hac goal_thresholds=1,0", "give numbers above 0"},
        {"FourRooms-v0", "hac subgoal_low=1,nan", "finite numbers with commas between"},
        {"FourRooms-v0", "hac subgoal_low=1,1", "is from 1 to 1"},
        {"FourRooms-v0", "hac subgoal_entries=0 goal_thresholds=1", "or also give goal"},
        {"FourRooms-v0", "hac attempts=5,5,5", "one for each level that has a goal, which is 2"},
        {"Pendulum-v1", "hdagger subgoal_entries=3", "whole numbers from 0 to 2"},
        {"Pendulum-v1", "hdagger subgoal_entries=1,1", "entry 1 twice"},
        {"Pendulum-v1", "hac-teacher levels=1", "give 2 or more"},
        {"Pendulum-v1", "hac-teacher levels=3", "use 2 levels, or no teacher"},
        {"CartPole-v1", "hac", "needs continuous actions"}};
    trop_agent *agent;
    for (int i = 0; i < TROP_COUNT(cases); i++) {
        trop_options *options = options_from(cases[i][1]);
        trop_env_source env = {cases[i][0]};
        if (strstr(cases[i][1], "levels=3"))
            supply_inputs(options, env);
        assert_fails(trop_agent_create(options, &env, &agent), TROP_BAD_INPUT, cases[i][2]);
        trop_options_free(options);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hac_stores_three_kinds_of_transition),
        cmocka_unit_test(an_untested_miss_costs_nothing_and_the_task_s_end_is_no_goal),
        cmocka_unit_test(reaching_the_goal_ends_the_turns_below),
        cmocka_unit_test(a_teacher_s_outcome_is_the_subgoal_of_its_turn),
        cmocka_unit_test(a_failed_test_of_a_top_that_earns_rewards_keeps_its_future),
        cmocka_unit_test(a_top_that_earns_rewards_keeps_its_future_at_a_time_limit),
        cmocka_unit_test(
            a_subgoal_that_is_met_already_lasts_a_turn_unless_the_top_has_a_goal_to_reach),
        cmocka_unit_test(angles_are_compared_the_short_way_round),
        cmocka_unit_test(an_angle_is_learned_as_the_way_to_it),
        cmocka_unit_test(nothing_explores_below_a_test),
        cmocka_unit_test(q_stops_at_minus_h_and_has_no_target_network),
        cmocka_unit_test(bad_input_is_told_what_to_supply),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
