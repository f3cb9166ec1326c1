#include "support/relay.h"

static void keep(trop_draft *draft, const trop_message *message)
{
    draft->size = 0;
    trop_draft_add(draft, message->bytes, message->size);
}

static trop_message message_of(const trop_draft *draft)
{
    return (trop_message){draft->bytes, draft->size, "far-away"};
}

static void dismiss(relay *r)
{
    for (int i = 0; i < RELAY_MOST; i++) {
        trop_worker_free(r->workers[i]);
        r->workers[i] = NULL;
    }
    trop_replay_service_free(r->service);
    r->service = NULL;
}

static trop_status start(void *self, const char *briefing, int32_t actors, bool has_replay_service)
{
    relay *r = self;
    dismiss(r);
    r->actors = actors;
    r->batches_made = r->batches_taken = 0;
    snprintf(r->briefing, sizeof r->briefing, "%s", briefing);
    for (int i = 0; i < actors; i++)
        TROP_TRY(trop_worker_create(briefing, r->provider, i, 0, &r->workers[i]));
    return has_replay_service ? trop_replay_service_create(briefing, r->provider, &r->service)
                              : TROP_OK;
}

static trop_status send(void *self, trop_channel channel, const trop_message *message)
{
    relay *r = self;
    trop_message batch;
    if (channel == TROP_ACTORS_CHANNEL) {
        r->weights_sent++;
        keep(&r->weights, message);
        return TROP_OK;
    }
    TROP_TRY(trop_replay_service_answer(r->service, message, &batch));
    keep(&r->batches[r->batches_made++ % RELAY_MOST], &batch);
    return TROP_OK;
}

static trop_status receive(void *self, trop_channel channel, double seconds, trop_message *out)
{
    relay *r = self;
    (void)seconds;
    if (channel == TROP_REPLAY_CHANNEL) {
        assert_true(r->batches_taken < r->batches_made);
        *out = message_of(&r->batches[r->batches_taken++ % RELAY_MOST]);
        return TROP_OK;
    }
    trop_worker *worker = r->workers[r->chunks++ % r->actors];
    trop_message weights = message_of(&r->weights), chunk;
    TROP_TRY(trop_worker_take_weights(worker, &weights));
    TROP_TRY(trop_worker_collect(worker, 1e6, &chunk));
    keep(&r->chunk, &chunk);
    if (r->meddle)
        r->meddle(r, &r->chunk);
    *out = chunk = message_of(&r->chunk);
    return r->service && chunk.size ? trop_replay_service_answer(r->service, &chunk, out) : TROP_OK;
}

static void stop(void *self)
{
    (void)self;
}

void relay_lend(relay *r, trop_agent *agent)
{
    *r = (relay){{TROP_CLUSTER_VERSION, r, start, send, receive, stop}, agent->source.provider};
    assert_ok(trop_agent_use_cluster(agent, &r->cluster));
}

void relay_free(relay *r)
{
    dismiss(r);
    trop_draft_free(&r->weights);
    trop_draft_free(&r->chunk);
    for (int i = 0; i < RELAY_MOST; i++)
        trop_draft_free(&r->batches[i]);
}
