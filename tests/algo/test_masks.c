/* An illegal action is never drawn, explored, chosen or valued. */
#include <stdlib.h>

#include "support/agents.h"

enum { ACTIONS = 1400 };

static bool is_legal(int action)
{
    return action == 0 || action == 700 || action == ACTIONS - 2;
}

static void three_of_many(const void *state, float *legal)
{
    (void)state;
    for (int i = 0; i < ACTIONS; i++)
        legal[i] = is_legal(i);
}

/* The second choice is worth the temptation, and the others 0. */
static trop_agent *tempted_in(toy_plan toy, const char *words, float temptation)
{
    trop_agent *agent = agent_on(toy_env(toy), "%s net_arch=4 eval_freq=0", words);
    const trop_layer *head = &agent->policy->network.heads[0];
    trop_weight_fill(head->weight, 0);
    trop_weight_fill(head->bias, 0);
    head->bias->value[1] = temptation;
    return agent;
}

static trop_agent *tempted(const char *words, float temptation)
{
    toy_plan toy = {.length = 5, .truncates = true, .is_discrete = true, .high = ACTIONS - 1};
    toy.mask = three_of_many;
    return tempted_in(toy, words, temptation);
}

static int count_illegal_steps(void)
{
    int count = 0;
    for (int i = 0; i < toy_saw.count; i++)
        count += !is_legal((int)toy_saw.action[i][0]);
    return count;
}

/* The million draws are 1,400 million random numbers, so only `make test-full` makes them all. */
TEST(three_legal_actions_of_many_share_all_the_probability)
{
    enum { ROWS = 100 };
    int draws = getenv("TROPISM_FULL") ? 1000000 : 2000;
    for (int run = 0; run < 2; run++) {
        trop_agent *agent = tempted("ppo n_steps=8", run ? 1e9F : 0);
        trop_tape *t = agent->learner->tape;
        double firsts = 0;
        for (int drawn = 0; drawn < draws; drawn += ROWS) {
            trop_tape_begin(t);
            trop_tensor one =
                trop_input(t, agent->env->observation, (trop_shape){1, 1, 1 + ACTIONS});
            trop_tensor raw = trop_tile(t, one, (trop_shape){1, ROWS, 1 + ACTIONS});
            trop_distribution pi = trop_policy_distribution(
                t, agent->policy, trop_observe(t, &agent->policy->senses, raw));
            trop_tensor chances = trop_exp(t, trop_rows(t, pi.log_probs, 0, 1));
            trop_tensor actions = trop_draw(t, pi), entropy = trop_entropy(t, pi);
            assert_ok(trop_tape_end(t));
            assert_near(entropy->value[0], 1.0986, 1e-4);
            for (int i = 0; i < ACTIONS; i++)
                assert_near(chances->value[i], is_legal(i) / 3.0, is_legal(i) ? 1e-6 : 0);
            for (int i = 0; i < ROWS; i++) {
                assert_true(is_legal((int)actions->value[i]));
                firsts += actions->value[i] == 0;
            }
        }
        assert_near(firsts / draws, 1 / 3.0, 0.04);
        trop_agent_free(agent);
    }
}

#define DQN "dqn learning_starts=20 batch_size=4 buffer_size=100 exploration_final_eps=0.5 "

TEST(no_algorithm_takes_an_illegal_action_unless_masks_are_off)
{
    const char *const runs[] = {"a2c ent_coef=0.1", "ppo n_steps=16 n_epochs=2 ent_coef=0.1", DQN,
                                DQN "dueling=true recurrent=gru recurrent_size=4 "
                                    "sequence_length=4 burn_in=1 batch_windows=2"};
    for (int i = 0; i < TROP_COUNT(runs); i++) {
        trop_agent *agent = learn(tempted(runs[i], 100), 60);
        assert_ok(trop_agent_evaluate(agent, NULL, &(trop_score){0}));
        assert_true(toy_saw.count > 60);
        assert_int_equal(count_illegal_steps(), 0);
        trop_agent_free(agent);
    }
    trop_agent_free(learn(tempted("a2c action_masks=false", 100), 60));
    assert_int_equal(count_illegal_steps(), 60);
}

/* The legal actions are all worth 0, and every reward is 1. */
TEST(dqns_target_is_of_the_best_legal_action)
{
    const char *const runs[] = {
        DQN "learning_rate=0 target_update_interval=1",
        DQN "learning_rate=0 target_update_interval=1 double_q=true",
        DQN "learning_rate=0 target_update_interval=1 recurrent=gru sequence_length=4 burn_in=2"};
    for (int i = 0; i < TROP_COUNT(runs); i++) {
        trop_agent *agent = learn(tempted(runs[i], 100), 40);
        assert_near(metric(agent, "train/target_mean"), 1, 1e-6);
        trop_agent_free(agent);
    }
}

/* The toy's state starts with its count of steps. */
static void each_in_turn(const void *state, float *legal)
{
    for (int i = 0; i < 3; i++)
        legal[i] = i == *(const int *)state;
}

TEST(dqns_target_goes_by_the_mask_of_the_next_step)
{
    toy_plan toy = {.length = 1, .truncates = true, .is_discrete = true, .mask = each_in_turn};
    trop_agent *agent =
        tempted_in(toy, DQN "learning_rate=0 target_update_interval=1 gamma=0.5", 100);
    assert_near(metric(learn(agent, 40), "train/target_mean"), 1 + 0.5 * 100, 1e-4);
    trop_agent_free(agent);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(three_legal_actions_of_many_share_all_the_probability),
        cmocka_unit_test(no_algorithm_takes_an_illegal_action_unless_masks_are_off),
        cmocka_unit_test(dqns_target_is_of_the_best_legal_action),
        cmocka_unit_test(dqns_target_goes_by_the_mask_of_the_next_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
