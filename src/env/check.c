/* Plays an environment at random, and says what is wrong with it. */
#include "tropism/catalogue.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/random.h"
#include "base/text.h"
#include "env/check_goals.h"
#include "env/check_memory.h"
#include "env/vectoriser.h"

enum {
    COPIES = 2,
    SURVEY_STEPS = 1000,
    LONGEST_EPISODE = 30000, /* Atari's limit is 27,000. */
    TRIAL_STEPS = 200,
    OTHER_SEEDS = 16,
    MOST_ENTRIES_TRIED = 32,
    WILD_SIZE = 1000
};

typedef struct {
    const trop_env_source *source;
    trop_env *env;
    bool remembers; /* A reset leaves some state behind, so each trial needs new copies. */
    trop_finding_sink sink;
    trop_check_summary *summary;
    float *actions, *other_actions;
} checker;

typedef enum { WARNING, ERROR } severity;

TROP_PRINTF(4, 5)
static void report(const checker *c, severity level, const char *cure, const char *format, ...)
{
    char problem[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(problem, sizeof problem, format, args);
    va_end(args);
    c->summary->errors += level == ERROR;
    c->summary->warnings += level == WARNING;
    c->sink.report(c->sink.user, &(trop_finding){level == ERROR, problem, cure});
}

static void check_action_bounds(const checker *c)
{
    const trop_space *action = &c->env->spaces.action;
    for (int i = 0; i < action->size; i++) {
        if (!trop_space_is_bounded(action, i)) {
            report(c, ERROR, "Give every action the bounds that it really has; -1 to 1 is usual.",
                   "entry %d of the action is from %s to %s, which is no usable range", i,
                   trop_float_text(action->low[i]).text, trop_float_text(action->high[i]).text);
            return;
        }
    }
}

/* An entry that the environment forgets to write then fails as a NaN. */
static void poison(const trop_env *env, float *observations)
{
    for (int i = 0; i < COPIES * env->spaces.observation_size; i++)
        observations[i] = NAN;
}

static trop_status reset(const checker *c, uint64_t seed)
{
    poison(c->env, c->env->observation);
    return trop_env_reset(c->env, seed);
}

static void draw_actions(const trop_env *env, trop_random random, float *actions)
{
    const trop_spaces *spaces = &env->spaces;
    for (size_t copy = 0; copy < COPIES; copy++)
        trop_spaces_draw_action(spaces, env->observation + copy * spaces->observation_size, &random,
                                actions + copy * spaces->action.size);
}

/* Entries of the copies' actions, numbered through all copies. */
typedef struct {
    int first, count;
} entry_range;

/* Steps with the actions that belong to this step number, but for other ones in `changed`. */
static trop_status step(const checker *c, int number, entry_range changed)
{
    draw_actions(c->env, trop_random_stream(number, "check"), c->actions);
    draw_actions(c->env, trop_random_stream(number, "check, changed"), c->other_actions);
    memcpy(c->actions + changed.first, c->other_actions + changed.first,
           sizeof(float) * changed.count);
    poison(c->env, c->env->results.observation);
    poison(c->env, c->env->results.first_observation);
    TROP_TRY(trop_env_step(c->env, c->actions));
    for (int copy = 0; copy < COPIES; copy++) {
        c->summary->steps += !trop_is_restart_only(c->env->results.outcome[copy]);
        c->summary->episodes += trop_ends_episode(c->env->results.outcome[copy]);
    }
    return TROP_OK;
}

typedef struct {
    const trop_space *part; /* NULL until there is a sighting. */
    int entry;
    float value;
} sighting;

typedef struct {
    sighting outside, wildest;
    float largest_reward;
    bool has_truncated;
} survey;

static void survey_observation(survey *s, const trop_spaces *spaces, const float *values)
{
    for (const trop_space *part = spaces->parts; part < spaces->parts + spaces->part_count;
         part++) {
        for (int i = 0; i < part->size; i++) {
            float value = *values++;
            if (!s->outside.part && (value < part->low[i] || value > part->high[i]))
                s->outside = (sighting){part, i, value};
            if (part->kind == TROP_CONTINUOUS && fabsf(value) > fabsf(s->wildest.value))
                s->wildest = (sighting){part, i, value};
        }
    }
}

static void survey_step(survey *s, const trop_env *env)
{
    for (int copy = 0; copy < COPIES; copy++) {
        int row = copy * env->spaces.observation_size;
        survey_observation(s, &env->spaces, env->observation + row);
        if (env->steps == 0 || trop_is_restart_only(env->results.outcome[copy]))
            continue;
        survey_observation(s, &env->spaces, env->results.observation + row);
        if (fabsf(env->results.reward[copy]) > fabsf(s->largest_reward))
            s->largest_reward = env->results.reward[copy];
        s->has_truncated |= (env->results.outcome[copy] & TROP_TRUNCATED) != 0;
    }
}

static void report_values(const checker *c, const survey *s)
{
    const trop_spaces *spaces = &c->env->spaces;
    const sighting *outside = &s->outside, *wildest = &s->wildest;
    if (outside->part)
        report(c, ERROR, "Widen the bounds, or clip the value. An episode's last step counts too.",
               "%s was %s, outside its space of %s to %s",
               trop_spaces_name_entry(spaces, outside->part, outside->entry).text,
               trop_float_text(outside->value).text,
               trop_float_text(outside->part->low[outside->entry]).text,
               trop_float_text(outside->part->high[outside->entry]).text);
    if (fabsf(wildest->value) > WILD_SIZE)
        report(c, WARNING,
               "Scale it to about 1, or train with --normalize true, as most presets do.",
               "%s reached %s, which is large for a network's input",
               trop_spaces_name_entry(spaces, wildest->part, wildest->entry).text,
               trop_float_text(wildest->value).text);
    if (fabsf(s->largest_reward) > WILD_SIZE)
        report(c, WARNING, "Scale rewards to about 1.",
               "a reward reached %s, which is large for a value network to fit",
               trop_float_text(s->largest_reward).text);
    if (s->largest_reward == 0)
        report(c, WARNING, "Set the reward. If it is only rare, reward progress towards it too.",
               "every reward was 0 under random actions");
}

static void report_episodes(const checker *c, const survey *s)
{
    static const char set_limit[] = "Set max_episode_steps, in the environment or with --env-arg.";
    if (c->summary->episodes == 0)
        report(c, ERROR, set_limit, "no episode ended in %d steps", LONGEST_EPISODE);
    else if (c->summary->episodes == c->summary->steps)
        report(c, WARNING, "Unless this is a bandit, check the condition that ends an episode.",
               "every episode ended at its first step");
    else if (!s->has_truncated && trop_vectoriser_lacks_limit(&c->env->vector))
        report(c, WARNING, set_limit,
               "there is no time limit, so a good policy's episodes may never end");
}

static trop_status check_values_and_episodes(const checker *c)
{
    survey s = {0};
    trop_goal_survey goals = {0};
    TROP_TRY(reset(c, 0));
    survey_step(&s, c->env);
    for (int n = 0; n < (c->summary->episodes ? SURVEY_STEPS : LONGEST_EPISODE); n++) {
        TROP_TRY(step(c, n, (entry_range){0}));
        survey_step(&s, c->env);
        TROP_TRY(trop_goal_survey_step(&goals, c->env));
    }
    trop_goal_survey_finish(&goals, c->env);
    if (goals.cure)
        report(c, WARNING, goals.cure, "%s", goals.problem);
    report_values(c, &s);
    report_episodes(c, &s);
    return TROP_OK;
}

static uint64_t hash_floats(uint64_t hash, const float *values, int count)
{
    for (int i = 0; i < count; i++)
        hash = trop_random_bits_at(hash, trop_bits_of_float(values[i]));
    return hash;
}

/* Opens first, so that a library stays loaded and its globals keep their values. */
static trop_status reopen(checker *c)
{
    trop_env *env;
    TROP_TRY(trop_env_open(c->source, COPIES, &env));
    trop_env_close(c->env);
    c->env = env;
    c->actions = TROP_NEW(&env->arena, float, env->spaces.action.size *COPIES);
    c->other_actions = TROP_NEW(&env->arena, float, env->spaces.action.size *COPIES);
    return env->arena.status;
}

/* A short run, and a hash of all that copy 0 showed in it. */
static trop_status trial(checker *c, uint64_t seed, entry_range changed, uint64_t *out)
{
    if (c->remembers)
        TROP_TRY(reopen(c));
    const trop_env *env = c->env;
    TROP_TRY(reset(c, seed));
    uint64_t hash = hash_floats(0, env->observation, env->spaces.observation_size);
    for (int n = 0; n < TRIAL_STEPS; n++) {
        TROP_TRY(step(c, n, changed));
        hash = trop_random_bits_at(hash, env->results.outcome[0]);
        hash = hash_floats(hash, env->observation, env->spaces.observation_size);
        if (!trop_is_restart_only(env->results.outcome[0])) {
            hash = hash_floats(hash, env->results.observation, env->spaces.observation_size);
            hash = hash_floats(hash, env->results.reward, 1);
        }
    }
    *out = hash;
    return TROP_OK;
}

static trop_status check_seed_matters(checker *c, uint64_t usual)
{
    uint64_t hash = usual;
    for (uint64_t seed = 1; seed <= OTHER_SEEDS && hash == usual; seed++)
        TROP_TRY(trial(c, seed, (entry_range){0}, &hash));
    if (hash == usual)
        report(c, c->remembers ? ERROR : WARNING,
               "Unless it has no randomness, draw from the generator that the seed sets: the "
               "context in C, self.np_random in Python.",
               "the seed is ignored: %d seeds gave the same run", OTHER_SEEDS + 1);
    return TROP_OK;
}

static trop_status check_actions_matter(checker *c, uint64_t usual)
{
    static const char cure[] = "Check that step uses it, and reads it in the units of its space.";
    int size = c->env->spaces.action.size;
    uint64_t hash;
    TROP_TRY(trial(c, 0, (entry_range){0, size}, &hash));
    if (hash == usual) {
        report(c, ERROR, cure, "the action had no effect on observations or rewards in %d steps",
               TRIAL_STEPS);
        return TROP_OK;
    }
    for (int i = 0; size > 1 && i < TROP_MIN(size, MOST_ENTRIES_TRIED); i++) {
        TROP_TRY(trial(c, 0, (entry_range){i, 1}, &hash));
        if (hash == usual)
            report(c, WARNING, cure, "entry %d of the action had no effect in %d steps", i,
                   TRIAL_STEPS);
    }
    return TROP_OK;
}

static trop_status check_copies_are_apart(checker *c, uint64_t usual)
{
    int size = c->env->spaces.action.size;
    uint64_t hash;
    TROP_TRY(trial(c, 0, (entry_range){size, size}, &hash));
    if (hash != usual)
        report(c, ERROR, "Keep all that a copy knows in its own state, not in globals or a class.",
               "the copies share state: one's actions changed what another showed");
    return TROP_OK;
}

static trop_status repeat_trial(checker *c, uint64_t *usual, uint64_t *again)
{
    TROP_TRY(trial(c, 0, (entry_range){0}, usual));
    return trial(c, 0, (entry_range){0}, again);
}

/* Each check changes one cause and looks for an effect, so all need runs that repeat. */
static trop_status check_causes(checker *c)
{
    uint64_t usual, again;
    TROP_TRY(repeat_trial(c, &usual, &again));
    c->remembers = again != usual;
    if (c->remembers)
        TROP_TRY(repeat_trial(c, &usual, &again));
    if (again != usual) {
        report(c, ERROR,
               "Draw random numbers only from the context in C, or from self.np_random after "
               "super().reset(seed=seed) in Python, and keep no state in globals.",
               "the same seed and actions gave two different runs");
        return TROP_OK;
    }
    if (c->remembers)
        report(c, WARNING, "Set all state in reset, unless a physics engine's cache is the cause.",
               "state survives a reset: a seed repeats a run only in a new copy");
    TROP_TRY(check_seed_matters(c, usual));
    TROP_TRY(check_actions_matter(c, usual));
    return check_copies_are_apart(c, usual);
}

/* A failure of reset or step names its own cause, unless that is a number which is not finite. */
static const char *cure_for(const char *failure)
{
    if (!strstr(failure, "but must be finite") && !strstr(failure, "is NaN, but must be"))
        return "Mend this, and check again.";
    return "Mend this, and check again. A NaN comes from a division by zero, a root or logarithm "
           "of a negative number, dynamics that blow up, or an entry that is never written.";
}

static trop_status check_memory(const checker *c)
{
    trop_overrun used;
    TROP_TRY(trop_find_overrun(c->env, c->source->args, &used));
    if (used.state_bytes)
        report(c, ERROR, "Set state_bytes to the sizeof the whole state, not of a pointer to it.",
               "the task writes at least %zu bytes of state, but its state_bytes is %zu",
               used.state_bytes, trop_vectoriser_task(&c->env->vector)->state_bytes);
    if (used.observation_entries)
        report(c, ERROR, "Count every entry in the observation's size.",
               "the task writes %zu entries of the observation, but declares %d",
               used.observation_entries, c->env->spaces.observation_size);
    return TROP_OK;
}

static trop_status check_all(checker *c)
{
    TROP_TRY(check_memory(c));
    if (c->summary->errors) /* Playing on would damage the process. */
        return TROP_OK;
    check_action_bounds(c);
    trop_status status = check_values_and_episodes(c);
    if (status == TROP_OK)
        status = check_causes(c);
    if (status == TROP_OK || status == TROP_INTERRUPTED)
        return status;
    report(c, ERROR, cure_for(trop_last_error()), "%s", trop_last_error());
    return TROP_OK;
}

trop_status trop_env_check(const trop_env_source *source, trop_finding_sink sink,
                           trop_check_summary *out)
{
    *out = (trop_check_summary){0};
    checker c = {.source = source, .sink = sink, .summary = out};
    trop_status status = reopen(&c);
    if (status == TROP_OK)
        status = check_all(&c);
    trop_env_close(c.env);
    return status;
}
