#include "run/curve.h"

#include "format/curves.h"

void trop_curve_init(trop_curve *curve, trop_store *store, const char *name)
{
    trop_arena *arena = &store->arena;
    curve->added = 0;
    curve->merged = 1;
    TROP_KEEP(store, trop_arena_print(arena, "%s.steps", name), curve->steps, TROP_CURVE_POINTS);
    TROP_KEEP(store, trop_arena_print(arena, "%s.returns", name), curve->returns,
              TROP_CURVE_POINTS);
    TROP_KEEP(store, trop_arena_print(arena, "%s.added", name), &curve->added, 1);
    TROP_KEEP(store, trop_arena_print(arena, "%s.merged", name), &curve->merged, 1);
}

void trop_curve_add(trop_curve *curve, int64_t steps, double value)
{
    if (curve->added == curve->merged * TROP_CURVE_POINTS) {
        for (size_t i = 0; i < TROP_CURVE_POINTS / 2; i++) {
            curve->steps[i] = curve->steps[2 * i + 1];
            curve->returns[i] = (curve->returns[2 * i] + curve->returns[2 * i + 1]) / 2;
        }
        curve->merged *= 2;
    }
    int64_t point = curve->added / curve->merged, earlier = curve->added % curve->merged;
    curve->steps[point] = (double)steps;
    curve->returns[point] =
        (curve->returns[point] * (double)earlier + value) / (double)(earlier + 1);
    curve->added++;
}

static size_t points_in(const trop_curve *curve)
{
    return (size_t)((curve->added + curve->merged - 1) / curve->merged);
}

trop_status trop_curves_draw(const trop_curve *training, const trop_curve *evaluation,
                             const char *title, const char *path)
{
    double smooth[TROP_CURVE_POINTS];
    size_t count = points_in(training);
    const trop_series series[] = {
        {"training episodes", count, training->steps, smooth, .raw = training->returns},
        {"evaluation", points_in(evaluation), evaluation->steps, evaluation->returns}};
    trop_smooth(series, count ? TROP_USUAL_SMOOTHING / 2 * training->steps[count - 1] : 0, smooth);
    return trop_chart_write(path, &(trop_chart){title, "environment steps", "return", series,
                                                evaluation->added ? 2 : 1});
}

trop_status trop_curve_draw_offline(const trop_curve *evaluation, const char *title,
                                    const char *measure, const char *path)
{
    const trop_series series = {NULL, points_in(evaluation), evaluation->steps,
                                evaluation->returns};
    return trop_chart_write(path, &(trop_chart){title, "updates", measure, &series, 1});
}
