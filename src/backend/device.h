/* A device is memory, and the ops that work on it. The host never reads or writes that memory
 * except by upload and download, so the code above this layer runs unchanged on a GPU. */
#ifndef TROP_BACKEND_DEVICE_H
#define TROP_BACKEND_DEVICE_H

#include "backend/ops.h"
#include "base/pool.h"

typedef struct trop_device trop_device;

/* A device serves one thread at a time. Calls take effect in order, though perhaps later; all
 * that they are given from the host's memory is copied before they return. */
struct trop_device {
    const char *name;
    const char *description;
    int is_host; /* Its memory is the host's own. */
    trop_pool
        *pool; /* If its owner sets this, a CPU spreads large ops over it. Results stay the same. */
    /* What went wrong, once allocate has returned NULL or download has failed. */
    char failure[256];

    /* Zeroed and aligned to 64 bytes. */
    void *(*allocate)(trop_device *device, size_t bytes);
    void (*release)(trop_device *device, void *memory);
    void (*upload)(trop_device *device, void *to, const void *from, size_t bytes);
    /* Waits for all earlier calls, and fails if any of them did. */
    trop_status (*download)(trop_device *device, void *to, const void *from, size_t bytes);

    void (*matmul)(trop_device *device, const trop_matmul *product);
    /* NULL on a device that does better to write the patches out, and multiply them. */
    void (*convolve)(trop_device *device, const trop_convolution *convolution);
    void (*sum)(trop_device *device, const trop_sum *sum);
    /* Runs an element op at every place of a grid, which has under 2^31 places. */
    void (*map)(trop_device *device, trop_element_op op, const void *args, int rows, int cols);

    /* These enclose one pass of a tape, such as an update, which a device may run as a whole.
     * An upload within a pass goes to memory that no earlier op of the pass has used. */
    void (*begin)(trop_device *device);
    void (*end)(trop_device *device);

    void (*close)(trop_device *device);
};

/* TROP_MAP(device, fill, rows, cols, .to = x, .value = 1) */
#define TROP_MAP(device, op, rows, cols, ...) \
    (device)->map(device, TROP_OP_##op, &(trop_##op##_args){__VA_ARGS__}, rows, cols)

/* "cpu" is the fastest set of kernels that this processor runs; "cpu:SET" names one.
 * "cuda" is the first NVIDIA GPU, and "cuda:N" another. */
trop_status trop_device_open(const char *name, trop_device **out);
void trop_device_close(trop_device *device); /* NULL is allowed. */

/* The name of device i among those worth trying to open here; NULL past the last. */
const char *trop_device_name(size_t i);

/* As the device's own calls, but with this thread's error set on failure. */
void *trop_device_allocate(trop_device *device, size_t bytes);
trop_status trop_download(trop_device *device, void *to, const void *from, size_t bytes);

#endif
