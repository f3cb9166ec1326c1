/* The kernels for the vectors that every processor of the architecture has. */
#define KERNEL_SET trop_baseline_kernels
#define LANES 4

#ifdef __aarch64__
#include <arm_neon.h>

#define KERNEL_SET_NAME "cpu:neon"
#define KERNEL_SET_DESCRIPTION "NEON kernels"
/* Of 32 registers, 20 hold sums, 4 hold b and 5 hold a. */
#define TILE_ROWS 5
#define TILE_VECTORS 4
#define SPARSE_ROWS 1
#define SPARSE_VECTORS 16
#define SPARSE_PERCENT 66
#define AT_LEAST vmaxq_f32
#define AT_MOST vminq_f32
#define NONZERO_LANES(x) vaddvq_u32(vbicq_u32((uint32x4_t){1, 2, 4, 8}, vceqzq_f32(vld1q_f32(x))))
#else
#define KERNEL_SET_NAME "cpu:baseline"
#define KERNEL_SET_DESCRIPTION "128-bit kernels"
#define TILE_ROWS 4
#define TILE_VECTORS 3
#define SPARSE_ROWS 1
#define SPARSE_VECTORS 8
#define SPARSE_PERCENT 66
#define NONZERO_LANES(x) \
    (((x)[0] != 0) | ((x)[1] != 0) << 1 | ((x)[2] != 0) << 2 | ((x)[3] != 0) << 3)
#endif

#include "backend/cpu/kernel_set.h"
