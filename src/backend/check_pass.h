/* Tries a whole pass, in which ops read and overwrite one another's results, so that a device which
 * reorders or replays them is checked too. */
#ifndef TROP_BACKEND_CHECK_PASS_H
#define TROP_BACKEND_CHECK_PASS_H

#include "backend/device.h"

/* The pass is drawn at random, and run a few times on new inputs. */
trop_status trop_check_pass(trop_device *device, trop_random *random);

#endif
