#include "timings.h"

#include <math.h>
#include <stdlib.h>

#include "format/file.h"

#define BIN_RATIO 1.02

static int bin_of(double seconds)
{
    return (int)fmin(log(fmax(seconds * 1e6, 1)) / log(BIN_RATIO), TIME_BINS - 1);
}

/* A failed transaction has a word in place of its time. */
trop_status timings_add_log(timings *t, const char *file, double steady_from)
{
    enum { CLIENT, NUMBER, MICROSECONDS_TAKEN, SCRIPT, END_SECONDS, END_MICROSECONDS, FIELDS };
    FILE *in = fopen(file, "re");
    if (!in)
        return trop_fail_on_file(TROP_FAILED, "read", file);
    for (char line[256]; fgets(line, sizeof line, in);) {
        double field[FIELDS];
        int found = 0;
        for (char *at = line, *end; found < FIELDS; at = end, found++) {
            field[found] = (double)strtoll(at, &end, 10);
            if (end == at)
                break;
        }
        if (found < FIELDS || field[SCRIPT] < 0 || field[SCRIPT] >= MOST_LISTED)
            continue;
        double seconds = 1e-6 * fmax(field[MICROSECONDS_TAKEN], 1);
        double began = field[END_SECONDS] + 1e-6 * field[END_MICROSECONDS] - seconds;
        tally *sum = &(began < steady_from ? t->warming : t->steady)[(int)field[SCRIPT]];
        sum->count++;
        sum->seconds += seconds;
        sum->bins[bin_of(seconds)]++;
        t->count++;
    }
    fclose(in);
    return TROP_OK;
}

static const tally *tally_of(const timings *t, int script_index)
{
    return t->steady[script_index].count ? &t->steady[script_index] : &t->warming[script_index];
}

double timings_mean(const timings *t, int script_index)
{
    const tally *sum = tally_of(t, script_index);
    return sum->count ? sum->seconds / sum->count : NAN;
}

speed timings_speed(const timings *t, const workload *w, const double *usual, int clients)
{
    double mean = 0, shares[TIME_BINS] = {0};
    for (int i = 0; i < w->count; i++) {
        const tally *sum = tally_of(t, i);
        double share = w->scripts[i].share;
        mean += share * (sum->count ? timings_mean(t, i) : usual[i]);
        if (!sum->count)
            shares[bin_of(usual[i])] += share;
        for (int bin = 0; sum->count && bin < TIME_BINS; bin++)
            shares[bin] += share * sum->bins[bin] / sum->count;
    }
    int bin = 0;
    for (double below = shares[0]; below < 0.95 - 1e-9 && bin < TIME_BINS - 1;)
        below += shares[++bin];
    return (speed){clients / mean, 1e-3 * pow(BIN_RATIO, bin + 0.5)};
}
