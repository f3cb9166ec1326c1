/* Looks in a dataset for the marks that mistakes in logging leave. */
#include <stdarg.h>
#include <stdlib.h>

#include "base/text.h"
#include "data/dataset_parts.h"
#include "format/crc32c.h"

enum { MOST_ALIKE = 4, FEWEST_STEPS = 20, OUTLIER_DEVIATIONS = 30 };

/* Of one entry of the observation or the action, over the rows that have an action. */
typedef struct {
    int index;      /* Among the observation's entries and then the action's. */
    bool is_amount; /* Else a choice. */
    float least, most;
    double mean, spread, movement;
    uint64_t hash;
    int64_t on_bounds;
    bool has_fraction;
} entry;

typedef struct {
    const trop_dataset *dataset;
    trop_finding_sink sink;
    trop_arena arena;
    trop_dataset_reader reader;
    entry *entries;
    int count;
    int64_t samples;
    int alike; /* Findings of the present kind. */
} inspection;

TROP_PRINTF(3, 4) static void warn(inspection *in, const char *cure, const char *format, ...)
{
    char problem[600];
    va_list values;
    va_start(values, format);
    trop_format_list(problem, sizeof problem, format, values);
    va_end(values);
    in->sink.report(in->sink.user, &(trop_finding){false, problem, cure});
}

/* Of many findings of one kind, only the first few are told. */
static bool may_tell(inspection *in)
{
    return in->alike++ < MOST_ALIKE;
}

static void end_kind(inspection *in)
{
    if (in->alike > MOST_ALIKE)
        warn(in, "the same holds for these", "%d more entries are like those above",
             in->alike - MOST_ALIKE);
    in->alike = 0;
}

static trop_space_phrase name_of(const inspection *in, int index)
{
    const trop_spaces *spaces = &in->dataset->spaces;
    trop_space_phrase phrase = {""};
    if (in->dataset->entry_names) {
        trop_append(phrase.text, sizeof phrase.text, "column %.100s",
                    in->dataset->entry_names[index]);
        return phrase;
    }
    for (const trop_space *part = spaces->parts; part < spaces->parts + spaces->part_count;
         part++) {
        if (index < part->size)
            return trop_spaces_name_entry(spaces, part, index);
        index -= part->size;
    }
    return trop_spaces_name_entry(spaces, &spaces->action, index);
}

static trop_status list_entries(inspection *in)
{
    const trop_spaces *spaces = &in->dataset->spaces;
    in->entries = TROP_NEW(&in->arena, entry, spaces->observation_size + spaces->action.size);
    TROP_TRY(in->arena.status);
    int index = 0;
    for (int p = 0; p < spaces->part_count; p++) {
        bool is_mask = spaces->structure.has_mask && p == spaces->part_count - 1;
        for (int i = 0; i < spaces->parts[p].size; i++, index++)
            if (!is_mask && !trop_image_of(spaces, p))
                in->entries[in->count++] =
                    (entry){index, spaces->parts[p].kind == TROP_CONTINUOUS, INFINITY, -INFINITY};
    }
    for (int i = 0; i < spaces->action.size; i++)
        in->entries[in->count++] =
            (entry){index + i, i < trop_continuous_actions(spaces), INFINITY, -INFINITY};
    return TROP_OK;
}

static uint64_t mix_in(uint64_t hash, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    hash = (hash + bits + 1) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 29;
}

static void measure(inspection *in)
{
    const trop_spaces *spaces = &in->dataset->spaces;
    for (int64_t r = 0; r < in->dataset->rows; r++) {
        trop_dataset_row row = trop_dataset_read(&in->reader, r);
        if (row.kind != TROP_ROW_STEP)
            continue;
        const float *next = trop_dataset_read(&in->reader, r + 1).observation;
        double share = 1 / (double)++in->samples;
        for (entry *e = in->entries; e < in->entries + in->count; e++) {
            int a = e->index - spaces->observation_size;
            float x = a < 0 ? row.observation[e->index] : row.action[a];
            double before = x - e->mean;
            e->mean += share * before;
            e->spread += before * (x - e->mean);
            e->least = TROP_MIN(e->least, x);
            e->most = TROP_MAX(e->most, x);
            e->has_fraction = e->has_fraction || x != floorf(x);
            e->hash = mix_in(e->hash, x);
            if (a < 0)
                e->movement += fabs((double)next[e->index] - x);
            else
                e->on_bounds += x <= spaces->action.low[a] || x >= spaces->action.high[a];
        }
    }
    for (entry *e = in->entries; e < in->entries + in->count; e++) {
        e->spread = sqrt(e->spread / (double)in->samples);
        e->movement /= (double)in->samples;
    }
}

static void check_constants(inspection *in)
{
    for (const entry *e = in->entries; e < in->entries + in->count; e++)
        if (e->least == e->most && may_tell(in))
            warn(in, "nothing can be learned of it; check that it was logged", "%s is always %s",
                 name_of(in, e->index).text, trop_float_text(e->least).text);
    end_kind(in);
}

static void check_outliers(inspection *in)
{
    for (const entry *e = in->entries; e < in->entries + in->count; e++) {
        float far = e->most - e->mean > e->mean - e->least ? e->most : e->least;
        bool is_flag = e->least == 0 && e->most == 1;
        if (e->is_amount && !is_flag && fabs(far - e->mean) > OUTLIER_DEVIATIONS * e->spread &&
            may_tell(in))
            warn(in, "if that is a glitch, or stands for a missing value, mend those rows",
                 "%s reaches %s, which is %.0f deviations from its mean",
                 name_of(in, e->index).text, trop_float_text(far).text,
                 fabs(far - e->mean) / e->spread);
    }
    end_kind(in);
}

static void check_continuous_actions(inspection *in)
{
    for (const entry *e = in->entries; e < in->entries + in->count; e++) {
        if (!e->is_amount || e->index < in->dataset->spaces.observation_size || e->least == e->most)
            continue;
        if (!e->has_fraction && may_tell(in))
            warn(in, "if it is a choice, give --data-arg action_kind=discrete",
                 "%s is continuous, but always a whole number", name_of(in, e->index).text);
        if (e->has_fraction && 3 * e->on_bounds > in->samples && may_tell(in))
            warn(in,
                 "if the controller does not saturate so often, the actions were clipped or are in "
                 "other units",
                 "%s is on its bounds in %.0f%% of steps", name_of(in, e->index).text,
                 100.0 * (double)e->on_bounds / (double)in->samples);
    }
    end_kind(in);
}

static int compare_entries(const void *first, const void *second)
{
    const entry *a = first, *b = second;
    return a->hash == b->hash ? a->index - b->index : a->hash < b->hash ? -1 : 1;
}

/* Leaves the entries in another order. */
static void check_twins(inspection *in)
{
    const int size = in->dataset->spaces.observation_size;
    qsort(in->entries, (size_t)in->count, sizeof *in->entries, compare_entries);
    for (const entry *e = in->entries + 1; e < in->entries + in->count; e++)
        if (e->hash == e[-1].hash && e->least != e->most && may_tell(in))
            warn(in,
                 e[-1].index < size && e->index >= size
                     ? "a policy would only copy it; log the observation from before the action"
                     : "check that the right thing was logged in each",
                 "%s is always the same as %s", name_of(in, e->index).text,
                 name_of(in, e[-1].index).text);
    end_kind(in);
}

static trop_status check_choices(inspection *in)
{
    const trop_dataset *dataset = in->dataset;
    const trop_space *space = &dataset->spaces.action;
    for (int a = trop_continuous_actions(&dataset->spaces); a < space->size; a++) {
        int choices = trop_space_choices(space, a), unused = choices, first = 0;
        bool *is_used = TROP_NEW(&in->arena, bool, choices);
        TROP_TRY(in->arena.status);
        for (int64_t r = 0; r < dataset->rows; r++) {
            trop_dataset_row row = trop_dataset_read(&in->reader, r);
            if (row.kind != TROP_ROW_STEP)
                continue;
            int choice = (int)(row.action[a] - space->low[a]);
            unused -= !is_used[choice];
            is_used[choice] = true;
        }
        while (unused && is_used[first])
            first++;
        if (unused && may_tell(in))
            warn(in, "the data cannot tell what they are worth",
                 "%d of the %d choices of %s never occur, such as %d", unused, choices,
                 name_of(in, dataset->spaces.observation_size + a).text,
                 first + (int)space->low[a]);
    }
    end_kind(in);
    return TROP_OK;
}

/* Whether, from the second of four observations to the third, most amounts leap as at a reset:
 * by much of their spread, and far more than just before, just after, or on the whole. */
static bool is_leap(const inspection *in, float *const four[4])
{
    int amounts = 0, leaps = 0;
    for (const entry *e = in->entries; e->index < in->dataset->spaces.observation_size; e++) {
        int i = e->index;
        double near = fmaxf(fabsf(four[1][i] - four[0][i]), fabsf(four[3][i] - four[2][i]));
        amounts += e->is_amount && e->least != e->most;
        leaps += e->is_amount &&
                 fabsf(four[2][i] - four[1][i]) > fmax(e->spread / 2, 4 * fmax(near, e->movement));
    }
    return 2 * leaps > amounts;
}

static trop_status check_leaps(inspection *in)
{
    const trop_dataset *dataset = in->dataset;
    const int size = dataset->spaces.observation_size;
    float *memory = TROP_NEW(&in->arena, float, 4 * size);
    TROP_TRY(in->arena.status);
    int64_t leaps = 0, first_episode = 0, first_step = 0;
    for (int64_t e = 0; e < dataset->info.episodes; e++) {
        for (int64_t t = 0; t <= dataset->episodes[e].steps; t++) {
            float *four[4];
            for (int i = 0; i < 4; i++)
                four[i] = memory + (t + 1 + i) % 4 * size;
            trop_dataset_row row =
                trop_dataset_read(&in->reader, dataset->episodes[e].first_row + t);
            memcpy(four[3], row.observation, sizeof(float) * size);
            if (t >= 3 && is_leap(in, four) && leaps++ == 0) {
                first_episode = e;
                first_step = t - 1;
            }
        }
    }
    if (leaps)
        warn(in,
             "if episodes begin there, mark them: with a column episode, terminated or truncated, "
             "or with --data-arg time_limit=N",
             "the observation jumps in mid-episode %lld time%s, first after %lld steps of episode "
             "%lld",
             (long long)leaps, leaps == 1 ? "" : "s", (long long)first_step,
             (long long)first_episode);
    return TROP_OK;
}

static void check_rewards(inspection *in)
{
    const trop_dataset *dataset = in->dataset;
    float least = INFINITY, most = -INFINITY;
    bool terminates = false;
    for (int64_t r = 0; r < dataset->rows; r++) {
        trop_dataset_row row = trop_dataset_read(&in->reader, r);
        terminates |= (row.kind & TROP_KIND_BITS) == TROP_ROW_TERMINATED;
        least = row.kind == TROP_ROW_STEP ? fminf(least, row.reward) : least;
        most = row.kind == TROP_ROW_STEP ? fmaxf(most, row.reward) : most;
    }
    if (!dataset->info.has_rewards)
        warn(in, "only cloning, by bc, can learn from it",
             "the data, or some of it, has no rewards");
    else if (least == most && (least == 0 || !terminates))
        warn(in, "no action looks better than another, so only cloning, by bc, can learn from it",
             "the reward is always %s%s", trop_float_text(least).text,
             least == 0 ? "" : ", and no episode terminates");
}

static void check_endings(inspection *in)
{
    const trop_dataset *dataset = in->dataset;
    const int64_t count = dataset->info.episodes;
    int64_t unfinished = 0, longest = 0, terminated_there = 0, truncated = 0;
    for (int64_t e = 0; e < count; e++)
        longest = TROP_MAX(longest, dataset->episodes[e].steps);
    for (const trop_dataset_episode *e = dataset->episodes; e < dataset->episodes + count; e++) {
        unfinished += e->end == TROP_ROW_OPEN;
        truncated += e->end == TROP_ROW_TRUNCATED;
        terminated_there += e->end == TROP_ROW_TERMINATED && e->steps == longest;
    }
    if (count == 1)
        warn(in, "none can be held out; if the log has several, mark where they end",
             "there is only one episode");
    else if (unfinished == 1)
        warn(in, "its steps are used, but its return is of a part", "1 episode is unfinished");
    else if (unfinished > 1)
        warn(in,
             "their steps are used, but their returns are of parts; rows or flags may be missing, "
             "or next observations may differ from the rows after them",
             "%lld of the %lld episodes stop with no flag to end them", (long long)unfinished,
             (long long)count);
    if (longest > 1 && !truncated && terminated_there >= 3 && 10 * terminated_there >= count)
        warn(in,
             "a time limit that is taken for a final state spoils the values learned; mark it as "
             "truncated, or give that length as --data-arg time_limit=N",
             "%lld episodes terminate after exactly %lld steps, and none lasts longer",
             (long long)terminated_there, (long long)longest);
}

static int compare_hashes(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

static trop_status check_repeats(inspection *in)
{
    const trop_dataset *dataset = in->dataset;
    uint64_t *hashes = TROP_NEW(&in->arena, uint64_t, dataset->info.episodes);
    TROP_TRY(in->arena.status);
    int64_t count = 0, repeats = 0;
    for (int64_t e = 0; e < dataset->info.episodes; e++) {
        uint32_t seen = 0, done = 0;
        trop_step step;
        for (trop_dataset_seek(&in->reader, e); trop_dataset_next(&in->reader, &step);) {
            seen = trop_crc32c(seen, step.observation,
                               sizeof(float) * dataset->spaces.observation_size);
            done = trop_crc32c(done, step.action, sizeof(float) * dataset->spaces.action.size);
        }
        if (dataset->episodes[e].steps >= FEWEST_STEPS)
            hashes[count++] = (uint64_t)seen << 32 | done;
    }
    qsort(hashes, (size_t)count, sizeof *hashes, compare_hashes);
    for (int64_t e = 1; e < count; e++)
        repeats += hashes[e] == hashes[e - 1];
    if (repeats)
        warn(in,
             "held-out episodes may then have been trained on; check for a log given twice, or "
             "a seed used twice",
             "at least %lld of the %lld episodes repeat another exactly", (long long)repeats,
             (long long)dataset->info.episodes);
    return TROP_OK;
}

static trop_status inspect(inspection *in)
{
    TROP_TRY(trop_dataset_reader_init(&in->reader, &in->arena, in->dataset));
    check_endings(in);
    check_rewards(in);
    if (in->dataset->info.transitions < FEWEST_STEPS) {
        warn(in, "that is too few to learn from, or to look into",
             "there are fewer than %d transitions", FEWEST_STEPS);
        return TROP_OK;
    }
    TROP_TRY(check_repeats(in));
    TROP_TRY(list_entries(in));
    measure(in);
    TROP_TRY(check_leaps(in));
    check_constants(in);
    check_outliers(in);
    check_continuous_actions(in);
    check_twins(in);
    return check_choices(in);
}

trop_status trop_dataset_inspect(const trop_dataset *dataset, trop_finding_sink sink)
{
    if (!sink.report)
        return trop_fail(TROP_BAD_INPUT, "trop_dataset_inspect needs a function to report to");
    inspection in = {dataset, sink};
    trop_status status = inspect(&in);
    trop_arena_free(&in.arena);
    return status;
}
