#include <jansson.h>
#include <math.h>

#include "alter.h"
#include "conf.h"
#include "folder.h"
#include "run.h"

#define NO_CHANGE "No gain was confirmed, so there is nothing to change.\n"

static trop_status print_statements(FILE *out, const run *r)
{
    for (int i = 0; i < r->knobs.count; i++) {
        const knob *k = &r->knobs.list[i];
        double value = r->best->setting.values[i];
        trop_phrase statement;
        if (isnan(value))
            continue;
        TROP_TRY(alter_statement(r->server.link, k->name, knob_text(k, value).text, &statement));
        fprintf(out, "%s;  -- was %s%s\n", statement.text, k->original_text,
                k->needs_restart ? "; needs a restart" : "");
    }
    fputs("SELECT pg_reload_conf();\n", out);
    return TROP_OK;
}

static trop_status write_sql(FILE *out, const void *context)
{
    if (run_has_gain(context))
        return print_statements(out, context);
    fputs("-- " NO_CHANGE, out);
    return TROP_OK;
}

static trop_status write_conf(FILE *out, const void *context)
{
    const run *r = context;
    if (run_has_gain(r))
        conf_print(out, &r->knobs, &r->best->setting);
    else
        fputs("# " NO_CHANGE, out);
    return TROP_OK;
}

typedef struct {
    int all, predicted, random, failed;
} trial_counts;

static trial_counts count_trials(const run *r)
{
    trial_counts n = {experience_count_tried(&r->experience, r->inherited)};
    for (int i = r->inherited; i < r->experience.count; i++) {
        const trial *t = &r->experience.trials[i];
        n.predicted += t->kind == PREDICTED;
        n.random += t->kind == RANDOM;
        n.failed += trial_failed(t);
    }
    return n;
}

static void print_candidates(FILE *out, const run *r)
{
    fprintf(out,
            "Ratios to the baseline (%.4g transactions a second), over %lld rounds, with 95%% "
            "intervals:\n  %-23s %-23s\n",
            r->baseline_throughput, (long long)r->options->rounds, "throughput",
            "95th percentile latency");
    for (const candidate *c = r->candidates; c < r->candidates + r->candidate_count; c++) {
        char cells[2][64] = {"failed", ""};
        for (int i = 0; i < 2 && !c->has_failed; i++) {
            interval v = i ? c->latency : c->gain;
            snprintf(cells[i], sizeof cells[i], "%.2f (%.2f to %.2f)", v.ratio, v.low, v.high);
        }
        fprintf(out, "  %-23s %-24s %s\n", cells[0], cells[1], c->name);
    }
}

static trop_status write_text_report(FILE *out, const void *context)
{
    const run *r = context;
    const candidate *best = r->best;
    trial_counts n = count_trials(r);
    fprintf(out, "Trials: %d (%d predicted, %d random), of which %d failed.\n", n.all, n.predicted,
            n.random, n.failed);
    if (r->candidate_count)
        print_candidates(out, r);
    if (!run_has_gain(r)) {
        fputs(NO_CHANGE, out);
        if (r->knobs.count && (r->options->rounds == 0 || (best && best->gain.ratio > 1)))
            fputs("--resume with more --rounds would measure more finely.\n", out);
        return TROP_OK;
    }
    fprintf(out, "Confirmed gain: %.2f times the throughput (%.2f to %.2f), by %s.\n",
            best->gain.ratio, best->gain.low, best->gain.high, best->name);
    if (best->latency.low > 1)
        fputs("But its slowest transactions are slower.\n", out);
    fputc('\n', out);
    return print_statements(out, r);
}

static json_t *number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

/* Null if it is not UTF-8. */
static json_t *text(const char *value)
{
    json_t *made = json_string(value);
    return made ? made : json_null();
}

/* `c` may be NULL. */
static json_t *describe(const candidate *c)
{
    bool is_known = c && !c->has_failed;
    interval gain = is_known ? c->gain : (interval){NAN, NAN, NAN};
    return json_pack("{s:o, s:o, s:o, s:o, s:o}", "candidate", text(c ? c->name : NULL), "gain",
                     number(gain.ratio), "gain_low", number(gain.low), "gain_high",
                     number(gain.high), "latency_ratio", number(is_known ? c->latency.ratio : NAN));
}

static trop_status write_json(FILE *out, const void *context)
{
    const run *r = context;
    trial_counts n = count_trials(r);
    json_t *settings = json_object(), *candidates = json_array();
    for (int i = 0; i < r->knobs.count && run_has_gain(r); i++)
        if (!isnan(r->best->setting.values[i]))
            json_object_set_new(
                settings, r->knobs.list[i].name,
                text(knob_text(&r->knobs.list[i], r->best->setting.values[i]).text));
    for (int i = 0; i < r->candidate_count; i++)
        json_array_append_new(candidates, describe(&r->candidates[i]));
    json_t *root = json_pack("{s:i, s:i, s:i, s:i, s:b}", "trials", n.all, "predicted_trials",
                             n.predicted, "random_trials", n.random, "failed_trials", n.failed,
                             "has_gain", run_has_gain(r));
    json_t *rest =
        json_pack("{s:o, s:o, s:o, s:o, s:o}", "settings", settings, "candidates", candidates,
                  "predictor_error", number(r->predictor.error), "predictor_error_of_mean",
                  number(r->predictor.error_of_mean), "run", text(r->options->out));
    int failed = json_object_update_new(root, describe(r->best));
    failed |= json_object_update_new(root, rest);
    failed |= json_dumpf(root, out, JSON_REAL_PRECISION(6));
    fputc('\n', out);
    json_decref(root);
    return failed ? trop_fail(TROP_FAILED, "could not write the result as JSON") : TROP_OK;
}

trop_status run_write_report(run *r)
{
    const char *folder = r->options->out;
    TROP_TRY(predictor_check(&r->experience, r->inherited, 0, &r->predictor));
    TROP_TRY(server_reach(&r->server, 0));
    TROP_TRY(trop_write_atomically(path_in(folder, SQL_FILE).text, write_sql, r));
    TROP_TRY(trop_write_atomically(path_in(folder, CONF_FILE).text, write_conf, r));
    TROP_TRY(trop_write_atomically(path_in(folder, REPORT_FILE).text, write_text_report, r));
    return trop_write_atomically(path_in(folder, RESULT_FILE).text, write_json, r);
}
