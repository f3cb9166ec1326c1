#include "grad/metrics.h"

/* A prime, so that the sample falls in step with no delayed actor and no epoch. */
enum { SAMPLE_PERIOD = 13 };

void trop_metrics_init(trop_metrics *metrics, trop_tape *tape)
{
    *metrics = (trop_metrics){.tape = tape};
    metrics->totals = trop_store_allocate(tape->store, sizeof(float) * TROP_MOST_METRICS);
    trop_array totals = {"metrics.totals", TROP_F32, 1, {TROP_MOST_METRICS}, metrics->totals};
    trop_store_add(tape->store, totals, true);
    TROP_KEEP(tape->store, "metrics.values", metrics->values, TROP_MOST_METRICS);
    TROP_KEEP(tape->store, "metrics.samples", metrics->samples, TROP_MOST_METRICS);
    TROP_KEEP(tape->store, "metrics.updates", &metrics->updates, 1);
}

static int find(const trop_metrics *metrics, const char *name)
{
    for (int i = 0; i < metrics->count; i++)
        if (metrics->names[i] == name || strcmp(metrics->names[i], name) == 0)
            return i;
    return -1;
}

void trop_metrics_declare(trop_metrics *metrics, const char *name)
{
    if (!name || find(metrics, name) >= 0 || metrics->count == TROP_MOST_METRICS)
        return;
    metrics->names[metrics->count] = name;
    metrics->values[metrics->count++] = NAN;
}

void trop_metrics_next_update(trop_metrics *metrics)
{
    metrics->is_sampling = metrics->updates++ % SAMPLE_PERIOD == 0;
}

void trop_metrics_add(trop_metrics *metrics, const char *name, trop_tensor x)
{
    trop_tape *t = metrics->tape;
    int i = find(metrics, name);
    if (i < 0 && t->status == TROP_OK)
        t->status = trop_fail(TROP_FAILED, "the metric %s was never declared", name);
    if (t->status != TROP_OK)
        return;
    t->device->sum(t->device, &(trop_sum){.x = x->value,
                                          .out = metrics->totals + i,
                                          .outer = 1,
                                          .length = trop_size(x),
                                          .inner = 1,
                                          .add = true,
                                          .scale = 1 / (float)trop_size(x)});
    metrics->samples[i]++;
}

void trop_metrics_set(trop_metrics *metrics, const char *name, double value)
{
    int i = find(metrics, name);
    if (i >= 0)
        metrics->values[i] = value;
}

trop_status trop_metrics_collect(trop_metrics *metrics)
{
    static const float zeros[TROP_MOST_METRICS];
    trop_device *device = metrics->tape->device;
    float totals[TROP_MOST_METRICS];
    TROP_TRY(trop_download(device, totals, metrics->totals, sizeof totals));
    device->upload(device, metrics->totals, zeros, sizeof zeros);
    for (int i = 0; i < metrics->count; i++) {
        if (metrics->samples[i])
            metrics->values[i] = totals[i] / (float)metrics->samples[i];
        metrics->samples[i] = 0;
    }
    metrics->updates = 0;
    return TROP_OK;
}
