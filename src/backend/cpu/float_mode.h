/* Adam's moments decay into denormal numbers, on which some processors are a hundred times slower.
 * So kernels run with those flushed to zero, and the caller's mode is put back afterwards. */
#ifndef TROP_BACKEND_CPU_FLOAT_MODE_H
#define TROP_BACKEND_CPU_FLOAT_MODE_H

#include <stdint.h>

typedef uint64_t trop_float_mode;

#if defined(__x86_64__)
#define TROP_FLUSH_BITS 0x8040 /* MXCSR: flush to zero, and denormals are zero. */
#define trop_get_float_mode(mode) (*(mode) = __builtin_ia32_stmxcsr())
#define trop_set_float_mode(mode) __builtin_ia32_ldmxcsr((unsigned)(mode))
#elif defined(__aarch64__)
#define TROP_FLUSH_BITS (1 << 24) /* FPCR: flush to zero. */
#define trop_get_float_mode(mode) __asm__ volatile("mrs %0, fpcr" : "=r"(*(mode)))
#define trop_set_float_mode(mode) __asm__ volatile("msr fpcr, %0" : : "r"(mode))
#else
#define TROP_FLUSH_BITS 0
#define trop_get_float_mode(mode) (*(mode) = 0)
#define trop_set_float_mode(mode) (void)(mode)
#endif

/* Returns the mode to restore. */
static inline trop_float_mode trop_flush_denormals(void)
{
    trop_float_mode mode;
    trop_get_float_mode(&mode);
    trop_set_float_mode(mode | TROP_FLUSH_BITS);
    return mode;
}

#endif
