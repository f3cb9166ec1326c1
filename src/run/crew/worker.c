#include "run/crew/worker.h"

#include <stdlib.h>

#include "algo/priorities.h"
#include "run/crew/briefing.h"

enum { CONTINUOUS_BINS = 5 };

static trop_status init(trop_worker *worker, const char *briefing, const trop_post *post)
{
    int actors;
    TROP_TRY(trop_briefing_follow(briefing, post, &worker->agent, &actors));
    trop_actor *actor = &worker->agent->actor;
    actor->exploration.rank = actors > 1 ? (double)post->index / (actors - 1) : 0;
    TROP_TRY(trop_link_init(&worker->link, worker->agent));
    TROP_TRY(trop_parcel_init(&worker->parcel, &worker->link));
    worker->parcel.chunk = actor->chunk;
    worker->parcel.report = (trop_report){post->index, post->generation};
    worker->updates = -1;
    return TROP_OK;
}

trop_status trop_worker_create(const char *briefing, const trop_env_provider *provider,
                               int32_t index, int32_t generation, trop_worker **out)
{
    *out = calloc(1, sizeof **out);
    if (!*out)
        return trop_fail(TROP_FAILED, "out of memory");
    trop_status status =
        init(*out, briefing, &(trop_post){TROP_WORKER, provider, index, generation});
    if (status != TROP_OK) {
        trop_worker_free(*out);
        *out = NULL;
    }
    return status;
}

void trop_worker_free(trop_worker *worker)
{
    if (!worker)
        return;
    trop_link_free(&worker->link);
    trop_agent_free(worker->agent);
    free(worker);
}

trop_status trop_worker_take_weights(trop_worker *worker, const trop_message *weights)
{
    return trop_blame_sender(weights, TROP_WEIGHTS_MESSAGE,
                             trop_read_weights(&worker->link, weights, &worker->updates));
}

int trop_action_bins(const trop_spaces *spaces)
{
    return trop_continuous_actions(spaces)
               ? CONTINUOUS_BINS
               : TROP_MIN(trop_space_choices(&spaces->action, 0), TROP_MOST_ACTION_BINS);
}

static void count_action(trop_report *report, const trop_spaces *spaces, float action)
{
    if (trop_continuous_actions(spaces))
        action = trop_clampf((action + 1) / 2 * CONTINUOUS_BINS, 0, CONTINUOUS_BINS - 1);
    if (action < TROP_MOST_ACTION_BINS)
        report->action_counts[(int)action]++;
}

static trop_status take_step(trop_worker *worker)
{
    trop_agent *agent = worker->agent;
    trop_env *env = agent->env;
    trop_report *report = &worker->parcel.report;
    if (agent->actor.chunk_steps == 0)
        report->updates = worker->updates;
    TROP_TRY(trop_actor_act(&agent->actor, env->observation));
    TROP_TRY(trop_env_step(env, agent->actor.env_action));
    trop_actor_observe(&agent->actor, &env->results);
    for (int copy = 0; copy < env->copies; copy++) {
        if (trop_is_restart_only(env->results.outcome[copy]))
            continue;
        report->steps++;
        count_action(report, &env->spaces,
                     agent->actor.action[(size_t)copy * env->spaces.action.size]);
        trop_episode ended;
        if (trop_episodes_follow(&agent->episodes, &env->results, copy, &ended))
            worker->parcel.episodes[report->episode_count++] =
                (trop_reported_episode){ended.total, ended.length, copy, ended.has_succeeded};
    }
    return TROP_OK;
}

static trop_status dispatch(trop_worker *worker, trop_message *out)
{
    trop_agent *agent = worker->agent;
    trop_parcel *parcel = &worker->parcel;
    trop_report *report = &parcel->report;
    report->epsilon = agent->actor.epsilon;
    report->least_reward = agent->episodes.least_reward;
    report->most_reward = agent->episodes.most_reward;
    if (parcel->errors)
        TROP_TRY(trop_judge_for_another(agent->learner, &parcel->chunk, parcel->errors));
    TROP_TRY(trop_parcel_write(parcel, &worker->link, TROP_CHUNK_MESSAGE, out));

    *report = (trop_report){report->actor, report->generation, report->sequence + 1};
    trop_episodes_forget_rewards(&agent->episodes);
    trop_actor_clear_chunk(&agent->actor);
    trop_actor_start_rollout(&agent->actor);
    return TROP_OK;
}

trop_status trop_worker_collect(trop_worker *worker, double seconds, trop_message *chunk)
{
    *chunk = (trop_message){0};
    if (worker->updates < 0)
        return trop_fail(TROP_BAD_INPUT, "a worker cannot act before it has taken weights");
    double deadline = trop_clock_seconds(CLOCK_MONOTONIC_COARSE) + seconds;
    do {
        TROP_TRY(take_step(worker));
        if (trop_actor_has_chunk(&worker->agent->actor))
            return dispatch(worker, chunk);
    } while (trop_clock_seconds(CLOCK_MONOTONIC_COARSE) < deadline);
    return TROP_OK;
}
