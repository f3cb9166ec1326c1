#include "run/crew/roster.h"

#define FADING_SECONDS 5.0
enum { RECENT_EPISODES = 10 };

trop_status trop_roster_init(trop_roster *roster, trop_store *store, int actors, int bins)
{
    trop_arena *arena = &store->arena;
    *roster = (trop_roster){actors,
                            bins,
                            .steps = TROP_NEW(arena, int64_t, actors),
                            .episodes = TROP_NEW(arena, int64_t, actors),
                            .recent_returns = TROP_NEW(arena, double, actors),
                            .seats = TROP_NEW(arena, trop_seat, actors),
                            .statuses = TROP_NEW(arena, trop_actor_status, actors)};
    TROP_KEEP(store, "crew.steps", roster->steps, actors);
    TROP_KEEP(store, "crew.episodes", roster->episodes, actors);
    TROP_KEEP(store, "crew.recent_returns", roster->recent_returns, actors);
    TROP_KEEP(store, "crew.log_lines", &roster->log_lines, 1);
    TROP_TRY(arena->status);
    for (int i = 0; i < actors; i++)
        roster->statuses[i] = (trop_actor_status){roster->seats[i].host, .epsilon = NAN,
                                                  .action_shares = roster->seats[i].action_shares,
                                                  .action_share_count = bins};
    return TROP_OK;
}

void trop_roster_start_clock(trop_roster *roster, double now)
{
    roster->all.at = now;
    for (int i = 0; i < roster->count; i++)
        roster->seats[i].lately.at = now;
}

static void add_to(trop_lately *sums, const trop_lately *news, int bins)
{
    double seconds = news->at - sums->at, kept = exp(-seconds / FADING_SECONDS);
    sums->at = news->at;
    sums->seconds = kept * sums->seconds + seconds;
    sums->steps = kept * sums->steps + news->steps;
    sums->bytes = kept * sums->bytes + news->bytes;
    sums->waited = kept * sums->waited + news->waited;
    sums->lag = kept * sums->lag + news->lag;
    sums->chunks = kept * sums->chunks + 1;
    for (int i = 0; i < bins; i++)
        sums->actions[i] = kept * sums->actions[i] + news->actions[i];
}

void trop_roster_note(trop_roster *roster, const trop_parcel *parcel, const trop_message *message,
                      int64_t lag, double now)
{
    const trop_report *report = &parcel->report;
    int actor = report->actor;
    trop_seat *seat = &roster->seats[actor];
    trop_lately news = {now, .steps = report->steps, .bytes = (double)message->size,
                        .waited = roster->waited, .lag = (double)lag};
    for (int i = 0; i < roster->bins; i++)
        news.actions[i] = report->action_counts[i];
    add_to(&seat->lately, &news, roster->bins);
    add_to(&roster->all, &news, 0);
    roster->waited = 0;

    snprintf(seat->host, sizeof seat->host, "%s", message->host ? message->host : "");
    roster->statuses[actor].generation = report->generation;
    roster->statuses[actor].epsilon = report->epsilon;
    roster->steps[actor] += report->steps;
    for (int i = 0; i < report->episode_count; i++) {
        double *recent = &roster->recent_returns[actor];
        int64_t count = ++roster->episodes[actor];
        *recent += (parcel->episodes[i].total - *recent) / (double)TROP_MIN(count, RECENT_EPISODES);
    }
}

static double ratio(double above, double below)
{
    return below > 0 ? above / below : NAN;
}

void trop_roster_sum_up(trop_roster *roster, double now)
{
    for (int i = 0; i < roster->count; i++) {
        trop_seat *seat = &roster->seats[i];
        const trop_lately *lately = &seat->lately;
        trop_actor_status *status = &roster->statuses[i];
        status->episodes = roster->episodes[i];
        status->steps = roster->steps[i];
        status->recent_return = status->episodes ? roster->recent_returns[i] : NAN;
        status->steps_per_second = ratio(lately->steps, lately->seconds);
        status->policy_lag = ratio(lately->lag, lately->chunks);
        status->silent_seconds = now - lately->at;
        for (int bin = 0; bin < roster->bins; bin++)
            seat->action_shares[bin] = ratio(lately->actions[bin], lately->steps);
    }
    const trop_lately *all = &roster->all;
    roster->status.actors = roster->statuses;
    roster->status.actor_count = roster->count;
    roster->status.learner_busy = ratio(fmax(0, all->seconds - all->waited), all->seconds);
    roster->status.policy_lag = ratio(all->lag, all->chunks);
    roster->status.bytes_per_step = ratio(all->bytes, all->steps);
}

trop_status trop_roster_open_log(trop_roster *roster, trop_folder *folder, bool is_new)
{
    static const char *const fixed[] = {
        "total_timesteps", "actor",      "host",          "generation",
        "episodes",        "steps",      "recent_return", "steps_per_second",
        "epsilon",         "policy_lag", "silent_seconds"};
    const char *names[TROP_COUNT(fixed) + TROP_MOST_ACTION_BINS];
    memcpy(names, fixed, sizeof fixed);
    for (int bin = 0; bin < roster->bins; bin++)
        names[TROP_COUNT(fixed) + bin] = trop_arena_print(&folder->arena, "action_%d", bin);
    TROP_TRY(folder->arena.status);
    if (is_new)
        roster->log_lines = 0;
    return trop_folder_open_actors_log(
        folder, &(trop_csv_header){NULL, names, TROP_COUNT(fixed) + roster->bins},
        &roster->log_lines);
}

trop_status trop_roster_log(trop_roster *roster, trop_folder *folder, int64_t step)
{
    trop_csv *log = &folder->actors;
    for (int i = 0; folder->path && i < roster->count; i++) {
        const trop_actor_status *s = &roster->statuses[i];
        trop_csv_double(log, (double)step);
        trop_csv_double(log, i);
        trop_csv_text(log, s->host);
        trop_csv_double(log, s->generation);
        trop_csv_double(log, (double)s->episodes);
        trop_csv_double(log, (double)s->steps);
        const double figures[] = {s->recent_return, s->steps_per_second, s->epsilon, s->policy_lag,
                                  s->silent_seconds};
        for (int k = 0; k < TROP_COUNT(figures); k++)
            trop_csv_float(log, (float)figures[k]);
        for (int bin = 0; bin < roster->bins; bin++)
            trop_csv_float(log, (float)s->action_shares[bin]);
        roster->log_lines++;
        TROP_TRY(trop_csv_end_row(log));
    }
    return TROP_OK;
}
