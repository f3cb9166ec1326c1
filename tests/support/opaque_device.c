#include "support/opaque_device.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "backend/call.h"
#include "support/check.h"

/* The caller gets addresses that are mapped without access; the bytes are kept elsewhere. */
typedef struct allocation {
    struct allocation *next;
    char *addresses, *contents;
    size_t bytes;
} allocation;

typedef struct {
    trop_device device;
    trop_device *cpu;
    allocation *allocations;
    trop_call *calls; /* Those of this pass, of which the first `done` have run. */
    size_t count, done, capacity;
    bool in_pass, breach_is_reported;
    opaque_counts counts;
} opaque;

#define BREACH(self, ...) \
    ((self)->device.failure[0] \
         ? 0 \
         : snprintf((self)->device.failure, sizeof(self)->device.failure, __VA_ARGS__))

static char *contents_at(opaque *self, const void *start, size_t bytes, const char *op,
                         const char *operand)
{
    for (const allocation *a = self->allocations; a; a = a->next) {
        uintptr_t offset = (uintptr_t)start - (uintptr_t)a->addresses;
        if (offset <= a->bytes && bytes <= a->bytes - offset)
            return a->contents + offset;
    }
    BREACH(self, "%s: %s is not within memory of the device", op, operand);
    return NULL;
}

static void run(opaque *self, trop_call call)
{
    trop_operand_list operands = trop_call_operands(&call);
    for (const trop_operand *o = operands.at; o < operands.at + operands.count; o++)
        trop_call_point(&call, o,
                        contents_at(self, o->start, o->bytes, trop_op_name(call.op), o->name));
    if (!self->device.failure[0])
        trop_call_run(&call, self->cpu);
}

static void catch_up(opaque *self)
{
    if (self->in_pass)
        self->cpu->begin(self->cpu);
    while (self->done < self->count)
        run(self, self->calls[self->done++]);
    if (self->in_pass)
        self->cpu->end(self->cpu);
    else
        self->done = self->count = 0;
}

static void *allocate(trop_device *device, size_t bytes)
{
    opaque *self = (opaque *)device;
    allocation *a = malloc(sizeof *a);
    assert_non_null(a);
    *a = (allocation){self->allocations,
                      mmap(NULL, bytes + 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
                      self->cpu->allocate(self->cpu, bytes), bytes};
    assert_true(a->addresses != MAP_FAILED && a->contents);
    self->allocations = a;
    self->counts.allocations++;
    return a->addresses;
}

static void release(trop_device *device, void *memory)
{
    opaque *self = (opaque *)device;
    catch_up(self);
    allocation **link = &self->allocations;
    while (*link && (*link)->addresses != memory)
        link = &(*link)->next;
    allocation *a = *link;
    if (!a) {
        if (memory)
            BREACH(self, "release: the device did not allocate this");
        return;
    }
    *link = a->next;
    munmap(a->addresses, a->bytes + 1);
    self->cpu->release(self->cpu, a->contents);
    free(a);
}

static void upload(trop_device *device, void *to, const void *from, size_t bytes)
{
    opaque *self = (opaque *)device;
    self->counts.uploads++;
    if (!self->in_pass)
        catch_up(self);
    for (size_t i = 0; i < self->count; i++) {
        trop_operand_list operands = trop_call_operands(&self->calls[i]);
        for (const trop_operand *o = operands.at; o < operands.at + operands.count; o++)
            if (trop_operand_overlaps(o, to, bytes))
                BREACH(self, "upload: this pass has used the memory, as %s of %s", o->name,
                       trop_op_name(self->calls[i].op));
    }
    char *contents = contents_at(self, to, bytes, "upload", "to");
    if (contents)
        memcpy(contents, from, bytes);
}

static trop_status download(trop_device *device, void *to, const void *from, size_t bytes)
{
    opaque *self = (opaque *)device;
    self->counts.downloads++;
    catch_up(self);
    const char *contents = contents_at(self, from, bytes, "download", "from");
    self->breach_is_reported = device->failure[0];
    if (self->breach_is_reported)
        return TROP_FAILED;
    memcpy(to, contents, bytes);
    return TROP_OK;
}

static const trop_call *defer(opaque *self, int op, const void *args, int rows, int cols)
{
    if (self->count == self->capacity) {
        self->capacity = 2 * self->capacity + 64;
        trop_call *grown = realloc(self->calls, self->capacity * sizeof *grown);
        assert_non_null(grown);
        self->calls = grown;
    }
    self->counts.ops++;
    trop_call_set(&self->calls[self->count], op, args, rows, cols);
    return &self->calls[self->count++];
}

/* The first operand of a product, a convolution or a sum is its result. */
static void forbid_overwriting(opaque *self, const trop_call *call)
{
    trop_operand_list operands = trop_call_operands(call);
    for (const trop_operand *o = operands.at + 1; o < operands.at + operands.count; o++)
        if (trop_operand_overlaps(o, operands.at[0].start, operands.at[0].bytes))
            BREACH(self, "%s: the result overwrites %s", trop_op_name(call->op), o->name);
}

static void matmul(trop_device *device, const trop_matmul *product)
{
    opaque *self = (opaque *)device;
    if (product->bias && (product->add || product->sum_members))
        BREACH(self, "matmul: bias excludes add and sum_members");
    forbid_overwriting(self, defer(self, TROP_OP_matmul, product, 0, 0));
}

static void convolve(trop_device *device, const trop_convolution *convolution)
{
    opaque *self = (opaque *)device;
    forbid_overwriting(self, defer(self, TROP_OP_convolve, convolution, 0, 0));
}

static void sum(trop_device *device, const trop_sum *terms)
{
    opaque *self = (opaque *)device;
    forbid_overwriting(self, defer(self, TROP_OP_sum, terms, 0, 0));
}

static void map(trop_device *device, trop_element_op op, const void *args, int rows, int cols)
{
    defer((opaque *)device, op, args, rows, cols);
}

static void begin(trop_device *device)
{
    opaque *self = (opaque *)device;
    if (self->in_pass)
        BREACH(self, "begin: the last pass has not ended");
    catch_up(self);
    self->in_pass = true;
}

static void end(trop_device *device)
{
    opaque *self = (opaque *)device;
    if (!self->in_pass)
        BREACH(self, "end: no pass has begun");
    catch_up(self);
    self->in_pass = false;
    self->done = self->count = 0;
    self->counts.passes++;
}

static void close_opaque(trop_device *device)
{
    opaque *self = (opaque *)device;
    catch_up(self);
    while (self->allocations) {
        BREACH(self, "close: %zu bytes were never released", self->allocations->bytes);
        release(device, self->allocations->addresses);
    }
    opaque last = *self;
    trop_device_close(self->cpu);
    free(self->calls);
    free(self);
    if (last.device.failure[0] && !last.breach_is_reported)
        fail_msg("%s", last.device.failure);
}

trop_device *opaque_device_open(void)
{
    opaque *self = calloc(1, sizeof *self);
    assert_non_null(self);
    assert_ok(trop_device_open("cpu", &self->cpu));
    self->device = (trop_device){.name = "opaque",
                                 .description = "memory that the host cannot touch",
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
                                 .close = close_opaque};
    return &self->device;
}

opaque_counts opaque_device_counts(const trop_device *device)
{
    return ((const opaque *)device)->counts;
}
