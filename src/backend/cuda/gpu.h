/* A GPU as a device. It collects the calls of a pass, and replays as a graph any list of calls that
 * it has met before. */
#ifndef TROP_BACKEND_CUDA_GPU_H
#define TROP_BACKEND_CUDA_GPU_H

#include "backend/cuda/driver.h"

/* Takes over the driver, even on failure. Refuses one that fails the quick check. */
trop_status trop_gpu_open(const char *name, trop_driver *driver, trop_device **out);

#endif
