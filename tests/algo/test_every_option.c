/* No option is accepted and then ignored: changing each one changes a tiny run. */
#include <stdio.h>

#include "base/text.h"
#include "support/agents.h"

typedef enum {
    LEARNING, /* The policy changes. */
    WATCHING, /* The policy does not, but the evaluations or the logs do. */
    ELSEWHERE /* `given` names the test that sees it work. */
} effect;

typedef struct {
    const char *option, *value;
    const char *given; /* Other options that it needs, in both runs. */
    const char *only;  /* The algorithms that the row is for; NULL is all that have the option. */
    effect effect;
    int side; /* Of a picture that the task must show. */
    bool has_goals;
    const char *but; /* Algorithms that it is not for. */
} option_case;

#define NOISY "noise_type=ornstein-uhlenbeck"
#define EPSILON "exploration_initial_eps=1 exploration_fraction=0.5"
#define DECAYING EPSILON " exploration_decay=exponential"
#define PRIORITISED "prioritized_replay=true"
#define ON_POLICY "a2c ppo"
#define CLONING "bc dagger"
#define HIERARCHIES "hac hac-teacher hdagger"
#define SOFT "sac crossq"
#define REMEMBERING "recurrent=gru recurrent_size=4 sequence_length=4"
#define WINDOWED REMEMBERING " burn_in=1 batch_windows=2"
#define WINDOWED_ONLY "dqn ddpg td3 sac bc apex"

static const option_case cases[] = {
    {"steps", .given = "test_cli_train.py", .effect = ELSEWHERE},
    {"threads", .given = "run/test_threads.c", .effect = ELSEWHERE},
    {"device", .given = "run/test_devices.c", .effect = ELSEWHERE},
    {"actor_device", .given = "run/test_devices.c", .effect = ELSEWHERE},
    {"init_from", .given = "run/test_runner.c", .effect = ELSEWHERE},
    {"checkpoint_seconds", .given = "test_cli_train.py", .effect = ELSEWHERE},
    {"seed", "1"},
    {"n_envs", "2", .but = "bc"},
    {"horizon", "1000", "learning_rate=lin_0.01"},
    {"max_episodes", "9", .but = "bc"},
    {"max_episodes", .given = "refused: algo/test_offline.c", "bc", ELSEWHERE},
    {"n_envs", .given = "refused: algo/test_offline.c", "bc", ELSEWHERE},
    {"target_return", "-1000", "eval_freq=60"},
    {"target_train_return", .given = "run/test_runner.c", .effect = ELSEWHERE},
    {"eval_freq", "30", .effect = WATCHING},
    {"n_eval_episodes", "3", "eval_freq=30", .effect = WATCHING},
    {"log_freq", "30", .effect = WATCHING},

    {"gamma", "0.5"},
    {"reward_scale", "0.1"},
    {"terminal_reward", "-5"},
    {"sign_rewards", "true"},
    {"terminal_on_life_loss", .given = "test_structured_learning.py", .effect = ELSEWHERE},
    {"normalize", "observations"},
    {"normalize", "rewards", .but = CLONING " " HIERARCHIES},
    {"normalize", "true", "normalize=rewards", .but = CLONING " " HIERARCHIES},
    {"normalize", "true", "normalize=observations", .but = CLONING " " HIERARCHIES},
    {"clip_obs", "0.5", "normalize=true"},
    {"clip_reward", "0.1", "normalize=true"},

    {"net_arch", "8,9"},
    {"critic_arch", "9"},
    {"activation", "tanh", "activation=relu"},
    {"activation", "elu", "activation=relu"},
    {"activation", "leaky_relu", "activation=relu"},
    {"ortho_init", "true", "ortho_init=false"},
    {"layer_norm", "true"},
    {"batch_norm", "false"},
    {"renorm_warmup_steps", "5"},

    {"frame_stack", "2"},
    {"cnn", "none", "cnn_features=4", .side = 5, .but = "support"},
    {"cnn_features", "5", "cnn_features=4", .side = 5, .but = "support"},
    {"cnn", .given = "refused: test_pairings.py", "support", ELSEWHERE},
    {"cnn_features", .given = "refused: test_pairings.py", "support", ELSEWHERE},
    {"action_masks", .given = "algo/test_masks.c", .effect = ELSEWHERE},
    {"recurrent", "lstm", REMEMBERING, ON_POLICY},
    {"recurrent", "lstm", "recurrent=gru", "impala"},
    {"recurrent_size", "5", "recurrent=gru", "impala"},
    {"recurrent", "lstm", WINDOWED, WINDOWED_ONLY},
    {"recurrent_size", "5", REMEMBERING, ON_POLICY},
    {"recurrent_size", "5", WINDOWED, WINDOWED_ONLY},
    {"sequence_length", "3", REMEMBERING, ON_POLICY},
    {"sequence_length", "3", WINDOWED, WINDOWED_ONLY},
    {"burn_in", "2", WINDOWED},
    {"batch_windows", "3", WINDOWED},
    {"priority_eta", "0.1", WINDOWED " " PRIORITISED},

    {"learning_rate", "0.02"},
    {"learning_rate", "lin_0.01"},
    {"learning_rate", "step_0.01_0.5_2"},
    {"optimizer", "rmsprop", "optimizer=adam"},
    {"beta1", "0.7", "optimizer=adam"},
    {"beta2", "0.9"},
    {"optimizer_eps", "0.01"},
    {"max_grad_norm", "0.01"},
    {"weight_decay", "0.1"},

    {"learning_starts", "40"},
    {"warmup_actions", "policy", "exploration_initial_eps=0.5", "dqn"},
    {"warmup_actions", "policy", NULL, "apex"},
    {"warmup_actions", "policy", "warmup_actions=random",
     "ddpg td3 td3bc iql support hac hac-teacher " SOFT},
    {"warmup_burst", "true"},
    {"buffer_size", "15", .but = "impala"},
    {"buffer_size", "15", "samples_per_insert=2", "impala"},
    {"batch_size", "5"},
    {"train_freq", "3"},
    {"train_freq_unit", "episode"},
    {"gradient_steps", "2"},
    {"gradient_steps", "-1", "train_freq=3"},
    {"n_steps", "3"},
    {"prioritized_replay", "true"},
    {"priority_alpha", "1", PRIORITISED},
    {"priority_beta", "0.9", PRIORITISED},
    {"priority_eps", "1", PRIORITISED},
    {"initial_priority", "error", PRIORITISED},
    {"her", "true", .has_goals = true},
    {"goal_selection_strategy", "final", "her=true", .has_goals = true},
    {"goal_selection_strategy", "episode", "her=true", .has_goals = true},
    {"n_sampled_goal", "1", "her=true", .has_goals = true},

    {"noise_type", "normal", "noise_type=none"},
    {"noise_type", "ornstein-uhlenbeck", "noise_type=normal"},
    {"noise_std", "0.3", "noise_type=normal"},
    {"noise_std", "0.3", NOISY},
    {"noise_theta", "5", NOISY},
    {"noise_dt", "1", NOISY},
    {"exploration_initial_eps", "0.3", EPSILON},
    {"exploration_final_eps", "0.5"},
    {"exploration_fraction", "0.9", EPSILON},
    {"exploration_decay", "exponential", EPSILON},
    {"exploration_time", "20", DECAYING},
    {"exploration_time_unit", "episode", DECAYING " exploration_time=20"},
    {"use_sde", "true"},
    {"sde_sample_freq", "2", "use_sde=true", ON_POLICY " impala"},
    {"sde_sample_freq", "2", "use_sde=true train_freq=8", "sac"},
    {"log_std_init", "-1", "use_sde=true"},
    {"log_std_init", "-1", NULL, ON_POLICY " impala"},
    {"learn_std", "false"},
    {"learn_std", "false", "use_sde=true"},

    {"double_q", "true"},
    {"dueling", "true"},
    {"loss", "squared", NULL, "dqn apex"},
    {"value_rescaling", "true"},
    {"target_update_interval", "7"},
    {"tau", "0.5"},
    {"n_critics", "3"},
    {"policy_delay", "4"},
    {"actor_learning_rate", "0.003"},
    {"target_policy_noise", "0.4"},
    {"target_noise_clip", "0.1", "target_policy_noise=0.2"},
    {"ent_coef", "0.2"},
    {"ent_coef_init", "0.1"},
    {"ent_coef_learning_rate", "0.1"},
    {"ent_coef_beta1", "0.2"},
    {"target_entropy", "3"},

    {"data", .given = "algo/test_offline.c", .effect = ELSEWHERE},
    {"data_share", "0.8", "data=random data_share=0.5"},
    {"held_out", "0.5", "data=random"},
    {"loss", "likelihood", NULL, CLONING},
    {"alpha", "0.1"},
    {"expectile", "0.9"},
    {"beta", "1"},
    {"max_weight", "0.5"},
    {"cosine_decay", "false"},
    {"support_width", "0.01"},
    {"clip_to_support", .given = "algo/test_offline.c", .effect = ELSEWHERE},
    {"behaviour_fraction", "0.5"},
    {"sarsa_fraction", "0.3"},
    {"target_action", "truncated", "target_action=clipped"},
    {"teacher", .given = "algo/test_offline.c", .effect = ELSEWHERE},
    {"teacher_decay", .given = "algo/test_offline.c", .effect = ELSEWHERE},

    {"levels", "3", NULL, "hac"},
    {"levels", .given = "test_hierarchies.py", "hac-teacher", ELSEWHERE},
    {"attempts", "2"},
    {"subgoal_entries", .given = "test_hierarchies.py", .effect = ELSEWHERE},
    {"hidden_entries", "0"},
    {"subgoal_low", "-1"},
    {"subgoal_high", "1"},
    {"subgoal_thresholds", "1", "teacher_share=0.3", "hac-teacher hdagger"},
    {"subgoal_thresholds", "1", NULL, "hac"},
    {"subgoal_angles", "0", "subgoal_low=-9 subgoal_high=9", "hac hac-teacher"},
    {"subgoal_angles", .given = "algo/test_hierarchy.c", "hdagger", ELSEWHERE},
    {"goal", "-1"},
    {"goal_thresholds", "1", "subgoal_thresholds=0.3"},
    {"hindsight_goals", "2"},
    {"random_choices", "0.7"},
    {"test_rate", "0.8"},
    {"teacher_share", "0.2"},
    {"teacher_noise", "0.5"},
    {"subgoal_reward_low", "-1"},
    {"subgoal_reward_high", "1"},
    {"miss_penalty", "5", "test_rate=0.8"},
    {"imitation", "0"},

    {"actors", .given = "run/test_crew.c", .effect = ELSEWHERE},
    {"chunk_steps", .given = "run/test_crew.c", .effect = ELSEWHERE},
    {"publish_interval", .given = "run/test_crew.c", .effect = ELSEWHERE},
    {"replay_service", .given = "run/test_crew.c", .effect = ELSEWHERE},
    {"actor_eps_exponent", .given = "run/test_crew.c", .effect = ELSEWHERE},
    {"ray", .given = "test_ray.py", .effect = ELSEWHERE},
    {"actor_eps", "0.1"},
    {"samples_per_insert", "2"},
    {"batch_unrolls", "3"},
    {"rho_cap", "0.5"},
    {"trace_cap", "0.5"},

    {"rollout_episodes", "1"},
    {"returns", "monte_carlo", "gae_lambda=0.9"},
    {"gae_lambda", "0.5"},
    {"normalize_returns", "true"},
    {"normalize_advantage", "true", "normalize_advantage=false"},
    {"vf_coef", "0.1"},
    {"n_epochs", "2"},
    {"clip_range", "0.01"},
    {"clip_range", "lin_0.02", "clip_range=0.02"},
    {"clip_range", "step_0.02_0.5_2", "clip_range=0.02"},
    {"clip_range_vf", "0.01"},
    {"clipped_value_loss", "larger", "clip_range_vf=0.01"},
    {"target_kl", "1e-5"},
};

/* Each applies to the algorithms that have the option before it. */
static const char *const tiny[][2] = {
    {"seed",
     "normalize=false net_arch=8,8 learning_rate=0.01 eval_freq=0 n_eval_episodes=1 log_freq=1000"},
    {"threads", "threads=1"},
    {"critic_arch", "critic_arch=8,8"},
    {"weight_decay", "batch_size=8"},
    {"buffer_size", "buffer_size=200"},
    {"train_freq", "train_freq=2"},
    {"actors", "actors=0 n_envs=1 samples_per_insert=auto"},
    {"actor_eps", "n_steps=1 double_q=false dueling=false prioritized_replay=false "
                  "initial_priority=highest"},
    {"batch_unrolls", "batch_unrolls=2 n_steps=4"},
    {"learning_starts", "learning_starts=20"},
    {"teacher", "gradient_steps=1"},
    {"attempts", "attempts=3"},
    /* Those that are made for data act too, so that all their options count. */
    {"alpha", "data_share=0.5"},
    {"expectile", "data_share=0.5"},
    {"support_width", "data_share=0.5 behaviour_fraction=0.3 target_action=truncated"},
    {"double_q", "target_update_interval=40"},
    {"gae_lambda", "n_steps=16"},
    {"n_epochs", "n_epochs=3 batch_size=8"},
};

static float reward(float shown, const float *action)
{
    return 3 * shown * action[0];
}

typedef struct {
    uint64_t policy;
    int env_steps;
    int64_t log_rows;
} outcome;

static trop_status learn_and_count_rows(trop_agent *agent, int64_t *log_rows)
{
    TROP_TRY(trop_agent_keep_run(agent, scratch_path("run"), true));
    TROP_TRY(trop_agent_learn(agent, 120, NULL));
    FILE *file = fopen(scratch_path("run/progress.csv"), "r");
    assert_non_null(file);
    for (int c; (c = fgetc(file)) != EOF;)
        *log_rows += c == '\n';
    fclose(file);
    return TROP_OK;
}

static outcome run(const trop_algorithm *algorithm, const trop_options *known, const option_case *c,
                   bool is_changed)
{
    char words[1000] = "";
    for (int i = 0; i < TROP_COUNT(tiny); i++)
        if (trop_options_get(known, tiny[i][0]))
            trop_append(words, sizeof words, " %s", tiny[i][1]);
    trop_append(words, sizeof words, " %s", c->given ? c->given : "");
    if (is_changed)
        trop_append(words, sizeof words, " %s=%s", c->option, c->value);
    trop_env_source env = toy_env((toy_plan){.noise = 1,
                                             .side = c->side,
                                             .length = 7,
                                             .terminates = true,
                                             .is_discrete = !algorithm->continuous,
                                             .reward = reward});
    if (c->has_goals)
        env = (trop_env_source){algorithm->continuous ? "FourRooms-v0" : "BitFlip-v0"};
    trop_agent *agent = agent_on(env, "%s%s", algorithm->name, words);
    outcome result = {0};
    if (c->effect == WATCHING)
        assert_ok(learn_and_count_rows(agent, &result.log_rows));
    else
        learn(agent, 120);
    result.policy = policy_digest(agent->policy);
    result.env_steps = toy_saw.count;
    trop_agent_free(agent);
    return result;
}

static bool has_its_effect(const trop_algorithm *algorithm, const trop_options *known,
                           const option_case *c)
{
    if (c->effect == ELSEWHERE)
        return true;
    outcome before = run(algorithm, known, c, false), after = run(algorithm, known, c, true);
    if (c->effect == LEARNING)
        return before.policy != after.policy &&
               before.policy == run(algorithm, known, c, false).policy;
    return before.policy == after.policy &&
           (before.env_steps != after.env_steps || before.log_rows != after.log_rows);
}

static bool is_among(const char *name, const char *names)
{
    char word[32], words[200];
    snprintf(word, sizeof word, " %s ", name);
    snprintf(words, sizeof words, " %s ", names);
    return strstr(words, word) != NULL;
}

static int count_faults(const trop_algorithm *algorithm, const trop_options *known,
                        const char *option)
{
    int tried = 0, faults = 0;
    for (const option_case *c = cases; c < cases + TROP_COUNT(cases); c++) {
        if (strcmp(c->option, option) != 0 || (c->only && !is_among(algorithm->name, c->only)) ||
            (c->but && is_among(algorithm->name, c->but)))
            continue;
        tried++;
        if (!has_its_effect(algorithm, known, c)) {
            print_error("%s: %s=%s did not have its effect\n", algorithm->name, option, c->value);
            faults++;
        }
    }
    if (!tried)
        print_error("%s: %s needs a row in this test's cases\n", algorithm->name, option);
    return faults + !tried;
}

TEST(every_option_of_every_algorithm_has_an_effect)
{
    int faults = 0;
    const trop_algorithm *algorithm;
    for (size_t a = 0; (algorithm = trop_algorithm_at(a)); a++) {
        trop_options *known = options_from(algorithm->name);
        const trop_option_info *info;
        for (size_t i = 0; (info = trop_options_describe(known, i)); i++)
            faults += count_faults(algorithm, known, info->name);
        trop_options_free(known);
    }
    assert_int_equal(faults, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_option_of_every_algorithm_has_an_effect),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
