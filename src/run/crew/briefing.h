/* A briefing is JSON text from which any host can build its part of a run. */
#ifndef TROP_RUN_CREW_BRIEFING_H
#define TROP_RUN_CREW_BRIEFING_H

#include "run/agent.h"

trop_status trop_briefing_write(const trop_agent *agent, trop_arena *arena, const char **out);

typedef struct {
    trop_role role;
    const trop_env_provider *provider;
    int index, generation; /* Of a worker. */
} trop_post;

/* Builds the agent for a post. Also tells how many actors the run has. */
trop_status trop_briefing_follow(const char *briefing, const trop_post *post, trop_agent **out,
                                 int *actors);

#endif
