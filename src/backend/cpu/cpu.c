#include "backend/cpu/cpu.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "backend/cpu/float_mode.h"

enum { CACHE_LINE = 64 };

typedef struct {
    trop_device device;
    const trop_kernels *kernels;
    trop_float_mode callers_mode;
} cpu;

const trop_kernels *trop_cpu_kernels(size_t i)
{
    const trop_kernels *sets[4];
    size_t count = 0;
#ifdef __x86_64__
    bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi2");
    if (has_avx2 && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        sets[count++] = &trop_avx512_kernels;
    if (has_avx2)
        sets[count++] = &trop_avx2_kernels;
#endif
    sets[count++] = &trop_baseline_kernels;
    sets[count++] = &trop_scalar_kernels;
    return i < count ? sets[i] : NULL;
}

static void *allocate(trop_device *device, size_t bytes)
{
    void *memory;
    if (posix_memalign(&memory, CACHE_LINE, bytes ? bytes : 1) == 0)
        return memset(memory, 0, bytes);
    snprintf(device->failure, sizeof device->failure, "out of memory: could not get %zu MiB more",
             bytes >> 20);
    return NULL;
}

static void release(trop_device *device, void *memory)
{
    (void)device;
    free(memory);
}

static void upload(trop_device *device, void *to, const void *from, size_t bytes)
{
    (void)device;
    memcpy(to, from, bytes);
}

static trop_status download(trop_device *device, void *to, const void *from, size_t bytes)
{
    upload(device, to, from, bytes);
    return TROP_OK;
}

static void matmul(trop_device *device, const trop_matmul *product)
{
    ((cpu *)device)->kernels->matmul(product);
}

static void sum(trop_device *device, const trop_sum *terms)
{
    ((cpu *)device)->kernels->sum(terms);
}

static void map(trop_device *device, trop_element_op op, const void *args, int rows, int cols)
{
    ((cpu *)device)->kernels->map[op](args, rows, cols);
}

static void begin(trop_device *device)
{
    ((cpu *)device)->callers_mode = trop_flush_denormals();
}

static void end(trop_device *device)
{
    trop_set_float_mode(((cpu *)device)->callers_mode);
}

static void close_cpu(trop_device *device)
{
    free(device);
}

trop_status trop_cpu_open(const trop_kernels *kernels, trop_device **out)
{
    cpu *self = malloc(sizeof *self);
    *out = (trop_device *)self;
    if (!self)
        return trop_fail(TROP_FAILED, "out of memory");
    *self = (cpu){.kernels = kernels};
    self->device = (trop_device){.name = kernels->name,
                                 .description = kernels->description,
                                 .is_host = true,
                                 .allocate = allocate,
                                 .release = release,
                                 .upload = upload,
                                 .download = download,
                                 .matmul = matmul,
                                 .sum = sum,
                                 .map = map,
                                 .begin = begin,
                                 .end = end,
                                 .close = close_cpu};
    return TROP_OK;
}
