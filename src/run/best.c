#include "run/best.h"

#include "base/clock.h"
#include "run/policy_file.h"

enum { SECONDS_BETWEEN_SAVES = 1 };

trop_status trop_best_start(trop_best *best, const char *path)
{
    *best = (trop_best){.policy = best->policy, .saved_at = trop_seconds()};
    return trop_saved_score(path, &best->score);
}

trop_status trop_best_offer(trop_best *best, const trop_policy *policy, double score,
                            const char *path)
{
    if (score >= best->score) {
        if (!best->policy)
            TROP_TRY(trop_policy_create_blank(&policy->plan, "cpu", &best->policy));
        TROP_TRY(trop_store_copy(&best->policy->store, &policy->store));
        best->score = score;
        best->is_unsaved = true;
    }
    bool is_due = trop_seconds() >= best->saved_at + SECONDS_BETWEEN_SAVES;
    return is_due ? trop_best_save(best, path) : TROP_OK;
}

trop_status trop_best_save(trop_best *best, const char *path)
{
    if (!best->is_unsaved)
        return TROP_OK;
    TROP_TRY(trop_policy_save_with_score(best->policy, path, best->score));
    best->is_unsaved = false;
    best->saved_at = trop_seconds();
    return TROP_OK;
}
