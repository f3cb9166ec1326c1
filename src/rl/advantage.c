#include "rl/advantage.h"

#include <math.h>

void trop_gae(const trop_trajectory *rows, double gamma, double lambda, float *advantage)
{
    double trace = 0;
    for (int t = rows->count - 1; t >= 0; t--) {
        if (rows->kind[t] == TROP_ROW_STEP) {
            double discount = rows->kind[t + 1] == TROP_ROW_TERMINATED ? 0 : gamma;
            double delta = rows->reward[t] + discount * rows->value[t + 1] - rows->value[t];
            trace = delta + gamma * lambda * trace;
        } else {
            trace = 0;
        }
        advantage[t] = (float)trace;
    }
}

trop_summary trop_summarise(const float *x, int count)
{
    /* Measured from the first number, so that a large mean costs no precision. */
    double total = 0, squares = 0;
    for (int i = 0; i < count; i++) {
        double offset = (double)x[i] - x[0];
        total += offset;
        squares += offset * offset;
    }
    double variance = count > 1 ? fmax(0, squares - total * total / count) / (count - 1) : 0;
    return (trop_summary){x[0] + total / count, variance};
}

void trop_standardise(float *x, int count)
{
    if (count < 2)
        return;
    trop_summary summary = trop_summarise(x, count);
    float mean = (float)summary.mean, scale = (float)(1 / (sqrt(summary.variance) + 1e-8));
    for (int i = 0; i < count; i++)
        x[i] = (x[i] - mean) * scale;
}
