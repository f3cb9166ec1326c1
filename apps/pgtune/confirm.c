/* The best of many noisy trials owes something to luck, so none of their figures is reported. */
#include <math.h>

#include "base/random.h"
#include "folder.h"
#include "format/csv.h"
#include "run.h"

static bool is_same(const run *r, const setting *a, const setting *b)
{
    for (int k = 0; k < r->knobs.count; k++)
        if (a->values[k] != b->values[k] && !(isnan(a->values[k]) && isnan(b->values[k])))
            return false;
    return true;
}

static bool is_candidate(const run *r, const setting *s)
{
    for (int i = 0; i < r->candidate_count; i++)
        if (is_same(r, &r->candidates[i].setting, s))
            return true;
    return false;
}

/* Adds the fastest trial whose setting is new, if there is one. */
static void nominate(run *r)
{
    candidate *next = &r->candidates[r->candidate_count];
    double fastest = 0;
    for (int i = r->inherited, number = 0; i < r->experience.count; i++) {
        const trial *t = &r->experience.trials[i];
        number += t->kind != BASELINE;
        if (t->kind == BASELINE || trial_failed(t) || t->speed.throughput <= fastest)
            continue;
        setting s = setting_for(&r->knobs, t->action);
        if (is_candidate(r, &s))
            continue;
        fastest = t->speed.throughput;
        *next = (candidate){trop_arena_print(r->arena, "trial %d", number), s};
    }
    r->candidate_count += fastest > 0;
}

/* Each round has an order of its own, so that no drift favours anyone. The baseline's index comes
 * after the candidates'. */
static trop_status play_round(run *r, int round, trop_random *random, trop_csv *log)
{
    enum { MOST_PLAYERS = 2 * MOST_LISTED };
    const setting as_found = setting_as_found();
    int baseline = r->candidate_count, order[MOST_PLAYERS] = {0};
    speed speeds[MOST_PLAYERS] = {{0}};
    for (int i = 1; i <= baseline; i++) {
        int other = (int)trop_random_below(random, i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    for (int turn = 0; turn <= baseline; turn++) {
        candidate *c = order[turn] == baseline ? NULL : &r->candidates[order[turn]];
        const char *name = c ? c->name : "baseline";
        trial t;
        if (c && c->has_failed)
            continue;
        TROP_TRY(run_measure(r, name, c ? &c->setting : &as_found, !c, &t));
        speeds[order[turn]] = t.speed;
        if (c)
            c->has_failed = trial_failed(&t);
        trop_csv_double(log, round + 1);
        trop_csv_text(log, name);
        trop_csv_double(log, t.speed.throughput);
        trop_csv_double(log, t.speed.latency);
        TROP_TRY(trop_csv_end_row(log));
    }
    r->baseline_throughput += speeds[baseline].throughput / (double)r->options->rounds;
    fprintf(stderr, "round %d of %lld:", round + 1, (long long)r->options->rounds);
    for (int i = 0; i < baseline; i++) {
        candidate *c = &r->candidates[i];
        c->throughput_ratios[round] = speeds[i].throughput / speeds[baseline].throughput;
        c->latency_ratios[round] = speeds[i].latency / speeds[baseline].latency;
        if (!c->has_failed)
            fprintf(stderr, "  %s: %.2f", c->name, c->throughput_ratios[round]);
    }
    fputc('\n', stderr);
    return trop_log_file_flush(&log->file);
}

static trop_status play_rounds(run *r)
{
    const trop_csv_header header = {
        .names = TROP_WORDS("round", "candidate", "throughput", "latency_p95_ms"), .count = 4};
    trop_random random = trop_random_stream((uint64_t)r->options->seed, "rounds");
    trop_csv log = {0};
    trop_status status =
        trop_csv_open(&log, r->arena, path_in(r->options->out, CONFIRMATION_FILE).text, &header);
    for (int round = 0; round < r->options->rounds && status == TROP_OK; round++)
        status = play_round(r, round, &random, &log);
    trop_log_file_close(&log.file);
    return status;
}

trop_status run_confirm(run *r)
{
    int rounds = (int)r->options->rounds;
    folder_discard_result(r->options->out);
    for (int i = 0; i < r->options->candidates; i++)
        nominate(r);
    for (candidate *c = r->candidates; c < r->candidates + r->candidate_count; c++) {
        c->throughput_ratios = TROP_NEW(r->arena, double, rounds);
        c->latency_ratios = TROP_NEW(r->arena, double, rounds);
    }
    TROP_TRY(r->arena->status);
    if (rounds == 0)
        r->candidate_count = 0;
    if (r->candidate_count == 0)
        return TROP_OK;
    fputs("Measuring the best again, in turn with the baseline.\n", stderr);
    TROP_TRY(play_rounds(r));
    for (candidate *c = r->candidates; c < r->candidates + r->candidate_count; c++) {
        if (c->has_failed)
            continue;
        c->gain = interval_of(c->throughput_ratios, rounds, r->candidate_count);
        c->latency = interval_of(c->latency_ratios, rounds, r->candidate_count);
        if (!r->best || c->gain.low > r->best->gain.low)
            r->best = c;
    }
    return TROP_OK;
}

bool run_has_gain(const run *r)
{
    const setting as_found = setting_as_found();
    return r->best && r->best->gain.low > 1 && !is_same(r, &r->best->setting, &as_found);
}
