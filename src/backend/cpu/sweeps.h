/* The loops of the element ops. Most are the compiler's own; the few that take much of an update's
 * time are helped. */
#ifndef TROP_BACKEND_CPU_SWEEPS_H
#define TROP_BACKEND_CPU_SWEEPS_H

#include <float.h>

#include "backend/cpu/cpu.h"
#include "backend/cpu/vector.h"

enum {
    SWEEP_GRAIN = 64, /* Threads cut a row here, so no place changes between vector and scalar. */
    ABREAST = 4,
};

/* A core looks only so far ahead, and one long formula fills that with steps that wait for each
 * other. So each step is taken for several vectors, v, before the next. */
#define FOR_ABREAST UNROLLED for (ptrdiff_t v = 0; v < ABREAST; v++)

/* Rows shorter than a vector are walked down their columns instead. */
#define PLAIN_SWEEP(name, ...) \
    static void sweep_##name(const void *given, int rows, int cols, trop_share share) \
    { \
        const trop_##name##_args args = *(const trop_##name##_args *)given; \
        const trop_range down = rows > 1 ? trop_range_of(share, rows, 1) : (trop_range){0, rows}; \
        const trop_range across = \
            rows > 1 ? (trop_range){0, cols} : trop_range_of(share, cols, SWEEP_GRAIN); \
        if (cols < LANES && rows > cols) { \
            for (int col = 0; col < cols; col++) \
                for (int row = down.first; row < down.end; row++) \
                    trop_##name##_at(&args, (trop_place){row, col, row * cols + col}); \
            return; \
        } \
        for (int row = down.first; row < down.end; row++) { \
            VECTORISED \
            for (int col = across.first; col < across.end; col++) \
                trop_##name##_at(&args, (trop_place){row, col, row * cols + col}); \
        } \
    }
TROP_ELEMENT_OPS(PLAIN_SWEEP)

/* An op that loops over a row's choices vectorises over the rows only if their number is known. */
#define SWEEP_OF_CHOICES(name) \
    TROP_INLINE void name##_among(trop_##name##_args args, const int choices, trop_range range) \
    { \
        args.choices = choices; \
        VECTORISED \
        for (int i = range.first; i < range.end; i++) \
            trop_##name##_at(&args, (trop_place){0, i, i}); \
    } \
    static void tuned_##name(const void *given, int rows, int cols, trop_share share) \
    { \
        const trop_##name##_args *args = given; \
        if (rows == 1 && args->choices == 2) \
            name##_among(*args, 2, trop_range_of(share, cols, SWEEP_GRAIN)); \
        else if (rows == 1 && args->choices == 3) \
            name##_among(*args, 3, trop_range_of(share, cols, SWEEP_GRAIN)); \
        else if (rows == 1 && args->choices == 4) \
            name##_among(*args, 4, trop_range_of(share, cols, SWEEP_GRAIN)); \
        else \
            sweep_##name(given, rows, cols, share); \
    }
SWEEP_OF_CHOICES(log_softmax)
SWEEP_OF_CHOICES(unsoftmax)

#ifdef ROUGH_RECIPROCAL_ROOT
/* As trop_adam_at, where a root is slow: one Newton step makes a rough one good to a float. */
TROP_INLINE void adam_abreast(const trop_adam_args *a, const trop_adam_plan *plan, ptrdiff_t first,
                              const bool tracks)
{
    vec gradient[ABREAST], mean[ABREAST], square[ABREAST], rough[ABREAST], root[ABREAST];
#define AT(array) VEC_AT(a->array + first + v * LANES)
    FOR_ABREAST gradient[v] = AT(gradient) * plan->gradient_scale + a->weight_decay * AT(weight);
    FOR_ABREAST square[v] = AT(square) + a->square_rate * (gradient[v] * gradient[v] - AT(square));
    FOR_ABREAST rough[v] = ROUGH_RECIPROCAL_ROOT(square[v] + FLT_MIN);
    FOR_ABREAST mean[v] = AT(mean) + a->mean_rate * (gradient[v] - AT(mean));
    FOR_ABREAST root[v] = square[v] * rough[v];
    FOR_ABREAST root[v] *= 3 - root[v] * rough[v];
    FOR_ABREAST AT(mean) = mean[v];
    FOR_ABREAST AT(square) = square[v];
    FOR_ABREAST AT(weight) -=
        plan->step_size * mean[v] / (root[v] * (plan->root_correction / 2) + a->epsilon);
    if (tracks)
        FOR_ABREAST AT(target) += a->tau * (AT(weight) - AT(target));
#undef AT
}

#define SWEEP_OF_ADAM(name, tracks) \
    static void tuned_##name(const void *given, int rows, int cols, trop_share share) \
    { \
        const trop_adam_args args = *(const trop_adam_args *)given; \
        const trop_adam_plan plan = *args.plan; \
        if (rows > 1 || *args.fault != 0) { \
            sweep_##name(given, rows, cols, share); \
            return; \
        } \
        trop_range range = trop_range_of(share, cols, SWEEP_GRAIN); \
        for (; range.first + ABREAST * LANES <= range.end; range.first += ABREAST * LANES) \
            adam_abreast(&args, &plan, range.first, tracks); \
        VECTORISED \
        for (int i = range.first; i < range.end; i++) \
            trop_##name##_at(&args, (trop_place){0, i, i}); \
    }
SWEEP_OF_ADAM(adam, false)
SWEEP_OF_ADAM(adam_track, true)
#else
#define tuned_adam sweep_adam
#define tuned_adam_track sweep_adam_track
#endif

#define BEST_SWEEP(name) \
    (TROP_OP_##name == TROP_OP_log_softmax  ? tuned_log_softmax \
     : TROP_OP_##name == TROP_OP_unsoftmax  ? tuned_unsoftmax \
     : TROP_OP_##name == TROP_OP_adam       ? tuned_adam \
     : TROP_OP_##name == TROP_OP_adam_track ? tuned_adam_track \
                                            : sweep_##name)

/* The usual activation of on-policy networks, and a tenth of their time even so. */
static void apply_tanh(float *c, size_t size)
{
    const vec reach = (vec){0} + TROP_TANH_REACH;
    const float *end = c + size;
    for (; end - c >= ABREAST * LANES; c += ABREAST * LANES) {
        vec x[ABREAST], s[ABREAST], above[ABREAST], below[ABREAST];
        FOR_ABREAST x[v] = AT_LEAST(-reach, VEC_AT(c + v * LANES));
        FOR_ABREAST x[v] = AT_MOST(reach, x[v]);
        FOR_ABREAST s[v] = x[v] * x[v];
        FOR_ABREAST below[v] = TROP_TANH_BELOW(s[v]);
        FOR_ABREAST above[v] = x[v] * TROP_TANH_ABOVE(s[v]);
        FOR_ABREAST VEC_AT(c + v * LANES) = above[v] / below[v];
    }
    VECTORISED
    for (ptrdiff_t i = 0; i < end - c; i++)
        c[i] = trop_rough_tanhf(c[i]);
}

#endif
