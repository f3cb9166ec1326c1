/* The GPU's driver interface on the CPU: it runs the GPU's own kernel, a thread at a time, and the
 * definition of the cuBLAS call. */
#ifndef TESTS_BACKEND_HOST_DRIVER_H
#define TESTS_BACKEND_HOST_DRIVER_H

#include "backend/cuda/driver.h"

typedef struct {
    trop_driver driver;
    trop_graph *recording;
    size_t most_bytes; /* A larger allocation fails. */
    int stages, products, graphs, replays;
    int tasks[TROP_BY_FINISH + 1]; /* Run so far, by method. */
} host_driver;

host_driver *host_driver_open(void);

#endif
