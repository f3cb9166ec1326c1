#include "run/crew/replay_service.h"

#include <stdlib.h>

#include "algo/batches.h"
#include "algo/priorities.h"
#include "run/crew/briefing.h"

typedef struct {
    double progress; /* Sets the exponent of the importance weights. */
    int64_t has_errors;
} request;

static trop_off_policy *learner_of(const trop_link *link)
{
    return (trop_off_policy *)link->agent->learner;
}

typedef struct {
    void *at;
    size_t bytes;
} part;

enum { IDS, TRANSITIONS, WINDOWS, PARTS };

static part part_of(const trop_off_policy *learner, int which)
{
    const trop_windows *w = &learner->windows;
    const trop_transitions *t = w->count ? &w->transitions : &learner->sampled;
    trop_drawn drawn = trop_drawn_by(learner);
    return which == IDS           ? (part){drawn.ids, sizeof *drawn.ids * drawn.count}
           : which == TRANSITIONS ? (part){t->observation, sizeof(float) * t->floats}
                                  : (part){w->percepts, sizeof(float) * w->floats};
}

trop_status trop_write_request(trop_link *link, bool with_errors, trop_message *out)
{
    const trop_off_policy *learner = learner_of(link);
    request r = {learner->learner.training.progress,
                 with_errors && learner->options.prioritized_replay};
    trop_draft_begin(&link->draft);
    trop_draft_add(&link->draft, &r, sizeof r);
    if (r.has_errors) {
        trop_drawn drawn = trop_drawn_by(learner);
        trop_draft_add(&link->draft, drawn.ids, sizeof *drawn.ids * drawn.count);
        trop_draft_add(&link->draft, drawn.errors, sizeof *drawn.errors * drawn.count);
    }
    return trop_draft_seal(&link->draft, TROP_REQUEST_MESSAGE, link->shape, out);
}

static trop_status read_request(trop_link *link, const trop_message *message)
{
    trop_off_policy *learner = learner_of(link);
    const trop_replay *replay = &learner->replay;
    trop_drawn drawn = trop_drawn_by(learner);
    trop_reading reading;
    request r;
    TROP_TRY(trop_message_open(message, TROP_REQUEST_MESSAGE, link->shape, &reading));
    TROP_TRY(trop_reading_copy(&reading, sizeof r, &r));
    if (replay->steps == 0)
        return trop_fail(TROP_FAILED, "the replay service is empty");
    learner->learner.training.progress = r.progress;
    if (!r.has_errors || !replay->plan.is_prioritised)
        return TROP_OK;
    TROP_TRY(trop_reading_copy(&reading, sizeof *drawn.ids * drawn.count, drawn.ids));
    TROP_TRY(trop_reading_copy(&reading, sizeof *drawn.errors * drawn.count, drawn.errors));
    for (const trop_row_id *id = drawn.ids; id < drawn.ids + drawn.count; id++)
        if (id->stream < 0 || id->stream >= replay->plan.streams ||
            id->number >= replay->written[id->stream])
            return trop_fail(TROP_FAILED, "it names a row that the replay never had");
    trop_prioritise_drawn(learner);
    return TROP_OK;
}

static trop_status write_batch(trop_link *link, trop_message *out)
{
    trop_draw_batch(learner_of(link));
    trop_draft_begin(&link->draft);
    for (int i = 0; i < PARTS; i++) {
        part p = part_of(learner_of(link), i);
        trop_draft_add(&link->draft, p.at, p.bytes);
    }
    return trop_draft_seal(&link->draft, TROP_BATCH_MESSAGE, link->shape, out);
}

trop_status trop_read_batch(trop_link *link, const trop_message *message)
{
    trop_reading reading;
    trop_status status = trop_message_open(message, TROP_BATCH_MESSAGE, link->shape, &reading);
    for (int i = 0; status == TROP_OK && i < PARTS; i++) {
        part p = part_of(learner_of(link), i);
        status = trop_reading_copy(&reading, p.bytes, p.at);
    }
    return trop_blame_sender(message, TROP_BATCH_MESSAGE, status);
}

trop_status trop_replay_service_answer(trop_replay_service *service, const trop_message *message,
                                       trop_message *answer)
{
    trop_link *link = &service->link;
    trop_learner *learner = service->agent->learner;
    *answer = (trop_message){0};
    if (trop_message_is(message, TROP_REQUEST_MESSAGE)) {
        TROP_TRY(trop_blame_sender(message, TROP_REQUEST_MESSAGE, read_request(link, message)));
        return write_batch(link, answer);
    }
    TROP_TRY(trop_parcel_read(&service->parcel, link, TROP_CHUNK_MESSAGE, message));
    TROP_TRY(trop_learner_observe(learner, &service->parcel.chunk));
    service->parcel.report.replay_steps = learner->replay->steps;
    return trop_parcel_write(&service->parcel, link, TROP_RECEIPT_MESSAGE, answer);
}

static trop_status init(trop_replay_service *service, const char *briefing,
                        const trop_env_provider *provider)
{
    int actors;
    TROP_TRY(trop_briefing_follow(briefing, &(trop_post){TROP_REPLAY_SERVICE, provider},
                                  &service->agent, &actors));
    if (!trop_options_get(service->agent->options, "replay_service"))
        return trop_fail(TROP_BAD_INPUT, "%s has no replay service",
                         service->agent->options->algorithm->name);
    TROP_TRY(trop_link_init(&service->link, service->agent));
    return trop_parcel_init(&service->parcel, &service->link);
}

trop_status trop_replay_service_create(const char *briefing, const trop_env_provider *provider,
                                       trop_replay_service **out)
{
    *out = calloc(1, sizeof **out);
    if (!*out)
        return trop_fail(TROP_FAILED, "out of memory");
    trop_status status = init(*out, briefing, provider);
    if (status != TROP_OK) {
        trop_replay_service_free(*out);
        *out = NULL;
    }
    return status;
}

void trop_replay_service_free(trop_replay_service *service)
{
    if (!service)
        return;
    trop_link_free(&service->link);
    trop_agent_free(service->agent);
    free(service);
}
