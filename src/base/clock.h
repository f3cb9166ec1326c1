#ifndef TROP_BASE_CLOCK_H
#define TROP_BASE_CLOCK_H

#include <time.h>

static inline double trop_clock_seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* For measuring how long something takes. */
static inline double trop_seconds(void)
{
    return trop_clock_seconds(CLOCK_MONOTONIC);
}

/* Seconds since 1970, for logs. */
static inline double trop_wall_time(void)
{
    return trop_clock_seconds(CLOCK_REALTIME);
}

#endif
