/* What both networks and environments ask of a space. */
#ifndef TROP_BASE_SPACE_H
#define TROP_BASE_SPACE_H

#include "tropism/env.h"

/* How many choices entry i of a discrete space has. */
static inline int trop_space_choices(const trop_space *space, int i)
{
    return (int)(space->high[i] - space->low[i]) + 1;
}

#endif
