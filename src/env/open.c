/* From an id to an open environment: built in, in a shared object, or from the provider. */
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "env/env.h"
#include "env/tasks/tasks.h"
#include "env/vectoriser.h"

#define GYM_PREFIX "gym:"
#define WORKERS_PREFIX "env_workers="

static const struct {
    const char *id;
    const trop_task *task;
    const char *summary;
} builtins[] = {
    {"Pendulum-v1", &trop_pendulum, "Swing a pendulum up and hold it there (continuous)"},
    {"CartPole-v1", &trop_cart_pole_v1, "Balance a pole on a cart for 500 steps (discrete)"},
    {"CartPole-v0", &trop_cart_pole_v0, "Balance a pole on a cart for 200 steps (discrete)"},
    {"Acrobot-v1", &trop_acrobot, "Swing two links up with a motor at the elbow (discrete)"},
    {"MountainCar-v0", &trop_mountain_car, "Rock a weak car out of a valley (discrete)"},
    {"MountainCarContinuous-v0", &trop_mountain_car_continuous,
     "Rock a weak car out of a valley on little fuel (continuous)"},
    {"Quadrotor-v0", &trop_quadrotor, "Fly four lagging motors to a target and hover (continuous)"},
    {"CartPoleNoVel-v1", &trop_cart_pole_no_velocity,
     "CartPole-v1 with its velocities hidden (discrete, needs memory)"},
    {"PendulumNoVel-v1", &trop_pendulum_no_velocity,
     "Pendulum-v1 with its velocity hidden (continuous, needs memory)"},
    {"TMaze-v0", &trop_t_maze,
     "Walk a corridor, and turn as the first step said (discrete, needs memory)"},
    {"ConnectFour-v0", &trop_connect_four,
     "Get four in a row before an opponent does (discrete, masked)"},
    {"PixelPong-v0", &trop_pixel_pong, "Play Pong from 40 by 40 pixels (discrete)"},
    {"GoalMountainCar-v0", &trop_goal_mountain_car,
     "Pass the hilltop at a given speed (continuous, with a goal)"},
    {"GoalPendulum-v0", &trop_goal_pendulum,
     "Bring a pendulum to rest upright (continuous, with a goal)"},
    {"BitFlip-v0", &trop_bit_flip, "Flip bits until they match a pattern (discrete, with goals)"},
    {"FourRooms-v0", &trop_four_rooms,
     "Find the way to the far room of a maze (continuous, with goals)"},
};

const char *trop_builtin_id(size_t i)
{
    return i < TROP_COUNT(builtins) ? builtins[i].id : NULL;
}

const char *trop_builtin_summary(size_t i)
{
    return i < TROP_COUNT(builtins) ? builtins[i].summary : NULL;
}

static trop_suggestion nearest_builtin(const char *id)
{
    trop_suggestion suggestion = {.given = id};
    for (int i = 0; i < TROP_COUNT(builtins); i++)
        trop_suggestion_offer(&suggestion, builtins[i].id);
    return suggestion;
}

static trop_status refuse_without_provider(const char *id, const trop_suggestion *builtin)
{
    bool is_slip = trop_suggestion_is_close(builtin);
    return trop_fail(
        TROP_BAD_INPUT,
        "\"%s\" is not a built-in environment; %s \"%s\"%s Gymnasium's environments "
        "need the Python package's `tropism` command (`make venv`, or `pip install .`)",
        id, is_slip ? "did you mean" : "the nearest is", builtin->nearest, is_slip ? "?" : ".");
}

static trop_status open_from_provider(trop_env *env, const trop_env_source *source)
{
    const trop_env_provider *provider = source->provider;
    bool is_forced = strncasecmp(source->id, GYM_PREFIX, strlen(GYM_PREFIX)) == 0;
    const char *id = source->id + (is_forced ? strlen(GYM_PREFIX) : 0);
    trop_suggestion builtin = nearest_builtin(id);
    if (!provider)
        return refuse_without_provider(source->id, &builtin);
    if (provider->version != TROP_PROVIDER_VERSION || !provider->open)
        return trop_fail(TROP_BAD_INPUT,
                         "the provider of %s has version %d, but needs version %d and an open "
                         "function; rebuild it with this tropism's env.h",
                         id, provider->version, TROP_PROVIDER_VERSION);

    static const char *const no_args[] = {NULL};
    trop_vector_env vector = {0};
    trop_status status = provider->open(provider->self, id, source->args ? source->args : no_args,
                                        env->copies, &vector);
    if (status == TROP_OK)
        env->vector = vector;
    bool is_slip = trop_suggestion_is_close(&builtin) && strcmp(id, builtin.nearest) != 0;
    if (status == TROP_BAD_INPUT && is_slip && !strstr(trop_last_error(), builtin.nearest))
        return trop_fail(status, "%s; did you mean the built-in \"%s\"?", trop_last_error(),
                         builtin.nearest);
    return status;
}

static trop_status open_task(trop_env *env, const trop_task *task, const char *const *args)
{
    for (const char *const *arg = args; arg && *arg; arg++)
        if (strncmp(*arg, WORKERS_PREFIX, strlen(WORKERS_PREFIX)) == 0)
            return trop_fail(TROP_BAD_INPUT,
                             "env_workers is for Gymnasium's environments, but %s is C code, which "
                             "threads spread; leave it out, or name Gymnasium's as gym:ID",
                             env->id);
    trop_env_provider provider = trop_task_provider(task);
    return provider.open(provider.self, env->id, args, env->copies, &env->vector);
}

static trop_status open_vector(trop_env *env, const trop_env_source *source)
{
    for (int i = 0; i < TROP_COUNT(builtins); i++) {
        if (trop_same_name(source->id, builtins[i].id)) {
            env->origin = "built-in";
            env->id = env->address = builtins[i].id;
            return open_task(env, builtins[i].task, source->args);
        }
    }
    env->id = env->address = trop_arena_print(&env->arena, "%s", source->id);
    TROP_TRY(env->arena.status);
    if (trop_names_library(env->id)) {
        env->origin = "library";
        TROP_TRY(trop_library_open(&env->library, &env->arena, env->id));
        env->address = env->library.path;
        return open_task(env, env->library.task, source->args);
    }
    const char *ending = strrchr(env->id, '.');
    if (ending && (strcmp(ending, ".c") == 0 || strcmp(ending, ".cpp") == 0))
        return trop_fail(TROP_BAD_INPUT,
                         "%s is source code; build it first, as in cc -O2 -shared -fPIC FILE.c -o "
                         "FILE.so -lm, and name the .so",
                         env->id);
    env->origin = "provider";
    return open_from_provider(env, source);
}

static trop_status prepare(trop_env *env, const trop_env_source *source)
{
    TROP_TRY(open_vector(env, source));
    const trop_vector_env *vector = &env->vector;
    if (!vector->reset || !vector->step)
        return trop_fail(TROP_BAD_INPUT, "%s has no %s function; its provider must set one",
                         env->id, vector->reset ? "step" : "reset");
    trop_status status = trop_spaces_init(&env->spaces, &env->arena, vector->observation_parts,
                                          vector->observation_part_count, &vector->action);
    if (status == TROP_OK)
        status = trop_spaces_add_structure(&env->spaces, &env->arena, &vector->structure);
    if (status == TROP_OK && vector->goals.judge)
        status =
            trop_goals_init(&env->goals, &env->arena, &env->spaces, &vector->goals, vector->self);
    if (status != TROP_OK)
        return trop_fail(status, "in %s, %s", env->id, trop_last_error());

    size_t entries = (size_t)env->copies * (size_t)env->spaces.observation_size;
    env->observation = TROP_NEW(&env->arena, float, entries);
    env->results = (trop_env_results){.observation = TROP_NEW(&env->arena, float, entries),
                                      .reward = TROP_NEW(&env->arena, float, env->copies),
                                      .outcome = TROP_NEW(&env->arena, uint8_t, env->copies),
                                      .first_observation = TROP_NEW(&env->arena, float, entries)};
    env->state = trop_vectoriser_bytes(vector, &env->state_bytes);
    return env->arena.status;
}

trop_status trop_env_open(const trop_env_source *source, int copies, trop_env **out)
{
    *out = NULL;
    if (!source->id || !*source->id)
        return trop_fail(TROP_BAD_INPUT, "no environment was named; name one, such as %s",
                         builtins[0].id);
    if (copies < 1 || copies > TROP_MOST_COPIES)
        return trop_fail(TROP_BAD_INPUT, "%d copies of %s were asked for, but it runs from 1 to %d",
                         copies, source->id, TROP_MOST_COPIES);
    trop_arena arena = {0};
    trop_env *env = TROP_NEW(&arena, trop_env, 1);
    if (!env)
        return TROP_FAILED;
    *env = (trop_env){.arena = arena, .copies = copies};
    trop_status status = prepare(env, source);
    if (status == TROP_OK)
        *out = env;
    else
        trop_env_close(env);
    return status;
}

void trop_env_close(trop_env *env)
{
    if (!env)
        return;
    if (env->vector.close)
        env->vector.close(env->vector.self);
    trop_library_close(&env->library);
    trop_arena_free(&env->arena);
}
