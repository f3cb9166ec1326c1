/* A check that the public calls share. */
#ifndef TROP_API_POLICY_H
#define TROP_API_POLICY_H

#include "env/spaces.h"

/* Refuses a number that is not finite, or not one of its choices, and says where it is. */
trop_status trop_check_observations(const trop_spaces *spaces, const float *observations,
                                    size_t count);

#endif
