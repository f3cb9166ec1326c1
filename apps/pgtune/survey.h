/* Finds out, without changing anything, which knobs can be tuned on a server. */
#ifndef PGTUNE_SURVEY_H
#define PGTUNE_SURVEY_H

#include "knob.h"
#include "options.h"
#include "server.h"

/* Refuses a server that is too old, is being tuned, has broken configuration files, or would not
 * let this role change its settings and put them back. */
trop_status survey_server(server *s);

/* Says on standard error which knobs are left alone, and why. */
trop_status survey_knobs(trop_arena *arena, server *s, const options *o, const catalogue *c,
                         const machine *m, knob_set *out);

#endif
