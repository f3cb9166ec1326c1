#include "run/zoo.h"

#include <string.h>
#include <strings.h>

#include "base/text.h"

static trop_status read_truth(trop_config_reader *r, const trop_yaml *node, bool *out)
{
    const char *text;
    TROP_TRY(trop_config_text(r, node, &text));
    return trop_parse_truth(node->key, text, out);
}

static bool is_none(const trop_yaml *node)
{
    if (!node->text)
        return node->count == 0;
    return !*node->text || trop_same_name(node->text, "none") ||
           trop_same_name(node->text, "null") || trop_same_name(node->text, "~");
}

/* A key that asks for what tropism does anyway, if it has one of these values. */
static trop_status require(trop_config_reader *r, const trop_yaml *node, const char *values)
{
    const char *text;
    TROP_TRY(trop_config_text(r, node, &text));
    trop_option choice = {TROP_OPTION_CHOICE, node->key, .choices = values};
    if (trop_option_parse(&choice, text, NULL) == TROP_OK)
        return TROP_OK;
    return trop_fail(TROP_BAD_INPUT, "%s is %s, which tropism cannot honour; it takes only %s",
                     node->key, text, trop_option_range(&choice).text);
}

/* A key that changes nothing here, whether it is true or false. */
static trop_status either_way(trop_config_reader *r, const trop_yaml *node, const char *unused)
{
    (void)unused;
    return read_truth(r, node, &(bool){false});
}

static trop_status refuse(trop_config_reader *r, const trop_yaml *node, const char *cure)
{
    (void)r;
    if (is_none(node))
        return TROP_OK;
    return trop_fail(TROP_BAD_INPUT, "tropism cannot honour %s; %s", node->key, cure);
}

static trop_status read_members(trop_config_reader *r, const trop_yaml *node,
                                const trop_config_rule *rules)
{
    const trop_yaml *members;
    if (is_none(node))
        return TROP_OK;
    TROP_TRY(trop_config_mapping(r, node, &members));
    for (const trop_yaml *member = members->first; member; member = member->next) {
        const trop_config_rule *rule = trop_config_find_rule(rules, member->key);
        trop_status status = rule ? rule->read(r, member, rule->detail)
                                  : trop_fail(TROP_BAD_INPUT,
                                              "tropism cannot honour %s; mend its "
                                              "name, or leave it out",
                                              member->key);
        if (status != TROP_OK)
            return trop_fail(status, "in %s, %s", node->key, trop_last_error());
    }
    return TROP_OK;
}

static const char *without_module(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

/* A class of PyTorch, such as nn.ReLU. */
static trop_status read_class(trop_config_reader *r, const trop_yaml *node, const char *option)
{
    const char *text;
    TROP_TRY(trop_config_text(r, node, &text));
    const char *name = without_module(text);
    return trop_config_set_text(r, option, trop_same_name(name, "LeakyReLU") ? "leaky_relu" : name);
}

/* Widths for every network, or dict(pi=..., vf=...); off-policy, vf is called qf. */
static trop_status read_widths(trop_config_reader *r, const trop_yaml *node, const char *option)
{
    if (node->kind == TROP_YAML_SEQUENCE && node->count == 1 && !node->first->text)
        node = node->first; /* The older form: [dict(pi=..., vf=...)]. */
    if (node->text && strpbrk(node->text, "={"))
        TROP_TRY(trop_config_mapping(r, node, &node));
    if (node->kind != TROP_YAML_MAPPING)
        return trop_config_set(r, node, option);

    const trop_yaml *actor = trop_yaml_get(node, "pi"), *critic = trop_yaml_get(node, "vf");
    critic = critic ? critic : trop_yaml_get(node, "qf");
    if (!actor || !critic || node->count != 2)
        return trop_fail(TROP_BAD_INPUT,
                         "net_arch must be a list, or hold pi and one of vf and qf");
    if (is_none(critic) && !is_none(actor))
        return trop_fail(TROP_BAD_INPUT,
                         "net_arch gives hidden layers to pi alone, which tropism "
                         "cannot honour; give %s at least one",
                         critic->key);
    TROP_TRY(trop_config_set(r, actor, option));
    return trop_config_set(r, critic, "critic_arch");
}

/* To Python, None is the default widths; to our option, "none" is no hidden layer. */
static trop_status read_python_widths(trop_config_reader *r, const trop_yaml *node,
                                      const char *option)
{
    return node->text && is_none(node) ? TROP_OK : read_widths(r, node, option);
}

static trop_status read_optimizer(trop_config_reader *r, const trop_yaml *node, const char *unused)
{
    static const trop_config_rule rules[] = {{"eps", trop_config_set, "optimizer_eps"},
                                             {"alpha", trop_config_set, "beta2"},
                                             {"weight_decay", require, "0|0.0"},
                                             {NULL}};
    (void)unused;
    return read_members(r, node, rules);
}

static trop_status read_extractor(trop_config_reader *r, const trop_yaml *node, const char *option)
{
    const trop_config_rule rules[] = {{"features_dim", trop_config_set, option},
                                      {"cnn_output_dim", trop_config_set, option},
                                      {NULL}};
    return read_members(r, node, rules);
}

/* What a class of policy implies, unless other keys say otherwise. */
static trop_status read_policy_class(trop_config_reader *r, const trop_yaml *node,
                                     const char *names)
{
    enum { MLP, CNN, MULTI_INPUT, KINDS }; /* The order of the names, twice. */
    TROP_TRY(require(r, node, names));
    int choice;
    const char *text;
    TROP_TRY(trop_config_text(r, node, &text));
    TROP_TRY(trop_option_parse(&(trop_option){TROP_OPTION_CHOICE, node->key, .choices = names},
                               text, &choice));
    if (choice >= KINDS) {
        TROP_TRY(trop_config_imply(r, "recurrent", "lstm"));
        TROP_TRY(trop_config_imply(r, "recurrent_size", "256"));
    }
    if (choice % KINDS == MULTI_INPUT)
        return trop_config_imply(r, "cnn_features", "256");
    if (choice % KINDS == MLP)
        return trop_config_imply(r, "cnn", "none");
    TROP_TRY(trop_config_imply(r, "cnn", "nature"));
    bool has_q_critics = trop_options_get(r->options, "n_critics") != NULL;
    return trop_config_imply(r, "net_arch", has_q_critics ? "256,256" : "none");
}

static trop_status read_policy(trop_config_reader *r, const trop_yaml *node, const char *unused)
{
    static const trop_config_rule rules[] = {
        {"net_arch", read_python_widths, "net_arch"},
        {"activation_fn", read_class, "activation"},
        {"optimizer_class", read_class, "optimizer"},
        {"optimizer_kwargs", read_optimizer},
        {"log_std_init", trop_config_set, "log_std_init"},
        {"ortho_init", trop_config_set, "ortho_init"},
        {"n_critics", trop_config_set, "n_critics"},
        {"features_extractor_kwargs", read_extractor, "cnn_features"},
        {"lstm_hidden_size", trop_config_set, "recurrent_size"},
        {"n_lstm_layers", require, "1"},
        /* Each algorithm has one way to share its encoder between actor and critic. */
        {"share_features_extractor", either_way},
        {"enable_critic_lstm", either_way},
        {"shared_lstm", either_way},
        {"normalize_images", require, "true"},
        {"full_std", require, "true"},
        {"use_expln", require, "false"},
        {"squash_output", require, "false"},
        {NULL}};
    (void)unused;
    return read_members(r, node, rules);
}

static trop_status read_replay_class(trop_config_reader *r, const trop_yaml *node,
                                     const char *option)
{
    const char *text;
    if (is_none(node))
        return TROP_OK;
    TROP_TRY(trop_config_text(r, node, &text));
    const char *dot = strrchr(text, '.');
    if (trop_same_name(dot ? dot + 1 : text, "HerReplayBuffer"))
        return trop_config_set_text(r, option, "true");
    return refuse(r, node, "it takes only HerReplayBuffer; leave it out to use the plain replay");
}

static trop_status read_replay(trop_config_reader *r, const trop_yaml *node, const char *unused)
{
    static const trop_config_rule rules[] = {
        {"handle_timeout_termination", require, "true"},
        {"goal_selection_strategy", trop_config_set, "goal_selection_strategy"},
        {"n_sampled_goal", trop_config_set, "n_sampled_goal"},
        {"copy_info_dict", require, "false"},
        {"online_sampling", require, "true"},
        {NULL}};
    (void)unused;
    return read_members(r, node, rules);
}

/* Our own word, or VecNormalize's arguments, in which both kinds are on unless turned off. */
static trop_status read_normalize(trop_config_reader *r, const trop_yaml *node, const char *option)
{
    static const trop_config_rule rules[] = {{"norm_obs", either_way},
                                             {"norm_reward", either_way},
                                             {"clip_obs", trop_config_set, "clip_obs"},
                                             {"clip_reward", trop_config_set, "clip_reward"},
                                             {NULL}};
    static const char *const words[2][2] = {{"false", "rewards"}, {"observations", "true"}};
    if (node->text && !strpbrk(node->text, "({"))
        return trop_config_set(r, node, option);
    TROP_TRY(read_members(r, node, rules));
    TROP_TRY(trop_config_mapping(r, node, &node));
    bool observations = true, rewards = true;
    for (const trop_yaml *member = node->first; member; member = member->next) {
        if (trop_same_name(member->key, "norm_obs"))
            TROP_TRY(read_truth(r, member, &observations));
        if (trop_same_name(member->key, "norm_reward"))
            TROP_TRY(read_truth(r, member, &rewards));
    }
    return trop_config_set_text(r, option, words[observations][rewards]);
}

/* A count of steps, or a count and its unit. */
static trop_status read_frequency(trop_config_reader *r, const trop_yaml *node, const char *option)
{
    if (node->kind != TROP_YAML_SEQUENCE)
        return trop_config_set(r, node, option);
    if (node->count != 2)
        return trop_fail(TROP_BAD_INPUT, "%s must be a number, or a pair such as [1, episode]",
                         option);
    TROP_TRY(trop_config_set(r, node->first, option));
    return trop_config_set(r, node->last, "train_freq_unit");
}

/* "auto_0.1" is a learned temperature that starts at 0.1. */
static trop_status read_entropy(trop_config_reader *r, const trop_yaml *node, const char *option)
{
    static const char prefix[] = "auto_";
    if (!node->text || strncasecmp(node->text, prefix, strlen(prefix)) != 0)
        return trop_config_set(r, node, option);
    TROP_TRY(trop_config_set_text(r, option, "auto"));
    return trop_config_set_text(r, "ent_coef_init", node->text + strlen(prefix));
}

/* Without gSDE this key does nothing. */
static trop_status read_warm_up(trop_config_reader *r, const trop_yaml *node, const char *option)
{
    const trop_yaml *use_sde = trop_yaml_get(r->entry, "use_sde");
    bool is_asked, has_sde = false;
    TROP_TRY(read_truth(r, node, &is_asked));
    if (use_sde)
        TROP_TRY(read_truth(r, use_sde, &has_sde));
    return trop_config_set_text(r, option, is_asked && has_sde ? "policy" : "random");
}

static trop_status read_rms_prop(trop_config_reader *r, const trop_yaml *node, const char *option)
{
    bool is_asked;
    TROP_TRY(read_truth(r, node, &is_asked));
    return trop_config_set_text(r, option, is_asked ? "rmsprop" : "adam");
}

#define WRAPPER_CURE "it changes the task, so register the wrapped one and name that as module:Id"

/* ALE's games are always preprocessed; what is left of the wrapper is how they are learned. */
static trop_status read_atari(trop_config_reader *r, const trop_yaml *arguments)
{
    static const trop_config_rule rules[] = {
        {"clip_reward", trop_config_set, "sign_rewards"},
        {"terminal_on_life_loss", trop_config_set, "terminal_on_life_loss"},
        {"noop_max", require, "30"},
        {"frame_skip", require, "4"},
        {"screen_size", require, "84"},
        {NULL}};
    TROP_TRY(trop_config_imply(r, "sign_rewards", "true"));
    TROP_TRY(trop_config_imply(r, "terminal_on_life_loss", "true"));
    return arguments ? read_members(r, arguments, rules) : TROP_OK;
}

/* A class, or a class as the key to its arguments. */
static trop_status read_wrapper(trop_config_reader *r, const trop_yaml *node, const char *cure)
{
    const trop_yaml *arguments =
        node->kind == TROP_YAML_MAPPING && node->count == 1 ? node->first : NULL;
    const char *name = without_module(arguments ? arguments->key : node->text ? node->text : "");
    if (strcmp(name, "AtariWrapper") == 0)
        return read_atari(r, arguments);
    if (strcmp(name, "MaskVelocityWrapper") == 0 && !arguments)
        return trop_config_add_env_arg(r, "hide_velocity", "true");
    return trop_fail(TROP_BAD_INPUT, "tropism cannot honour env_wrapper %s; %s", name, cure);
}

static trop_status read_wrappers(trop_config_reader *r, const trop_yaml *node, const char *cure)
{
    if (node->kind != TROP_YAML_SEQUENCE)
        return is_none(node) ? TROP_OK : read_wrapper(r, node, cure);
    for (const trop_yaml *item = node->first; item; item = item->next)
        TROP_TRY(read_wrapper(r, item, cure));
    return TROP_OK;
}

const trop_config_rule trop_zoo_rules[] = {
    {"n_timesteps", trop_config_set, "steps"},
    {"rms_prop_eps", trop_config_set, "optimizer_eps"},
    {"use_rms_prop", read_rms_prop, "optimizer"},
    {"use_sde_at_warmup", read_warm_up, "warmup_actions"},
    {"net_arch", read_widths, "net_arch"},
    {"normalize", read_normalize, "normalize"},
    {"train_freq", read_frequency, "train_freq"},
    {"ent_coef", read_entropy, "ent_coef"},
    {"policy_kwargs", read_policy},
    {"replay_buffer_kwargs", read_replay},
    {"env_kwargs", trop_config_read_env_args},
    {"optimize_memory_usage", either_way}, /* The replay always stores an observation once. */
    {"policy", read_policy_class,
     "MlpPolicy|CnnPolicy|MultiInputPolicy|MlpLstmPolicy|CnnLstmPolicy|MultiInputLstmPolicy"},
    {"env_wrapper", read_wrappers, WRAPPER_CURE},
    {"vec_env_wrapper", refuse, WRAPPER_CURE},
    {"replay_buffer_class", read_replay_class, "her"},
    {"callback", refuse, "leave it out, since it would run Python"},
    {NULL}};
