#include <math.h>

#include "alter.h"
#include "run.h"
#include "signals.h"

static trop_status observe(run *r, const setting *s, trial *out)
{
    double before[COUNTERS], after[COUNTERS];
    TROP_TRY(alter_apply(&r->server, &r->journal, &r->knobs, s));
    TROP_TRY(check_for_stop());
    TROP_TRY(plans_describe(&r->driver.dsn, &r->driver.statements, out->plan));
    TROP_TRY(server_end_sessions(&r->server, r->journal.tag));
    TROP_TRY(counters_read(&r->server, before));
    TROP_TRY(driver_run(&r->driver, &out->speed));
    TROP_TRY(server_reach(&r->server, 0));
    TROP_TRY(server_end_sessions(&r->server, r->journal.tag));
    TROP_TRY(counters_read(&r->server, after));
    for (int c = 0; c < COUNTERS; c++)
        out->counters[c] = fmax(after[c] - before[c], 0) / r->driver.timings->count;
    return TROP_OK;
}

trop_status run_measure(run *r, const char *name, const setting *s, bool is_baseline, trial *out)
{
    TROP_TRY(check_for_stop());
    trop_status status = observe(r, s, out);
    if (status != TROP_FAILED)
        return status;
    const char *cause = trop_arena_print(r->arena, "%s", trop_last_error());
    TROP_TRY(r->arena->status);
    bool has_died = r->server.link && !server_has_session(&r->server);
    const char *what = has_died ? "the server died: " : "";
    if (is_baseline)
        return trop_fail(TROP_FAILED, "%s failed, under the original settings: %s%s", name, what,
                         cause);
    fprintf(stderr, "%s failed, and counts as the worst result: %s%s\n", name, what, cause);
    out->speed = (speed){NAN, NAN};
    if (alter_put_back(&r->server, &r->journal) != TROP_OK)
        return trop_fail(TROP_FAILED, "tuning cannot go on: %s", trop_last_error());
    return TROP_OK;
}
