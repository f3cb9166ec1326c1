/* Finds and loads the CUDA module, so that the library itself needs nothing of NVIDIA's. */
#ifndef TROP_BACKEND_CUDA_MODULE_H
#define TROP_BACKEND_CUDA_MODULE_H

#include <stdbool.h>

#include "backend/device.h"

/* Whether the module lies beside the library, or the program, that holds this code. */
bool trop_cuda_is_installed(void);

/* Opens GPU number `ordinal` through that module, or through the one at `path`. */
trop_status trop_cuda_open(int ordinal, trop_device **out);
trop_status trop_cuda_open_from(const char *path, int ordinal, trop_device **out);

#endif
