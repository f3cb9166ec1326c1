/* Notes what is asked of a device, so that the same can be asked again without the code that worked
 * it out. In a pass over a few rows, that code takes about as long as the ops. */
#ifndef TROP_BACKEND_RECORDING_H
#define TROP_BACKEND_RECORDING_H

#include <stdbool.h>

#include "backend/device.h"
#include "base/arena.h"

typedef struct trop_recording trop_recording;

/* `input` is the one place in the host's memory from which a pass may upload: each playing reads it
 * anew. NULL, with the arena failed, if there is no memory. */
trop_recording *trop_recording_create(trop_arena *arena, trop_device *device, const void *input);

/* A stand-in for the device, which passes each request on. It is for one pass and the downloads
 * after it, whose places in the host's memory must last. */
trop_device *trop_recording_start(trop_recording *recording);
/* Call it if all went well. */
void trop_recording_keep(trop_recording *recording);

/* False until one is kept, and for one that was too long or uploaded something else. */
bool trop_recording_can_play(const trop_recording *recording);
trop_status trop_recording_play(const trop_recording *recording);

#endif
