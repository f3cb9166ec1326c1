#include "run/crew/parcel.h"

#define MOST_COUNTED 1000000000000000

static int most_steps(const trop_chunk *chunk)
{
    return chunk->streams * chunk->capacity / 2;
}

trop_status trop_parcel_init(trop_parcel *parcel, trop_link *link)
{
    trop_arena *arena = &link->weights.arena;
    const trop_chunk_plan *wants = &link->agent->learner->wants;
    int streams = (int)link->agent->run.n_envs;
    trop_chunk chunk = {wants->layout, streams, 2 * wants->steps,
                        TROP_NEW(arena, int32_t, streams)};
    *parcel = (trop_parcel){.episodes = TROP_NEW(arena, trop_reported_episode, most_steps(&chunk)),
                            .chunk = chunk,
                            .next_sequences = TROP_NEW(arena, int64_t, link->options.actors)};
    if (wants->errors)
        parcel->chunk.errors = parcel->errors = TROP_NEW(arena, float, 2 * most_steps(&chunk));
    return arena->status;
}

/* Those of all streams, as far as the longest goes. */
static size_t rows_in_use(const trop_chunk *chunk)
{
    int longest = 0;
    for (int stream = 0; stream < chunk->streams; stream++)
        longest = TROP_MAX(longest, chunk->lengths[stream]);
    return (size_t)longest * chunk->streams;
}

trop_status trop_parcel_write(const trop_parcel *parcel, trop_link *link, trop_message_kind kind,
                              trop_message *out)
{
    const trop_chunk *chunk = &parcel->chunk;
    trop_draft *draft = &link->draft;
    trop_draft_begin(draft);
    trop_draft_add(draft, &parcel->report, sizeof parcel->report);
    trop_draft_add(draft, parcel->episodes,
                   sizeof *parcel->episodes * parcel->report.episode_count);
    if (kind == TROP_CHUNK_MESSAGE) {
        size_t rows = rows_in_use(chunk);
        trop_draft_add(draft, chunk->lengths, sizeof *chunk->lengths * chunk->streams);
        trop_draft_add(draft, chunk->rows, rows * chunk->layout.row_bytes);
        trop_draft_add(draft, parcel->errors, parcel->errors ? rows * sizeof(float) : 0);
    }
    return trop_draft_seal(draft, kind, link->shape, out);
}

static trop_status read_report(trop_parcel *parcel, const trop_link *link, trop_reading *reading)
{
    trop_report *r = &parcel->report;
    TROP_TRY(trop_reading_copy(reading, sizeof *r, r));
    if (r->actor < 0 || r->actor >= link->options.actors)
        return trop_fail(TROP_FAILED, "it is from actor %d, but the run has %lld", r->actor,
                         (long long)link->options.actors);
    if (r->updates < 0 || r->updates > MOST_COUNTED || r->sequence < 0 ||
        r->sequence > MOST_COUNTED)
        return trop_fail(TROP_FAILED, "its counters are out of range");
    if (r->episode_count < 0 || r->episode_count > r->steps ||
        r->steps > most_steps(&parcel->chunk))
        return trop_fail(TROP_FAILED, "it counts %d steps and %d episodes, which no chunk holds",
                         r->steps, r->episode_count);
    TROP_TRY(
        trop_reading_copy(reading, sizeof *parcel->episodes * r->episode_count, parcel->episodes));
    for (int i = 0; i < r->episode_count; i++)
        if (parcel->episodes[i].copy < 0 || parcel->episodes[i].copy >= parcel->chunk.streams)
            return trop_fail(TROP_FAILED, "it names a copy of the environment that no actor has");
    return TROP_OK;
}

/* A discrete action is an index into a network's outputs. */
static bool is_sound_step(const trop_policy *policy, const trop_layout *layout, const uint8_t *row)
{
    const trop_space *space = &policy->spaces.action;
    for (int i = trop_continuous_actions(&policy->spaces); i < space->size; i++) {
        float choice;
        memcpy(&choice, row + layout->action.offset + i * sizeof choice, sizeof choice);
        if (!(choice >= 0 && choice < (float)trop_space_choices(space, i)))
            return false;
    }
    return isfinite(trop_reward_of(layout, row));
}

static trop_status check_stream(const trop_policy *policy, const trop_chunk *chunk, int stream)
{
    bool follows_step = false;
    for (int time = 0, last = chunk->lengths[stream] - 1; time <= last; time++) {
        const uint8_t *row = trop_chunk_row(chunk, time, stream);
        trop_row_kind kind = trop_kind_of(&chunk->layout, row);
        bool is_step = kind == TROP_ROW_STEP;
        if (!trop_row_may_stand(kind, follows_step, time == last) ||
            (is_step && !is_sound_step(policy, &chunk->layout, row)))
            return trop_fail(TROP_FAILED, "row %d of its stream %d is malformed", time, stream);
        follows_step = is_step;
    }
    return TROP_OK;
}

static trop_status read_chunk(trop_parcel *parcel, const trop_link *link, trop_reading *reading)
{
    const trop_report *report = &parcel->report;
    trop_chunk *chunk = &parcel->chunk;
    TROP_TRY(trop_reading_copy(reading, sizeof *chunk->lengths * chunk->streams, chunk->lengths));
    for (int stream = 0; stream < chunk->streams; stream++)
        if (chunk->lengths[stream] < 0 || chunk->lengths[stream] > chunk->capacity)
            return trop_fail(TROP_FAILED, "its stream %d has %d rows, but may have %d at most",
                             stream, chunk->lengths[stream], chunk->capacity);
    size_t count = rows_in_use(chunk);
    const uint8_t *rows;
    TROP_TRY(trop_reading_skip(reading, count * chunk->layout.row_bytes, &rows));
    TROP_TRY(
        trop_reading_copy(reading, parcel->errors ? count * sizeof(float) : 0, parcel->errors));
    chunk->rows = (uint8_t *)rows;
    for (int stream = 0; stream < chunk->streams; stream++)
        TROP_TRY(check_stream(link->agent->policy, chunk, stream));

    int64_t *expected = &parcel->next_sequences[report->actor];
    chunk->first_stream = report->actor * chunk->streams;
    chunk->follows_gap = report->sequence == 0 || report->sequence != *expected;
    *expected = report->sequence + 1;
    return TROP_OK;
}

static trop_status read_parts(trop_parcel *parcel, const trop_link *link, trop_message_kind kind,
                              const trop_message *message)
{
    trop_reading reading;
    TROP_TRY(trop_message_open(message, kind, link->shape, &reading));
    TROP_TRY(read_report(parcel, link, &reading));
    return kind == TROP_CHUNK_MESSAGE ? read_chunk(parcel, link, &reading) : TROP_OK;
}

trop_status trop_parcel_read(trop_parcel *parcel, const trop_link *link, trop_message_kind kind,
                             const trop_message *message)
{
    return trop_blame_sender(message, kind, read_parts(parcel, link, kind, message));
}
