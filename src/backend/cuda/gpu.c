#include "backend/cuda/gpu.h"

#include <stdio.h>
#include <stdlib.h>

#include "backend/check.h"
#include "backend/cuda/schedule.h"

enum { REMEMBERED_LISTS = 64 };

/* A graph is made when a list comes a second time: making one costs as much as many launches. */
typedef struct {
    trop_call *calls;
    int count;
    trop_graph *graph;
    uint64_t last_used;
} known_list;

typedef struct {
    trop_device device;
    char name[32];
    trop_driver *driver;
    bool in_pass;
    trop_call waiting[TROP_MOST_SCHEDULED_CALLS];
    int waiting_count;
    known_list known[REMEMBERED_LISTS];
    uint64_t clock;
    trop_scheduler scheduler;
} gpu;

static known_list *recognise(gpu *self)
{
    for (known_list *list = self->known; list < self->known + REMEMBERED_LISTS; list++)
        if (list->count == self->waiting_count &&
            memcmp(list->calls, self->waiting, list->count * sizeof(trop_call)) == 0)
            return list;
    return NULL;
}

static void forget(gpu *self, known_list *list)
{
    if (list->graph)
        self->driver->forget(self->driver, list->graph);
    free(list->calls);
    *list = (known_list){0};
}

/* With no memory to remember it in, a list only runs more slowly. */
static void remember(gpu *self)
{
    known_list *oldest = self->known;
    for (known_list *list = self->known; list < self->known + REMEMBERED_LISTS; list++)
        oldest = list->last_used < oldest->last_used ? list : oldest;
    forget(self, oldest);
    size_t bytes = self->waiting_count * sizeof(trop_call);
    trop_call *calls = malloc(bytes);
    if (calls)
        *oldest = (known_list){memcpy(calls, self->waiting, bytes), self->waiting_count, NULL,
                               ++self->clock};
}

static void send_waiting(gpu *self)
{
    if (self->waiting_count == 0)
        return;
    trop_driver *driver = self->driver;
    known_list *list = recognise(self);
    if (!list) {
        remember(self);
        trop_schedule(&self->scheduler, self->waiting, self->waiting_count, driver);
    } else {
        if (!list->graph) {
            driver->start_graph(driver);
            trop_schedule(&self->scheduler, self->waiting, self->waiting_count, driver);
            list->graph = driver->finish_graph(driver);
        }
        if (list->graph)
            driver->replay(driver, list->graph);
        list->last_used = ++self->clock;
    }
    self->waiting_count = 0;
}

static void collect(trop_device *device, int op, const void *args, int rows, int cols)
{
    gpu *self = (gpu *)device;
    trop_call_set(&self->waiting[self->waiting_count++], op, args, rows, cols);
    if (self->waiting_count == TROP_MOST_SCHEDULED_CALLS)
        send_waiting(self);
}

static void matmul(trop_device *device, const trop_matmul *product)
{
    collect(device, TROP_OP_matmul, product, 0, 0);
}

static void sum(trop_device *device, const trop_sum *terms)
{
    collect(device, TROP_OP_sum, terms, 0, 0);
}

static void map(trop_device *device, trop_element_op op, const void *args, int rows, int cols)
{
    collect(device, op, args, rows, cols);
}

static void pass_on_failure(gpu *self)
{
    snprintf(self->device.failure, sizeof self->device.failure, "%s", self->driver->failure);
}

static void *allocate(trop_device *device, size_t bytes)
{
    gpu *self = (gpu *)device;
    void *memory = self->driver->allocate(self->driver, bytes ? bytes : 1);
    if (!memory)
        pass_on_failure(self);
    return memory;
}

static void release(trop_device *device, void *memory)
{
    gpu *self = (gpu *)device;
    send_waiting(self);
    self->driver->release(self->driver, memory);
}

/* Within a pass an upload overtakes the waiting calls, none of which may use its memory. */
static void upload(trop_device *device, void *to, const void *from, size_t bytes)
{
    gpu *self = (gpu *)device;
    if (!self->in_pass)
        send_waiting(self);
    self->driver->upload(self->driver, to, from, bytes);
}

static trop_status download(trop_device *device, void *to, const void *from, size_t bytes)
{
    gpu *self = (gpu *)device;
    send_waiting(self);
    trop_status status = self->driver->download(self->driver, to, from, bytes);
    if (status != TROP_OK)
        pass_on_failure(self);
    return status;
}

static void begin(trop_device *device)
{
    send_waiting((gpu *)device);
    ((gpu *)device)->in_pass = true;
}

static void end(trop_device *device)
{
    send_waiting((gpu *)device);
    ((gpu *)device)->in_pass = false;
}

static void close_gpu(trop_device *device)
{
    gpu *self = (gpu *)device;
    for (int i = 0; i < REMEMBERED_LISTS; i++)
        forget(self, &self->known[i]);
    self->driver->release(self->driver, self->scheduler.scratch);
    self->driver->close(self->driver);
    free(self);
}

trop_status trop_gpu_open(const char *name, trop_driver *driver, trop_device **out)
{
    *out = NULL;
    gpu *self = calloc(1, sizeof *self);
    if (!self) {
        driver->close(driver);
        return trop_fail(TROP_FAILED, "out of memory");
    }
    snprintf(self->name, sizeof self->name, "%s", name);
    self->driver = driver;
    self->device = (trop_device){.name = self->name,
                                 .description = driver->description,
                                 .allocate = allocate,
                                 .release = release,
                                 .upload = upload,
                                 .download = download,
                                 .matmul = matmul,
                                 .sum = sum,
                                 .map = map,
                                 .begin = begin,
                                 .end = end,
                                 .close = close_gpu};
    self->scheduler.scratch = trop_device_allocate(
        &self->device, sizeof(float) * TROP_SCRATCH_AREAS * TROP_SCRATCH_FLOATS);
    if (!self->scheduler.scratch || trop_device_check(&self->device, TROP_CHECK_QUICK) != TROP_OK) {
        close_gpu(&self->device);
        return TROP_FAILED;
    }
    *out = &self->device;
    return TROP_OK;
}
