/* What the learner knows of its actors and of its own pace, for the live table and the logs. */
#ifndef TROP_RUN_CREW_ROSTER_H
#define TROP_RUN_CREW_ROSTER_H

#include "run/crew/parcel.h"

/* Sums in which the past fades. */
typedef struct {
    double at; /* When they were last added to. */
    double seconds, steps, bytes, waited, lag, chunks;
    double actions[TROP_MOST_ACTION_BINS];
} trop_lately;

typedef struct {
    char host[256];
    trop_lately lately;
    double action_shares[TROP_MOST_ACTION_BINS];
} trop_seat;

typedef struct {
    int count, bins;
    int64_t *steps, *episodes; /* Each actor's, since the run began. */
    double *recent_returns;
    trop_seat *seats;
    trop_lately all;
    double waited; /* Seconds for which the learner has, since the last parcel. */
    trop_actor_status *statuses;
    trop_crew_status status;
    int64_t log_lines;
} trop_roster;

/* Names in `store` what a resumed run goes on from. */
trop_status trop_roster_init(trop_roster *roster, trop_store *store, int actors, int bins);

/* `now` is in seconds of training, which leave evaluations and saves out. */
void trop_roster_start_clock(trop_roster *roster, double now);
void trop_roster_note(trop_roster *roster, const trop_parcel *parcel, const trop_message *message,
                      int64_t lag, double now);

/* Brings roster->status up to date, but for what it says of the replay. */
void trop_roster_sum_up(trop_roster *roster, double now);

/* actors.csv has a row for each actor at each row of progress.csv. */
trop_status trop_roster_open_log(trop_roster *roster, trop_folder *folder, bool is_new);
trop_status trop_roster_log(trop_roster *roster, trop_folder *folder, int64_t step);

#endif
