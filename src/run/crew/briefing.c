#include "run/crew/briefing.h"

#include "algo/off_policy.h"
#include "base/shortage.h"
#include "base/text.h"
#include "format/json.h"

/* What only the learner does. The others' weights come from it, so they need no good start. */
static const char *const left_to_learner[][2] = {
    {"threads", "1"},    {"device", "cpu"},   {"init_from", "none"},       {"ortho_init", "false"},
    {"ray", "none"},     {"data", "none"},    {"replay_service", "false"}, {"her", "false"},
    {"data_share", "1"}, {"held_out", "auto"}};

trop_status trop_briefing_write(const trop_agent *agent, trop_arena *arena, const char **out)
{
    const trop_settings *settings = &agent->options->settings;
    errno = 0;
    json_t *options = json_object(), *args = json_array();
    int failures = 0;
    for (int i = 0; i < settings->count; i++)
        failures |= json_object_set_new(options, settings->list[i].option->name,
                                        json_string(settings->list[i].text));
    for (const char *const *arg = agent->source.args; *arg; arg++)
        failures |= json_array_append_new(args, json_string(*arg));
    json_t *root =
        json_pack("{s:s, s:s, s:o, s:s, s:o, s:I, s:b}", "tropism", TROP_VERSION, "algorithm",
                  agent->options->algorithm->name, "options", options, "env", agent->source.id,
                  "env_args", args, "steps", (json_int_t)agent->actor.now.steps, "has_mask",
                  agent->policy->spaces.structure.has_mask);
    bool is_whole = root && !failures;
    *out = is_whole ? trop_json_text(arena, root, 0) : NULL;
    json_decref(root);
    if (!is_whole)
        return trop_blame_memory(
            trop_fail(TROP_BAD_INPUT, "actors take only names that are valid UTF-8"));
    return *out ? TROP_OK : TROP_FAILED;
}

typedef struct {
    const char *release, *algorithm, *env;
    json_t *options, *env_args;
    json_int_t steps;
    int has_mask;
} contents;

static trop_status unpack(json_t *root, contents *c)
{
    if (json_unpack(root, "{s:s}", "tropism", &c->release) == 0 &&
        strcmp(c->release, TROP_VERSION) != 0)
        return trop_fail(TROP_BAD_INPUT,
                         "this host has tropism %s, but the learner has %s; install one version "
                         "everywhere",
                         TROP_VERSION, c->release);
    if (json_unpack(root, "{s:s, s:o, s:s, s:o, s:I, s:b}", "algorithm", &c->algorithm, "options",
                    &c->options, "env", &c->env, "env_args", &c->env_args, "steps", &c->steps,
                    "has_mask", &c->has_mask) != 0)
        return trop_fail(TROP_BAD_INPUT, "the briefing is not one that tropism wrote");
    return TROP_OK;
}

static trop_status set_if_known(trop_options *options, const char *name, const char *value)
{
    return trop_options_get(options, name) ? trop_options_set(options, name, value) : TROP_OK;
}

static trop_status read_options(const contents *c, trop_options **out)
{
    const char *name;
    json_t *value;
    TROP_TRY(trop_options_create(c->algorithm, out));
    json_object_foreach(c->options, name, value)
        TROP_TRY(trop_options_set(*out, name, json_string_value(value)));
    for (int i = 0; i < TROP_COUNT(left_to_learner); i++)
        TROP_TRY(set_if_known(*out, left_to_learner[i][0], left_to_learner[i][1]));
    return c->has_mask ? TROP_OK : set_if_known(*out, "action_masks", "false");
}

/* A worker's seed differs from that of any other that the run has had, even before a resume. */
static trop_status make_it_a_worker(trop_options *options, const trop_post *post, int64_t steps)
{
    trop_run_options run;
    trop_settings_read(&options->settings, &trop_run_group, &run);
    uint64_t seed = trop_random_stream(run.seed, "workers").key;
    const int64_t differences[] = {post->index, post->generation, steps};
    for (int i = 0; i < TROP_COUNT(differences); i++)
        seed = trop_random_bits_at(seed, differences[i]);
    TROP_TRY(trop_options_set_count(options, "seed", (int64_t)(seed >> 12)));
    TROP_TRY(trop_options_set(options, "actors", "1"));
    if (!trop_options_get(options, "chunk_steps"))
        return TROP_OK;

    /* Its own replay only holds the chunk that it judges, in which each step may end an episode. */
    trop_off_policy_options replay = trop_off_policy_options_of(&options->settings);
    int64_t rows = 2 * trop_crew_options_of(&options->settings).chunk_steps;
    return trop_options_set_count(options, "buffer_size",
                                  run.n_envs * TROP_MAX(rows, replay.sequence_length));
}

static trop_status build(const contents *c, trop_options *options, const trop_post *post,
                         trop_agent **out, int *actors)
{
    *actors = (int)trop_crew_options_of(&options->settings).actors;
    if (post->index < 0 || post->index >= *actors)
        return trop_fail(TROP_BAD_INPUT, "there is no actor %d, as the run has %d", post->index,
                         *actors);
    if (post->role == TROP_WORKER)
        TROP_TRY(make_it_a_worker(options, post, c->steps));
    size_t count = json_array_size(c->env_args);
    const char **args = TROP_NEW(&options->arena, const char *, count + 1);
    if (!args)
        return TROP_FAILED;
    for (size_t i = 0; i < count; i++)
        args[i] = json_string_value(json_array_get(c->env_args, i));
    const trop_env_source env = {c->env, args, post->provider};
    return trop_agent_build(&(trop_agent_plan){options, &env, .role = post->role}, out);
}

trop_status trop_briefing_follow(const char *briefing, const trop_post *post, trop_agent **out,
                                 int *actors)
{
    errno = 0;
    json_t *root = json_loads(briefing ? briefing : "", 0, NULL);
    trop_options *options = NULL;
    contents c;
    *out = NULL;
    trop_status status = trop_blame_memory(unpack(root, &c));
    if (status == TROP_OK)
        status = read_options(&c, &options);
    if (status == TROP_OK)
        status = build(&c, options, post, out, actors);
    trop_options_free(options);
    json_decref(root);
    return status;
}
