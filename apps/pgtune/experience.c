#include "experience.h"

#include <math.h>
#include <stdlib.h>

const char *const trial_kind_names[] = {"baseline", "random", "predicted", "range end", NULL};

bool trial_failed(const trial *t)
{
    return isnan(t->speed.throughput);
}

trop_status experience_add(experience *e, const trial *t)
{
    if (e->count == MOST_TRIALS)
        return trop_fail(TROP_BAD_INPUT, "there may be at most %d trials", MOST_TRIALS);
    if ((e->count & (e->count - 1)) == 0) {
        trial *more = realloc(e->trials, sizeof(trial) * 2 * (e->count + 1));
        if (!more)
            return trop_fail(TROP_FAILED, "out of memory for trials");
        e->trials = more;
    }
    trial *added = &e->trials[e->count];
    *added = *t;
    added->baseline = t->kind == BASELINE ? e->count : added[-1].baseline;
    e->count++;
    return TROP_OK;
}

void experience_free(experience *e)
{
    free(e->trials);
    *e = (experience){0};
}

int experience_count_tried(const experience *e, int first)
{
    int count = 0;
    for (int i = first; i < e->count; i++)
        count += e->trials[i].kind != BASELINE;
    return count;
}

double experience_gain(const experience *e, int i)
{
    return e->trials[i].speed.throughput / e->trials[e->trials[i].baseline].speed.throughput;
}
