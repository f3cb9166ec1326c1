#include <immintrin.h>

#define KERNEL_SET trop_avx2_kernels
#define KERNEL_SET_NAME "cpu:avx2"
#define KERNEL_SET_DESCRIPTION "AVX2 and FMA kernels"

/* Of 16 registers, 12 hold sums, 2 hold b and 1 holds a. */
#define LANES 8
#define TILE_ROWS 6
#define TILE_VECTORS 2
#define SPARSE_ROWS 1
#define SPARSE_VECTORS 8
#define SPARSE_PERCENT 66
#define ROUGH_RECIPROCAL_ROOT _mm256_rsqrt_ps
#define AT_LEAST _mm256_max_ps
#define AT_MOST _mm256_min_ps
#define NONZERO_LANES(x) \
    _mm256_movemask_ps(_mm256_cmp_ps(_mm256_loadu_ps(x), _mm256_setzero_ps(), _CMP_NEQ_UQ))

#include "backend/cpu/kernel_set.h"
