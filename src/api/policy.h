/* A check that the public calls share. */
#ifndef TROP_API_POLICY_H
#define TROP_API_POLICY_H

#include "env/spaces.h"

/* Refuses a number that is not finite or not one of its choices, and a mask with no legal action,
 * and says where it is. Rows whose outcome ends an episode may have such a mask; NULL is none. */
trop_status trop_check_observations(const trop_spaces *spaces, const float *observations,
                                    size_t count, const uint8_t *outcomes);

#endif
