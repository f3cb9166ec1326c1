/* Chooses the next setting to try, as QTune does (Li et al., VLDB 2019).
 *
 * A trial takes seconds, and fitting the networks to all trials takes a fraction of one. So they
 * are fitted afresh each time, and an agent is nothing but its experience. That can be saved as
 * text, and suits any catalogue and any machine. */
#ifndef PGTUNE_CHOOSER_H
#define PGTUNE_CHOOSER_H

#include "experience.h"

typedef struct {
    int method; /* As in the options. */
    uint64_t seed;
    int knobs;
} chooser;

/* `all` has the warm start's `inherited` trials, and then this run's, of which there is at least a
 * baseline. Fills in the kind and the action, which depend on the arguments alone. */
trop_status choose_trial(const chooser *c, const experience *all, int inherited, trial *out);

#endif
