/* Elementary functions without branches or tables, so that a loop over them vectorises and a GPU
 * runs the very same formulas. Each is within a few units in the last place, and passes NaN on. */
#ifndef TROP_BASE_MATHS_H
#define TROP_BASE_MATHS_H

#include <math.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define TROP_INLINE static __host__ __device__ __forceinline__
#else
#define TROP_INLINE static inline __attribute__((always_inline))
#endif

#define TROP_MIN(a, b) ((a) < (b) ? (a) : (b))
#define TROP_MAX(a, b) ((a) > (b) ? (a) : (b))

#define TROP_LN2 0.693147181F
#define TROP_HALF_LN_2PI 0.918938533F

TROP_INLINE float trop_clampf(float x, float low, float high)
{
    x = x < low ? low : x;
    return x > high ? high : x;
}

TROP_INLINE float trop_float_from_bits(uint32_t bits)
{
    float x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

TROP_INLINE uint32_t trop_bits_of_float(float x)
{
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

/* 2^n e^r with |r| <= ln(2) / 2. Gives 0 below e^-87, and stops rising at e^88. */
TROP_INLINE float trop_expf(float x)
{
    const float rounder = 0x1.8p23F; /* Adding it leaves a whole number in the low bits. */
    float held = trop_clampf(x, -87, 88);
    float shifted = held * 1.44269504F + rounder;
    float n = shifted - rounder;
    float r = held - n * 0.693145752F - n * 1.42860677e-6F;
    float tail = 1 / 24.F + r * (1 / 120.F + r * (1 / 720.F + r * (1 / 5040.F)));
    float series = 1 + r * (1 + r * (0.5F + r * (1 / 6.F + r * tail)));
    float power = trop_float_from_bits((trop_bits_of_float(shifted) + 127) << 23);
    return x < -87 ? 0 : series * power;
}

/* n ln 2 + 2 atanh((m - 1) / (m + 1)), with m near 1. For positive, normal x. */
TROP_INLINE float trop_logf(float x)
{
    const uint32_t root_half = 0x3F3504F3;
    uint32_t bits = trop_bits_of_float(x) - root_half;
    float n = (float)((int32_t)bits >> 23);
    float m = trop_float_from_bits((bits & 0x007FFFFF) + root_half);
    float s = (m - 1) / (m + 1), s2 = s * s;
    float series = 2 + s2 * (2 / 3.F + s2 * (2 / 5.F + s2 * (2 / 7.F + s2 * (2 / 9.F))));
    return n * TROP_LN2 + s * series + (x - x);
}

/* tanh(x) = x ABOVE(x^2) / BELOW(x^2), fitted up to a reach beyond which tanh is 1 to a float.
 * These are macros so that vectors can use them too. */
#define TROP_TANH_REACH 9.0F
#define TROP_QUARTIC(s, a, b, c, d) (1 + (s) * ((a) + (s) * ((b) + (s) * ((c) + (s) * (d)))))
#define TROP_TANH_ABOVE(s) \
    TROP_QUARTIC(s, 1.338398599e-1F, 3.499002876e-3F, 2.066137464e-5F, 1.341997743e-8F)
#define TROP_TANH_BELOW(s) \
    TROP_QUARTIC(s, 4.671730747e-1F, 2.589023223e-2F, 3.291049501e-4F, 7.804792985e-7F)

/* May pass 1 by a rounding, which does a hidden layer no harm. */
TROP_INLINE float trop_rough_tanhf(float x)
{
    x = trop_clampf(x, -TROP_TANH_REACH, TROP_TANH_REACH);
    return x * TROP_TANH_ABOVE(x * x) / TROP_TANH_BELOW(x * x);
}

TROP_INLINE float trop_tanhf(float x)
{
    return trop_clampf(trop_rough_tanhf(x), -1, 1);
}

TROP_INLINE float trop_sigmoidf(float x)
{
    return 1 / (1 + trop_expf(-x));
}

/* log(1 + e^x), without overflow. */
TROP_INLINE float trop_softplusf(float x)
{
    float small = trop_expf(-fabsf(x)), sum = 1 + small;
    float rounded_away = small - (sum - 1); /* All of the result, far to the left. */
    return (x < 0 ? 0 : x) + (trop_logf(sum) + rounded_away);
}

/* sin(pi x) for x in [-1/2, 1/2], by its Taylor series. */
TROP_INLINE float trop_half_turn_sine(float x)
{
    float s = x * x;
    float tail = -0.599264529F + s * (8.21458866e-2F + s * -7.37043095e-3F);
    return x * (3.14159265F + s * (-5.16771278F + s * (2.55016404F + s * tail)));
}

#endif
