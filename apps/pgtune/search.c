#include "chooser.h"
#include "folder.h"
#include "run.h"

enum { MOST_FAILURES_IN_A_ROW = 12 };

static trop_status record(run *r, const trial *t)
{
    TROP_TRY(experience_add(&r->experience, t));
    return experience_save(&r->experience, r->inherited, path_in(r->options->out, TRIALS_FILE).text,
                           &r->knobs);
}

static trop_status measure_baseline(run *r)
{
    trial t = {BASELINE};
    setting as_found = setting_as_found();
    for (int k = 0; k < r->knobs.count; k++)
        t.action[k] = knob_action(&r->knobs.list[k], r->knobs.list[k].original);
    TROP_TRY(run_measure(r, "the baseline", &as_found, true, &t));
    fprintf(stderr, "baseline                %9.1f a second, 95%% within %.2f ms\n",
            t.speed.throughput, t.speed.latency);
    return record(r, &t);
}

static trop_status try_next(run *r, int number, trial *t)
{
    const chooser c = {r->options->method, (uint64_t)r->options->seed, r->knobs.count};
    char name[32];
    snprintf(name, sizeof name, "trial %d", number);
    TROP_TRY(choose_trial(&c, &r->experience, r->inherited, t));
    setting s = setting_for(&r->knobs, t->action);
    TROP_TRY(run_measure(r, name, &s, false, t));
    TROP_TRY(record(r, t));
    if (!trial_failed(t))
        fprintf(stderr, "%-11s %-11s %9.1f a second, 95%% within %.2f ms: %.2f times\n", name,
                trial_kind_names[t->kind], t->speed.throughput, t->speed.latency,
                experience_gain(&r->experience, r->experience.count - 1));
    return run_draw_chart(r);
}

trop_status run_search(run *r)
{
    fputs("Preheating.\n", stderr);
    TROP_TRY(driver_preheat(&r->driver));
    int done = experience_count_tried(&r->experience, r->inherited);
    if (done < r->options->trials)
        TROP_TRY(measure_baseline(r));
    for (int failures = 0; done < r->options->trials; done++) {
        trial t;
        folder_discard_result(r->options->out);
        TROP_TRY(try_next(r, done + 1, &t));
        failures = trial_failed(&t) ? failures + 1 : 0;
        if (failures == MOST_FAILURES_IN_A_ROW)
            return trop_fail(TROP_FAILED, "%d trials in a row have failed; mend the cause above",
                             failures);
    }
    return run_draw_chart(r);
}
