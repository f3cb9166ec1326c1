/* Counter-based random numbers: draw n of a stream is a pure function of its key and n. So a
 * stream is saved as two words, and a GPU's threads make the very draws that a CPU's loop does. */
#ifndef TROP_BASE_RANDOM_H
#define TROP_BASE_RANDOM_H

#include <stdint.h>

#include "base/maths.h"

typedef struct {
    uint64_t key;
    uint64_t counter;
} trop_random;

/* Draw n of SplitMix64 (Steele, Lea and Flood, 2014) seeded with key. */
TROP_INLINE uint64_t trop_random_bits_at(uint64_t key, uint64_t n)
{
    uint64_t bits = key + (n + 1) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31);
}

/* In [0, 1), from the top 24 bits. */
TROP_INLINE float trop_bits_to_uniform(uint64_t bits)
{
    return (float)(int32_t)(bits >> 40) * 0x1p-24F;
}

/* Box and Muller's transform of the top 24 bits and the next 24. */
TROP_INLINE float trop_bits_to_normal(uint64_t bits)
{
    float radius = sqrtf(-2 * trop_logf(1 - trop_bits_to_uniform(bits)));
    return radius * trop_half_turn_sine(trop_bits_to_uniform(bits << 24) - 0.5F);
}

/* The stream that serves one purpose, such as "replay", in the run that has this seed. */
static inline trop_random trop_random_stream(uint64_t seed, const char *purpose)
{
    trop_random stream = {trop_random_bits_at(seed, 0), 0};
    for (const char *c = purpose; *c; c++)
        stream.key = trop_random_bits_at(stream.key, (unsigned char)*c);
    return stream;
}

static inline uint64_t trop_random_bits(trop_random *stream)
{
    return trop_random_bits_at(stream->key, stream->counter++);
}

/* A whole number in [0, limit). */
static inline uint64_t trop_random_below(trop_random *stream, uint64_t limit)
{
    return (uint64_t)(((__uint128_t)trop_random_bits(stream) * limit) >> 64);
}

/* In [low, high). */
static inline double trop_random_uniform(trop_random *stream, double low, double high)
{
    return low + (high - low) * (double)(trop_random_bits(stream) >> 11) * 0x1p-53;
}

static inline float trop_random_normal(trop_random *stream)
{
    return trop_bits_to_normal(trop_random_bits(stream));
}

#endif
