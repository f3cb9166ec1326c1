#include "run/crew/crew.h"

#include <stdlib.h>

#include "algo/off_policy.h"
#include "base/text.h"
#include "run/crew/briefing.h"
#include "run/crew/replay_service.h"
#include "run/crew/threads.h"
#include "run/crew/worker.h"

/* So many batches are on their way from a replay service while the learner works on one. */
enum { BATCHES_AHEAD = 4 };

static trop_status check_options(const trop_agent *agent, const trop_crew_options *o)
{
    if (agent->data.is_offline)
        return trop_fail(TROP_BAD_INPUT, "a run on data alone takes no steps, so it has no use for "
                                         "actors; set that to 0, or data_share below 1");
    if (trop_agent_has_own_loop(agent))
        return trop_fail(TROP_BAD_INPUT,
                         "actors open environments of their own, but %s is a loop that a program "
                         "owns; set actors to 0",
                         agent->env->id);
    const char *unserved = agent->data.set                                            ? "data"
                           : agent->policy->options.normalize                         ? "normalize"
                           : trop_hindsight_options_of(&agent->options->settings).her ? "her"
                                                                                      : NULL;
    if (o->replay_service && unserved)
        return trop_fail(TROP_BAD_INPUT,
                         "%s needs the replay beside the learner; turn it off, as a preset may "
                         "have set it, or leave replay_service out",
                         unserved);
    return TROP_OK;
}

trop_status trop_crew_create(trop_agent *agent)
{
    trop_crew *crew = agent->crew = TROP_NEW(&agent->store.arena, trop_crew, 1);
    if (!crew)
        return TROP_FAILED;
    TROP_TRY(trop_link_init(&crew->link, agent));
    TROP_TRY(check_options(agent, &crew->link.options));
    TROP_TRY(trop_parcel_init(&crew->parcel, &crew->link));
    return trop_roster_init(&crew->roster, &agent->store, (int)crew->link.options.actors,
                            trop_action_bins(&agent->policy->spaces));
}

void trop_crew_free(trop_crew *crew)
{
    if (crew)
        trop_link_free(&crew->link);
}

trop_status trop_agent_use_cluster(trop_agent *agent, const trop_cluster *cluster)
{
    if (!agent->crew)
        return trop_fail(TROP_BAD_INPUT, "the run has no actors to put on a cluster; set actors");
    if (cluster && cluster->version != TROP_CLUSTER_VERSION)
        return trop_fail(TROP_BAD_INPUT, "the cluster has version %d, but this tropism takes %d",
                         cluster->version, TROP_CLUSTER_VERSION);
    agent->crew->lent = cluster;
    return TROP_OK;
}

static double now(const trop_crew *crew)
{
    return trop_agent_progress(crew->link.agent)->seconds;
}

static trop_status send(trop_crew *crew, trop_channel channel, const trop_message *message)
{
    return crew->cluster.send(crew->cluster.self, channel, message);
}

static trop_status receive(trop_crew *crew, trop_channel channel, trop_message *out)
{
    double before = trop_seconds();
    *out = (trop_message){0};
    trop_status status =
        crew->cluster.receive(crew->cluster.self, channel, TROP_WATCH_SECONDS, out);
    crew->roster.waited += trop_seconds() - before;
    return status;
}

static trop_status send_weights(trop_crew *crew)
{
    trop_message weights;
    crew->published = crew->link.agent->learner->updates;
    TROP_TRY(trop_write_weights(&crew->link, &weights));
    return send(crew, TROP_ACTORS_CHANNEL, &weights);
}

trop_status trop_crew_check_ready(const trop_crew *crew)
{
    const trop_crew_options *o = &crew->link.options;
    if (o->replay_service && !crew->lent && trop_same_name(o->ray, "none"))
        return trop_fail(TROP_BAD_INPUT, "replay_service is for a cluster, as threads share one "
                                         "memory; set ray too, or leave it out");
    return TROP_OK;
}

static trop_status choose_cluster(trop_crew *crew)
{
    if (crew->lent) {
        crew->cluster = *crew->lent;
        return TROP_OK;
    }
    if (!trop_same_name(crew->link.options.ray, "none"))
        return trop_fail(TROP_BAD_INPUT,
                         "ray is %s, but Ray is reached through the Python package; use that, or "
                         "set ray to none",
                         crew->link.options.ray);
    return trop_thread_cluster(crew->link.agent->source.provider, &crew->cluster);
}

trop_status trop_crew_start(trop_crew *crew)
{
    const trop_crew_options *o = &crew->link.options;
    trop_agent *agent = crew->link.agent;
    trop_arena arena = {0};
    const char *briefing;
    trop_status status = trop_briefing_write(agent, &arena, &briefing);
    if (status == TROP_OK)
        status = choose_cluster(crew);
    if (status == TROP_OK)
        status = crew->cluster.start(crew->cluster.self, briefing, (int32_t)o->actors,
                                     o->replay_service);
    trop_arena_free(&arena);
    agent->actor.now.fraction = (double)agent->actor.now.steps / (double)agent->horizon;
    trop_roster_start_clock(&crew->roster, now(crew));
    if (status == TROP_OK)
        status = send_weights(crew);
    if (status != TROP_OK)
        trop_crew_stop(crew);
    return status;
}

void trop_crew_stop(trop_crew *crew)
{
    if (!crew || !crew->cluster.stop)
        return;
    char cause[2048];
    snprintf(cause, sizeof cause, "%s", trop_last_error());
    crew->cluster.stop(crew->cluster.self);
    trop_set_error(cause);
    crew->cluster = (trop_cluster){0};
    crew->requests = 0;
    crew->has_receipt = false;
}

/* Until the first update, weights are how actors hear that the warm-up is over. */
trop_status trop_crew_publish(trop_crew *crew)
{
    int64_t updates = crew->link.agent->learner->updates;
    bool is_due = updates == 0 || updates - crew->published >= crew->link.options.publish_interval;
    return is_due && crew->cluster.send ? send_weights(crew) : TROP_OK;
}

static trop_status count_play(trop_agent *agent, const trop_parcel *parcel)
{
    const trop_report *report = &parcel->report;
    agent->actor.now.steps += report->steps;
    agent->actor.now.episodes += report->episode_count;
    agent->actor.epsilon = report->epsilon;
    agent->episodes.least_reward = TROP_MIN(agent->episodes.least_reward, report->least_reward);
    agent->episodes.most_reward = TROP_MAX(agent->episodes.most_reward, report->most_reward);
    for (int i = 0; i < report->episode_count; i++) {
        const trop_reported_episode *reported = &parcel->episodes[i];
        trop_episode episode = {report->actor * parcel->chunk.streams + reported->copy,
                                reported->total, reported->length, reported->has_succeeded};
        trop_episodes_record(&agent->episodes, &episode);
        TROP_TRY(trop_agent_log_episode(agent, &episode));
    }
    return TROP_OK;
}

trop_status trop_crew_take_parcel(trop_crew *crew)
{
    trop_learner *learner = crew->link.agent->learner;
    trop_parcel *parcel = &crew->parcel;
    const trop_report *report = &parcel->report;
    bool is_receipt = crew->link.options.replay_service;
    trop_message message;
    TROP_TRY(receive(crew, TROP_ACTORS_CHANNEL, &message));
    if (!message.size)
        return TROP_OK;
    TROP_TRY(trop_parcel_read(parcel, &crew->link,
                              is_receipt ? TROP_RECEIPT_MESSAGE : TROP_CHUNK_MESSAGE, &message));
    trop_roster_note(&crew->roster, parcel, &message, learner->updates - report->updates,
                     now(crew));
    crew->has_receipt = is_receipt;
    if (is_receipt)
        trop_count_inserts(learner, (trop_inserts){report->steps, report->episode_count},
                           report->replay_steps);
    else
        TROP_TRY(trop_learner_observe(learner, &parcel->chunk));
    return count_play(crew->link.agent, parcel);
}

static trop_status ask_for_batch(trop_crew *crew, bool with_errors)
{
    trop_message request;
    TROP_TRY(trop_write_request(&crew->link, with_errors, &request));
    crew->requests++;
    return send(crew, TROP_REPLAY_CHANNEL, &request);
}

trop_status trop_crew_update(trop_crew *crew)
{
    trop_learner *learner = crew->link.agent->learner;
    if (!crew->link.options.replay_service)
        return trop_learner_update(learner);
    if (!crew->has_receipt) { /* The updates were due from a service that is gone. */
        learner->due = 0;
        return TROP_OK;
    }
    while (crew->requests < BATCHES_AHEAD)
        TROP_TRY(ask_for_batch(crew, false));
    trop_message batch;
    TROP_TRY(receive(crew, TROP_REPLAY_CHANNEL, &batch));
    if (!batch.size)
        return TROP_OK;
    crew->requests--;
    TROP_TRY(trop_read_batch(&crew->link, &batch));
    TROP_TRY(trop_learner_update(learner));
    return ask_for_batch(crew, true);
}

const trop_crew_status *trop_agent_crew_status(trop_agent *agent)
{
    trop_crew *crew = agent->crew;
    if (!crew)
        return NULL;
    const trop_learner *learner = agent->learner;
    trop_crew_status *status = &crew->roster.status;
    int64_t inserts = agent->actor.now.steps - agent->actor.options.learning_starts;
    trop_roster_sum_up(&crew->roster, now(crew));
    status->replay_steps = crew->link.options.replay_service ? crew->parcel.report.replay_steps
                                                             : learner->replay->steps;
    status->samples_per_insert =
        inserts > 0 ? (double)(learner->updates * learner->samples_per_update) / (double)inserts
                    : NAN;
    return status;
}
