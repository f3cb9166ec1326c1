#include "interval.h"

#include <math.h>

/* P(|T| < t) with `freedom` degrees, where t = sqrt(freedom) tan(angle). The density of the angle
 * is cos^(freedom - 1), which Simpson's rule integrates. */
static double chance_within(double angle, int freedom)
{
    enum { PIECES = 1000 };
    double sum = 0;
    for (int i = 0; i <= PIECES; i++)
        sum += (i == 0 || i == PIECES ? 1 : 2 + 2 * (i % 2)) *
               pow(cos(angle * i / PIECES), freedom - 1);
    double whole = sqrt(M_PI) / 2 * exp(lgamma(freedom / 2.0) - lgamma((freedom + 1) / 2.0));
    return sum * angle / PIECES / 3 / whole;
}

static double students_t(double confidence, int freedom)
{
    double low = 0, high = M_PI / 2;
    for (int i = 0; i < 40; i++) {
        double middle = (low + high) / 2;
        *(chance_within(middle, freedom) < confidence ? &low : &high) = middle;
    }
    return sqrt(freedom) * tan(low);
}

interval interval_of(const double *ratios, int count, int comparisons)
{
    double mean = 0, squares = 0;
    for (int i = 0; i < count; i++)
        mean += log(ratios[i]) / count;
    for (int i = 0; i < count; i++)
        squares += pow(log(ratios[i]) - mean, 2);
    double margin =
        students_t(1 - 0.05 / comparisons, count - 1) * sqrt(squares / (count - 1) / count);
    return (interval){exp(mean), exp(mean - margin), exp(mean + margin)};
}
