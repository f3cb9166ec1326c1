/* A device as strict as a GPU, for machines that have none. Its pointers allow arithmetic, but
 * fault if the host reads or writes through them. It defers ops to the end of the pass or to a
 * download, and then gives the results of "cpu", bit for bit.
 *
 * It also watches for what a real device would get wrong in silence: an operand outside its
 * allocation, an upload over memory that the pass has used, a product or sum that overwrites its
 * input, options that exclude each other, nested passes, and memory left at closing. The first such
 * breach fails every later download or, if there is none, the test that closes the device. */
#ifndef TESTS_SUPPORT_OPAQUE_DEVICE_H
#define TESTS_SUPPORT_OPAQUE_DEVICE_H

#include "backend/device.h"

trop_device *opaque_device_open(void);

typedef struct {
    long allocations, uploads, downloads, ops, passes;
} opaque_counts;

/* The calls made so far. */
opaque_counts opaque_device_counts(const trop_device *device);

#endif
