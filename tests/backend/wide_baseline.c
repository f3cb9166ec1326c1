/* The vector width and tiles of AVX-512, built from instructions that every processor has. */
#define KERNEL_SET wide_baseline_kernels
#define KERNEL_SET_NAME "cpu:wide-baseline"
#define KERNEL_SET_DESCRIPTION "the shapes of the AVX-512 kernels"

#include "backend/cpu/avx512_shapes.h"

static unsigned nonzero_lanes(const float *x)
{
    unsigned mask = 0;
    for (int lane = 0; lane < LANES; lane++)
        mask |= (unsigned)(x[lane] != 0) << lane;
    return mask;
}
#define NONZERO_LANES(x) nonzero_lanes(x)

#include "backend/cpu/kernel_set.h"
