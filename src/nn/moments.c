#include "nn/moments.h"

trop_moments *trop_moments_create(trop_store *store, const char *name, int size)
{
    trop_arena *arena = &store->arena;
    trop_moments *moments = TROP_NEW(arena, trop_moments, 1);
    if (!moments)
        return NULL;
    *moments =
        (trop_moments){size, 0, TROP_NEW(arena, double, size), TROP_NEW(arena, double, size)};
    TROP_KEEP(store, trop_arena_print(arena, "%s.count", name), &moments->count, 1);
    TROP_KEEP(store, trop_arena_print(arena, "%s.mean", name), moments->mean, size);
    TROP_KEEP(store, trop_arena_print(arena, "%s.spread", name), moments->spread, size);
    return arena->status == TROP_OK ? moments : NULL;
}

void trop_moments_add(trop_moments *moments, const float *x)
{
    double share = 1 / ++moments->count;
    for (int i = 0; i < moments->size; i++) {
        double before = x[i] - moments->mean[i];
        moments->mean[i] += share * before;
        moments->spread[i] += before * (x[i] - moments->mean[i]);
    }
}

double trop_moments_scale(const trop_moments *moments, int i)
{
    return moments->count < 2 ? 1 : 1 / sqrt(moments->spread[i] / moments->count + 1e-8);
}
