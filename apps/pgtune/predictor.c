#include "predictor.h"

#include <math.h>

#define LOG_UNIT 8.0
#define LARGEST_CODE 4.0F

void encode_amounts(const double *amounts, int count, float *out)
{
    for (int i = 0; i < count; i++)
        out[i] = fminf((float)(log1p(amounts[i]) / LOG_UNIT), LARGEST_CODE);
}

/* Behaviour cloning with a squared loss is regression. The bounds leave room, so that its tanh is
 * nearly straight. */
trop_status predictor_fit(const experience *e, int count, uint64_t seed, fitted *out)
{
    trop_arena arena = {0};
    float *plans = TROP_NEW(&arena, float, (size_t)count *PLAN_FEATURES);
    float *counters = TROP_NEW(&arena, float, (size_t)count *COUNTERS);
    bool *ends = TROP_NEW(&arena, bool, count);
    float low[COUNTERS], high[COUNTERS];
    for (int c = 0; c < COUNTERS; c++)
        low[c] = -LARGEST_CODE, high[c] = LARGEST_CODE;
    size_t rows = 0;
    for (const trial *t = e->trials; t < e->trials + count && arena.status == TROP_OK; t++) {
        if (trial_failed(t))
            continue;
        encode_amounts(t->plan, PLAN_FEATURES, plans + rows * PLAN_FEATURES);
        encode_amounts(t->counters, COUNTERS, counters + rows * COUNTERS);
        ends[rows++] = true;
    }
    const lesson l = {"bc",
                      TROP_WORDS("net_arch", "32", "activation", "tanh", "learning_rate",
                                 "lin_1e-2", "normalize", "false", "weight_decay", "1e-4"),
                      seed,
                      PLAN_FEATURES,
                      {.size = COUNTERS, .low = low, .high = high},
                      {(int64_t)rows, plans, counters, .terminated = ends},
                      .updates = 800};
    trop_status status = arena.status == TROP_OK ? fit(&l, out) : arena.status;
    trop_arena_free(&arena);
    return status;
}

trop_status predictor_expect(fitted *predictor, const trial *t, float *counters)
{
    float plan[PLAN_FEATURES];
    encode_amounts(t->plan, PLAN_FEATURES, plan);
    return fitted_act(predictor, plan, counters);
}

static void find_mean(const experience *e, int count, double *mean)
{
    int rows = 0;
    for (const trial *t = e->trials; t < e->trials + count; t++) {
        float actual[COUNTERS];
        if (trial_failed(t))
            continue;
        encode_amounts(t->counters, COUNTERS, actual);
        rows++;
        for (int c = 0; c < COUNTERS; c++)
            mean[c] += (actual[c] - mean[c]) / rows;
    }
}

static trop_status judge(fitted *predictor, const experience *e, int count, predictor_score *out)
{
    double mean[COUNTERS] = {0}, error = 0, error_of_mean = 0, cells = 0;
    find_mean(e, count, mean);
    for (const trial *t = e->trials + count; t < e->trials + e->count; t++) {
        float actual[COUNTERS], expected[COUNTERS];
        if (trial_failed(t))
            continue;
        encode_amounts(t->counters, COUNTERS, actual);
        TROP_TRY(predictor_expect(predictor, t, expected));
        for (int c = 0; c < COUNTERS; c++, cells++) {
            error += pow(LOG_UNIT * (expected[c] - actual[c]), 2);
            error_of_mean += pow(LOG_UNIT * (mean[c] - actual[c]), 2);
        }
    }
    *out = (predictor_score){error / cells, error_of_mean / cells};
    return TROP_OK;
}

trop_status predictor_check(const experience *e, int count, uint64_t seed, predictor_score *out)
{
    *out = (predictor_score){NAN, NAN};
    if (count == 0 || count == e->count)
        return TROP_OK;
    fitted predictor = {0};
    trop_status status = predictor_fit(e, count, seed, &predictor);
    if (status == TROP_OK)
        status = judge(&predictor, e, count, out);
    fitted_free(&predictor);
    return status;
}
