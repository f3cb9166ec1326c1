#include "format/chart.h"

#include <math.h>

#include "folder.h"
#include "run.h"

trop_status run_draw_chart(const run *r)
{
    enum { BEST, OF_PREDICTED, OF_OTHERS, LEVEL, LINES };
    const experience *e = &r->experience;
    size_t room = (size_t)(e->count - r->inherited), count = 0;
    trop_arena arena = {0};
    double *x = TROP_NEW(&arena, double, room), *y = TROP_NEW(&arena, double, LINES *room);
    double best = NAN;
    for (int i = r->inherited; i < e->count && arena.status == TROP_OK; i++) {
        trial_kind kind = e->trials[i].kind;
        if (kind == BASELINE)
            continue;
        double gain = trial_failed(&e->trials[i]) ? 0 : experience_gain(e, i);
        y[BEST * room + count] = best = fmax(best, gain);
        y[OF_PREDICTED * room + count] = kind == PREDICTED ? gain : NAN;
        y[OF_OTHERS * room + count] = kind == PREDICTED ? NAN : gain;
        y[LEVEL * room + count] = 1;
        x[count] = (double)count + 1;
        count++;
    }
    const char *labels[] = {"best so far", "predicted",
                            trial_kind_names[r->options->method == ENDS ? RANGE_END : RANDOM],
                            "baseline"};
    trop_series series[LINES];
    trop_status status = arena.status;
    for (int i = 0; i < LINES && status == TROP_OK; i++)
        series[i] = (trop_series){labels[i], count, x, y + i * room};
    if (status == TROP_OK)
        status = trop_chart_write(
            path_in(r->options->out, CHART_FILE).text,
            &(trop_chart){"Trials", "trial", "throughput over the baseline's", series, LINES,
                          "One measurement each, so the best is partly luck. A failure is 0."});
    trop_arena_free(&arena);
    return status;
}
