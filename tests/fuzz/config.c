/* A config is loaded and saved again, and may then make an agent. */
#include "fuzz/fuzz.h"

enum { MAKES_AGENT = 128 };

static void save_and_load(const trop_options *options)
{
    static const char *path;
    path = path ? path : scratch_path("saved.yaml");
    trop_options *again = options_from(options->algorithm->name);
    assert_ok(trop_options_save(options, NULL, NULL, path));
    assert_ok(trop_options_load(again, path, NULL, NULL));
    trop_options_free(again);
}

static void make_agent(trop_options *options, trop_env_source env)
{
    trop_agent *agent;
    assert_ok(trop_options_parse(options, "{threads: 1, device: cpu, eval_freq: 0}"));
    if (!are_modest(options))
        return;
    supply_inputs(options, (trop_env_source){env.id});
    if (trop_agent_create(options, &env, &agent) == TROP_OK)
        learn_a_little(agent, agent->data.is_offline ? 2 : 34);
    trop_agent_free(agent);
}

static trop_status read_config(script *s)
{
    static const char *path;
    path = path ? path : scratch_path("config.yaml");
    size_t how = below(s, 256);
    const short_run *run = &short_runs[how % MAKES_AGENT % TROP_COUNT(short_runs)];
    write_bytes(path, (trop_bytes){(const char *)s->at, s->left});
    trop_options *options = options_from(trop_arena_print(s->arena, "%s net_arch=4", run->words));
    trop_config_info info;
    trop_status status = accepted_or_refused(trop_options_load(options, path, run->env, &info));
    if (status == TROP_OK)
        save_and_load(options);
    if (status == TROP_OK && how & MAKES_AGENT)
        make_agent(options, (trop_env_source){run->env, info.env_args});
    trop_options_free(options);
    return status;
}

static const short_run zoo_texts[] = {
    {"ppo", "base: &a\n  n_timesteps: !!float 1e5\n  policy: 'MlpPolicy'\n  clip_range: lin_0.2\n"
            "CartPole-v1:\n  <<: *a\n  normalize: \"{'norm_obs': True, 'norm_reward': False}\"\n"
            "  env_wrapper: [rl_zoo3.wrappers.MaskVelocityWrapper]\n"},
    {"ppo", "policy_kwargs: \"dict(activation_fn=nn.ReLU, ortho_init=False,\n"
            "  net_arch=dict(pi=[8, 8], vf=(4,)), optimizer_kwargs=dict(eps=1e-5))\"\n"},
    {"sac", "default:\n  train_freq: [1, \"episode\"]\n  ent_coef: 'auto_0.1'\n  use_sde: True\n"
            "  use_sde_at_warmup: yes\n  env_kwargs: {max_episode_steps: 5}\n  callback: ~\n"
            "  replay_buffer_class: None\n  replay_buffer_kwargs: dict(n_sampled_goal=4)\n"},
    {"dqn", "config_version: 1\nalgorithm: dqn\nenv: CartPole-v0\nenv_provider: built-in\n"
            "env_wrapper:\n- a.AtariWrapper: {clip_reward: false}\nnet_arch: [{pi: 4, qf: 4}]\n"}};

/* After the Zoo's, a few options at a time of each run, so that an edit seldom spoils the rest. */
static const char *config_seed(trop_arena *arena, int i)
{
    enum { RUNS = TROP_COUNT(short_runs), SLICES = 6 };
    int run = 0;
    if (i < TROP_COUNT(zoo_texts)) {
        while (run + 1 < RUNS && strncmp(short_runs[run].words, zoo_texts[i].env, 3) != 0)
            run++;
        return trop_arena_print(arena, "%c%s", MAKES_AGENT + run, zoo_texts[i].words);
    }
    i -= TROP_COUNT(zoo_texts);
    if ((run = i / SLICES) >= RUNS)
        return NULL;
    trop_options *options = options_from(short_runs[run].words);
    const char *text = trop_arena_print(arena, "%c", MAKES_AGENT + run);
    for (int k = i % SLICES; k < options->settings.count; k += SLICES) {
        const trop_setting *setting = &options->settings.list[k];
        text = trop_arena_print(arena, "%s%s: %s\n", text, setting->option->name, setting->text);
    }
    trop_options_free(options);
    return text;
}

const reader config_reader = {
    "config", read_config, config_seed,
    TROP_WORDS("&a ", "*a", "<<: ", "? ", "- ", ": ", "\n", "\n  ", "\t", "---\n", "|\n ", "[", "]",
               "{", "}", "(", ")", ",", "=", "'", "\"", "\\0", "!!str ", "!x ", "%TAG ! x\n",
               "\xFF\xFE", "dict(", "None", "none", "auto", "true", "false", "lin_1", "step_1_0_1",
               "lstm", "small", "episode", "error", "policy", "policy_kwargs", "net_arch", "pi",
               "qf", "features_extractor_kwargs", "CnnLstmPolicy", "HerReplayBuffer",
               "use_rms_prop", "env_args", "provider", "atari", "default")};
