#include "env/vectoriser.h"

#include <string.h>

#include "base/clock.h"
#include "base/random.h"
#include "env/goals.h"
#include "env/painter.h"
#include "env/task_args.h"
#include "env/task_spaces.h"

typedef struct {
    trop_random random;
    int64_t episode_steps;
    max_align_t state[];
} task_copy;

typedef struct {
    trop_arena arena;
    trop_task_args args;
    trop_task task;
    const char *id;
    trop_spaces spaces;
    trop_goals goals;
    int copies;
    size_t copy_bytes;
    char *memory;
    const char **errors; /* For each copy. */
    trop_pool *pool;
    int64_t steps;
    int useful_threads;
    trop_painter *now, *ending; /* Pictures of copy 0, once it is watched. */
} vectoriser;

/* What one call of the task borrows. */
typedef struct {
    trop_task_context context; /* First, so that a pointer to it leads back here. */
    task_copy *copy;
} loan;

static double draw_uniform(trop_task_context *context, double low, double high)
{
    return trop_random_uniform(&((loan *)context)->copy->random, low, high);
}

static double draw_normal(trop_task_context *context)
{
    return trop_random_normal(&((loan *)context)->copy->random);
}

static task_copy *copy_at(const vectoriser *v, int i)
{
    return (task_copy *)(v->memory + (size_t)i * v->copy_bytes);
}

static loan lend(const vectoriser *v, int i)
{
    return (loan){{.args = v->args.values, .uniform = draw_uniform, .normal = draw_normal},
                  copy_at(v, i)};
}

static trop_status task_failure(const vectoriser *v, int copy, const char *error)
{
    return trop_fail(TROP_FAILED, "%s, copy %d: %s", v->id, copy, error);
}

static void add_mask(const vectoriser *v, const loan *lent, float *observation)
{
    if (!v->task.mask || lent->context.error)
        return;
    int size = trop_mask_size(&v->spaces);
    float *legal = observation + v->spaces.observation_size - size;
    for (int i = 0; i < size; i++)
        legal[i] = 1;
    v->task.mask(lent->copy->state, legal);
}

static uint8_t judge_pair(const vectoriser *v, const float *achieved, const float *desired,
                          float *reward)
{
    const trop_task_goal *goal = v->task.goal;
    bool is_reached = goal->judge ? goal->judge(v->args.values, achieved, desired, reward)
                                  : trop_goal_is_within(&v->goals, achieved, desired);
    if (!goal->judge)
        *reward = is_reached ? 0 : -1;
    return is_reached ? TROP_SUCCEEDED | (goal->ends_episode ? TROP_TERMINATED : 0) : 0;
}

static trop_status judge_pairs(void *self, const trop_goal_pairs *pairs)
{
    const vectoriser *v = self;
    for (size_t i = 0, size = (size_t)v->goals.size; i < (size_t)pairs->count; i++)
        pairs->outcome[i] =
            judge_pair(v, pairs->achieved + i * size, pairs->desired + i * size, &pairs->reward[i]);
    return TROP_OK;
}

/* Adds the goal's reward to a step's, and returns the step's whole outcome. */
static int judge_step(const vectoriser *v, const float *observation, int outcome, float *reward)
{
    float earned = 0;
    outcome |= judge_pair(v, observation + v->goals.achieved_at, observation + v->goals.desired_at,
                          &earned);
    *reward += earned;
    return outcome == TROP_SUCCEEDED ? 0 : outcome;
}

static void start_episode(const vectoriser *v, loan *lent, float *observation)
{
    lent->copy->episode_steps = 0;
    v->task.reset(lent->copy->state, &lent->context, observation);
    add_mask(v, lent, observation);
}

static trop_status reset_copies(void *self, uint64_t seed, float *observations)
{
    vectoriser *v = self;
    for (int i = 0; i < v->copies; i++) {
        loan lent = lend(v, i);
        lent.copy->random = trop_random_stream(seed + (uint64_t)i, "task");
        start_episode(v, &lent, observations + (size_t)i * v->spaces.observation_size);
        if (lent.context.error)
            return task_failure(v, i, lent.context.error);
    }
    return TROP_OK;
}

static void paint_first_copy(const vectoriser *v, trop_painter *painter)
{
    trop_painter_start(painter);
    painter->canvas.args = v->args.values;
    v->task.draw(copy_at(v, 0)->state, &painter->canvas);
}

typedef struct {
    const vectoriser *v;
    const float *actions;
    const trop_env_results *results;
} step_job;

static void step_share(const void *context, trop_share share)
{
    const step_job *job = context;
    const vectoriser *v = job->v;
    const trop_env_results *results = job->results;
    trop_range range = trop_range_of(share, v->copies, 1);
    for (int i = range.first; i < range.end; i++) {
        size_t row = (size_t)i * v->spaces.observation_size;
        const float *action = job->actions + (size_t)i * v->task.action.size;
        loan lent = lend(v, i);
        trop_task_result result =
            v->task.step(lent.copy->state, &lent.context, action, results->observation + row);
        add_mask(v, &lent, results->observation + row);
        bool out_of_time = ++lent.copy->episode_steps >= v->args.step_limit;
        int outcome = (result.terminated ? TROP_TERMINATED : 0) |
                      (result.truncated || out_of_time ? TROP_TRUNCATED : 0);
        if (v->task.goal && !lent.context.error)
            outcome = judge_step(v, results->observation + row, outcome, &result.reward);
        if (outcome && !lent.context.error) {
            if (v->ending && i == 0)
                paint_first_copy(v, v->ending);
            start_episode(v, &lent, results->first_observation + row);
            outcome |= TROP_RESTARTED;
        }
        results->reward[i] = result.reward;
        results->outcome[i] = (uint8_t)outcome;
        if ((v->errors[i] = lent.context.error))
            return;
    }
}

/* Now and then a step is timed on one thread, to see how many it would keep busy. Each copy has
 * its own random numbers, so the answer changes no result. */
static trop_status step_copies(void *self, const float *actions, const trop_env_results *results)
{
    enum { STEPS_PER_TIMING = 256 };
    const double seconds_per_thread = 5e-6;
    vectoriser *v = self;
    step_job job = {v, actions, results};
    if (v->pool && v->steps++ % STEPS_PER_TIMING == 0) {
        double started = trop_seconds();
        step_share(&job, (trop_share){0, 1});
        v->useful_threads = (int)fmin(v->copies, (trop_seconds() - started) / seconds_per_thread);
    } else {
        trop_pool_run(v->pool, step_share, &job, v->useful_threads);
    }
    for (int i = 0; i < v->copies; i++)
        if (v->errors[i])
            return task_failure(v, i, v->errors[i]);
    return TROP_OK;
}

static trop_status show_task(void *self, bool may_open_window, trop_showing *out)
{
    (void)may_open_window;
    vectoriser *v = self;
    *out =
        (trop_showing){v->task.draw ? TROP_SHOWS_FRAMES : TROP_SHOWS_NOTHING, v->task.step_seconds};
    if (v->task.draw) {
        v->now = TROP_NEW(&v->arena, trop_painter, 1);
        v->ending = TROP_NEW(&v->arena, trop_painter, 1);
    }
    return v->arena.status;
}

static trop_status draw_first_copy(void *self, bool is_ending, trop_frame *out)
{
    vectoriser *v = self;
    if (!is_ending)
        paint_first_copy(v, v->now);
    *out = trop_painter_frame(is_ending ? v->ending : v->now);
    return TROP_OK;
}

static void close_copies(void *self)
{
    vectoriser *v = self;
    for (int i = 0; v->task.close && v->memory && i < v->copies; i++)
        v->task.close(copy_at(v, i)->state);
    trop_arena_free(&v->arena);
}

static trop_status check_task(const trop_task *task, const char *id)
{
    if (!task)
        return trop_fail(TROP_BAD_INPUT, "%s gave NULL for its task; give a trop_task's address",
                         id);
    if (task->version < 1 || task->version > TROP_TASK_VERSION)
        return trop_fail(
            TROP_BAD_INPUT,
            "%s has interface version %d, but this tropism reads 1 to %d; set .version = "
            "TROP_TASK_VERSION, and rebuild it with this tropism's task.h",
            id, task->version, TROP_TASK_VERSION);
    if (!task->reset || !task->step)
        return trop_fail(TROP_BAD_INPUT, "%s has no %s function; set it in the trop_task", id,
                         task->reset ? "step" : "reset");
    if (task->state_bytes < 1 || task->state_bytes > TROP_MOST_STATE_BYTES)
        return trop_fail(TROP_BAD_INPUT,
                         "%s has state_bytes %zu, but it must be from 1 to %d; set it to the "
                         "sizeof one copy's state",
                         id, task->state_bytes, TROP_MOST_STATE_BYTES);
    return TROP_OK;
}

static trop_env_goals describe_goals(const trop_task_goal *goal)
{
    return goal ? (trop_env_goals){judge_pairs, goal->thresholds, goal->is_angle, goal->low,
                                   goal->high}
                : (trop_env_goals){0};
}

static trop_status make_spaces(vectoriser *v)
{
    if (v->task.fit_to_args) {
        void *room = trop_arena_take(&v->arena, 1, TROP_TASK_ROOM_BYTES);
        TROP_TRY(v->arena.status);
        const char *error = v->task.fit_to_args(&v->task, v->args.values, room);
        if (error)
            return trop_fail(TROP_BAD_INPUT, "%s", error);
    }
    TROP_TRY(trop_task_spaces(&v->task, &v->arena, &v->spaces));
    const trop_task_goal *goal = v->task.goal;
    if (!goal)
        return TROP_OK;
    if (!goal->thresholds && !goal->judge)
        return trop_fail(TROP_BAD_INPUT, "nothing says when the goal is reached; set thresholds "
                                         "or judge in the trop_task_goal");
    trop_env_goals described = describe_goals(goal);
    return trop_goals_init(&v->goals, &v->arena, &v->spaces, &described, v);
}

static trop_status prepare(vectoriser *v, const char *id, const char *const *args)
{
    v->id = trop_arena_print(&v->arena, "%s", id);
    TROP_TRY(v->arena.status);
    TROP_TRY(trop_task_args_read(&v->task, v->id, args, &v->arena, &v->args));
    trop_status status = make_spaces(v);
    if (status != TROP_OK)
        return trop_fail(status, "in %s, %s", id, trop_last_error());
    size_t state_units = (v->task.state_bytes + sizeof(max_align_t) - 1) / sizeof(max_align_t);
    v->copy_bytes = sizeof(task_copy) + state_units * sizeof(max_align_t);
    v->errors = TROP_NEW(&v->arena, const char *, v->copies);
    v->memory = trop_arena_take(&v->arena, (size_t)v->copies, v->copy_bytes);
    return v->arena.status;
}

static trop_status open_task(void *self, const char *id, const char *const *args, int32_t copies,
                             trop_vector_env *out)
{
    const trop_task *task = self;
    TROP_TRY(check_task(task, id));
    trop_arena arena = {0};
    vectoriser *v = TROP_NEW(&arena, vectoriser, 1);
    if (!v)
        return TROP_FAILED;
    /* Code of version 1 knows shorter structs. */
    bool is_old = task->version == 1;
    *v = (vectoriser){.arena = arena, .copies = copies};
    memcpy(&v->task, task, is_old ? offsetof(trop_task, parts) : sizeof *task);
    trop_status status = prepare(v, id, args);
    if (status != TROP_OK) {
        close_copies(v);
        return status;
    }
    trop_vector_env vector = {.self = v,
                              .observation_parts = v->spaces.parts,
                              .observation_part_count = v->spaces.part_count,
                              .action = v->spaces.action,
                              .reset = reset_copies,
                              .step = step_copies,
                              .close = close_copies,
                              .show = show_task,
                              .draw = draw_first_copy,
                              .structure = v->spaces.structure,
                              .goals = describe_goals(v->task.goal)};
    memcpy(out, &vector, is_old ? offsetof(trop_vector_env, structure) : sizeof vector);
    return TROP_OK;
}

trop_env_provider trop_task_provider(const trop_task *task)
{
    return (trop_env_provider){TROP_PROVIDER_VERSION, (void *)task, open_task};
}

void *trop_vectoriser_bytes(const trop_vector_env *vector, size_t *count)
{
    const vectoriser *v = vector->self;
    bool is_plain = vector->step == step_copies && v->task.state_is_plain;
    *count = is_plain ? (size_t)v->copies * v->copy_bytes : 0;
    return is_plain ? v->memory : NULL;
}

void trop_vectoriser_use_pool(const trop_vector_env *vector, trop_pool *pool)
{
    vectoriser *v = vector->self;
    if (vector->step == step_copies && v->task.state_is_plain)
        v->pool = pool;
}

bool trop_vectoriser_lacks_limit(const trop_vector_env *vector)
{
    const vectoriser *v = vector->self;
    return vector->step == step_copies && v->args.step_limit == INT64_MAX;
}

const trop_task *trop_vectoriser_task(const trop_vector_env *vector)
{
    return vector->step == step_copies ? &((const vectoriser *)vector->self)->task : NULL;
}

void *trop_vectoriser_state(const trop_vector_env *vector, int copy)
{
    return copy_at(vector->self, copy)->state;
}
