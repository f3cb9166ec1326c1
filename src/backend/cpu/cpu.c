#include "backend/cpu/cpu.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "backend/cpu/branches.h"
#include "backend/cpu/float_mode.h"

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

/* The least work that repays handing it to another core, whose cache must fetch the data. */
#define PRODUCTS_PER_PART ((int64_t)1500000)
#define PLACES_PER_PART ((int64_t)30000)

/* The least output of a layer that shows a pass to be more than acting. */
enum { PLACES_OF_A_BATCH = 2048 };

/* With a pool, the first layer over a batch settles whether the rest of its pass waits. */
typedef enum { AT_ONCE, UNSETTLED, WAITING } timing;

typedef struct {
    trop_device device;
    const trop_kernels *kernels;
    trop_float_mode callers_mode;
    timing timing;
    trop_branches *branches;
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

static void catch_up(cpu *self)
{
    if (self->timing != WAITING)
        return;
    trop_branches_run(self->branches, self->device.pool);
    self->timing = AT_ONCE;
}

static void *allocate(trop_device *device, size_t bytes)
{
    void *memory;
    bool is_huge = bytes >= 2 * HUGE_PAGE;
    if (posix_memalign(&memory, is_huge ? HUGE_PAGE : CACHE_LINE, bytes ? bytes : 1) == 0) {
        if (is_huge) /* Fewer pages to look up make a large network's update about 4% faster. */
            madvise(memory, bytes, MADV_HUGEPAGE);
        return memset(memory, 0, bytes);
    }
    snprintf(device->failure, sizeof device->failure, "out of memory: could not get %zu MiB more",
             bytes >> 20);
    return NULL;
}

static void release(trop_device *device, void *memory)
{
    catch_up((cpu *)device);
    free(memory);
}

/* It overtakes any waiting calls, none of which may use its memory. */
static void upload(trop_device *device, void *to, const void *from, size_t bytes)
{
    (void)device;
    memcpy(to, from, bytes);
}

static trop_status download(trop_device *device, void *to, const void *from, size_t bytes)
{
    catch_up((cpu *)device);
    memcpy(to, from, bytes);
    return TROP_OK;
}

typedef struct {
    const trop_kernels *kernels;
    int op;
    const void *args;
    int rows, cols;
    trop_float_mode mode;
} job;

static void run_share(const void *context, trop_share share)
{
    const job *j = context;
    if (share.part > 0)
        trop_set_float_mode(j->mode);
    trop_run_kernel(j->kernels, j->op, j->args, j->rows, j->cols, share);
}

/* A large op is cut into parts. A small one may wait, for its branch to get a thread. */
TROP_INLINE void run(cpu *self, int op, const void *args, int rows, int cols, int64_t parts)
{
    if (self->timing == WAITING) {
        if (parts < 2 && trop_branches_add(self->branches, op, args, rows, cols))
            return;
        catch_up(self);
    }
    if (self->device.pool && parts > 1) {
        job j = {self->kernels, op, args, rows, cols};
        trop_get_float_mode(&j.mode);
        trop_pool_run(self->device.pool, run_share, &j, parts);
    } else {
        trop_run_kernel(self->kernels, op, args, rows, cols, TROP_WHOLE);
    }
}

/* Without memory for the calls to wait in, they only run more slowly. */
static void settle(cpu *self, const trop_matmul *first, int64_t parts)
{
    if (parts < 2 && !self->branches)
        self->branches = trop_branches_create(self->kernels);
    bool waits = parts < 2 && self->branches && trop_branches_may_follow(self->branches, first);
    self->timing = waits ? WAITING : AT_ONCE;
}

static void matmul(trop_device *device, const trop_matmul *m)
{
    cpu *self = (cpu *)device;
    if (!device->pool) {
        trop_run_kernel(self->kernels, TROP_OP_matmul, m, 0, 0, TROP_WHOLE);
        return;
    }
    /* A thin layer is cut as its wide neighbours are, so that each core keeps its own rows. */
    int64_t rows = (int64_t)m->members * m->rows;
    int64_t places = rows * TROP_MAX(m->cols, m->depth);
    int64_t parts =
        TROP_MAX(rows * m->cols * m->depth / PRODUCTS_PER_PART, places / PLACES_PER_PART);
    if (self->timing == UNSETTLED && rows * m->cols >= PLACES_OF_A_BATCH)
        settle(self, m, parts);
    run(self, TROP_OP_matmul, m, 0, 0, parts);
}

static void convolve(trop_device *device, const trop_convolution *v)
{
    int64_t outputs = (int64_t)v->count * trop_patch_count(v->window) * v->filters;
    int64_t parts = outputs * trop_patch_size(v->window) / PRODUCTS_PER_PART;
    run((cpu *)device, TROP_OP_convolve, v, 0, 0, v->count > 1 ? parts : 1);
}

static void sum(trop_device *device, const trop_sum *terms)
{
    int64_t places = (int64_t)terms->outer * terms->length * terms->inner;
    run((cpu *)device, TROP_OP_sum, terms, 0, 0, terms->outer > 1 ? places / PLACES_PER_PART : 1);
}

static void map(trop_device *device, trop_element_op op, const void *args, int rows, int cols)
{
    run((cpu *)device, (int)op, args, rows, cols, rows * cols / PLACES_PER_PART);
}

static void begin(trop_device *device)
{
    cpu *self = (cpu *)device;
    catch_up(self);
    self->callers_mode = trop_flush_denormals();
    self->timing = UNSETTLED;
}

static void end(trop_device *device)
{
    cpu *self = (cpu *)device;
    catch_up(self);
    self->timing = AT_ONCE;
    trop_set_float_mode(self->callers_mode);
}

static void close_cpu(trop_device *device)
{
    free(((cpu *)device)->branches);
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
                                 .convolve = convolve,
                                 .sum = sum,
                                 .map = map,
                                 .begin = begin,
                                 .end = end,
                                 .close = close_cpu};
    return TROP_OK;
}
