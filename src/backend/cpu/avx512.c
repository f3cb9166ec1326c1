#include <immintrin.h>

#define KERNEL_SET trop_avx512_kernels
#define KERNEL_SET_NAME "cpu:avx512"
#define KERNEL_SET_DESCRIPTION "AVX-512 kernels"

#include "backend/cpu/avx512_shapes.h"
#define ROUGH_RECIPROCAL_ROOT _mm512_rsqrt14_ps
#define NARROWER_SET (&trop_avx2_kernels)
#define AT_LEAST _mm512_max_ps
#define AT_MOST _mm512_min_ps
#define NONZERO_LANES(x) _mm512_cmp_ps_mask(_mm512_loadu_ps(x), _mm512_setzero_ps(), _CMP_NEQ_UQ)

#include "backend/cpu/kernel_set.h"
