#include "backend/check_call.h"

#include <stdlib.h>

#include "backend/cpu/cpu.h"
#include "base/text.h"

/* The operands lie in one block, between guards of NaN that spoil any result which reads them.
 * Half of the calls have them off a 16-byte boundary, as slices of a tensor may be. */
enum { GUARD_FLOATS = 32, MISALIGNMENT = 2 };

uint64_t trop_filling_marks[TROP_FILLING_COUNT];

typedef struct {
    const trop_call *call;
    trop_operand_list operands;
    size_t first[TROP_MOST_OPERANDS]; /* Where each operand starts in the block. */
    size_t floats;
    float *before, *expected, *actual;
} trial;

static trop_filling filling_of(const trop_operand *operand)
{
    return operand->start ? (const uint64_t *)operand->start - trop_filling_marks : TROP_SIGNED;
}

static float draw(trop_filling filling, trop_random *random)
{
    float uniform = trop_bits_to_uniform(trop_random_bits(random));
    switch (filling) {
    case TROP_POSITIVE:
        return uniform + 0.05F;
    case TROP_SPARSE:
        return uniform < 0.7F ? 0 : (uniform - 0.85F) * 6;
    case TROP_ZEROS:
        return 0;
    case TROP_CHOICES:
        return floorf(uniform * TROP_CHECKED_CHOICES);
    default:
        return 2 * uniform - 1;
    }
}

static void lay_out(trial *t, size_t shift)
{
    t->floats = GUARD_FLOATS;
    for (int o = 0; o < t->operands.count; o++) {
        t->first[o] = t->floats + shift;
        t->floats += (t->operands.at[o].bytes / sizeof(float) / GUARD_FLOATS + 2) * GUARD_FLOATS;
    }
}

static void fill(trial *t, trop_random *random)
{
    for (size_t i = 0; i < t->floats; i++)
        t->before[i] = NAN;
    for (int o = 0; o < t->operands.count; o++)
        for (size_t i = 0; i < t->operands.at[o].bytes / sizeof(float); i++)
            t->before[t->first[o] + i] = draw(filling_of(&t->operands.at[o]), random);
}

static trop_status run(const trial *t, trop_device *device, float *after)
{
    size_t bytes = t->floats * sizeof(float);
    float *block = trop_device_allocate(device, bytes);
    if (!block)
        return TROP_FAILED;
    trop_call call = *t->call;
    for (int o = 0; o < t->operands.count; o++)
        trop_call_point(&call, &t->operands.at[o], block + t->first[o]);
    device->begin(device);
    device->upload(device, block, t->before, bytes);
    trop_call_run(&call, device);
    device->end(device);
    trop_status status = trop_download(device, after, block, bytes);
    device->release(device, block);
    return status;
}

/* Rounding grows with the number of terms that are added up. */
static float tolerance(const trop_call *call, float expected)
{
    float terms = 0;
    if (call->op == TROP_OP_matmul)
        terms = (float)call->args.matmul.depth * (float)call->args.matmul.members;
    else if (call->op == TROP_OP_convolve)
        terms = (float)(call->args.convolve.count * trop_patch_count(call->args.convolve.window) +
                        trop_patch_size(call->args.convolve.window));
    else if (call->op == TROP_OP_sum)
        terms = (float)call->args.sum.length;
    return 1e-5F * (1 + fabsf(expected)) + 2e-7F * terms;
}

static bool same_bits(float a, float b)
{
    return trop_bits_of_float(a) == trop_bits_of_float(b);
}

/* Compares the results, and then puts back what they replaced. */
static trop_status compare_operand(trial *t, int o)
{
    const trop_operand *operand = &t->operands.at[o];
    for (size_t i = 0, at = t->first[o]; i < operand->bytes / sizeof(float); i++, at++) {
        float actual = t->actual[at], expected = t->expected[at];
        bool agrees = filling_of(operand) == TROP_WORDS
                          ? same_bits(actual, expected)
                          : fabsf(actual - expected) <= tolerance(t->call, expected);
        if (!agrees)
            return trop_fail(TROP_FAILED, "%s[%zu] is %s, but should be %s", operand->name, i,
                             trop_float_text(actual).text, trop_float_text(expected).text);
        t->actual[at] = t->expected[at] = t->before[at];
    }
    return TROP_OK;
}

static trop_status compare(trial *t)
{
    for (int o = 0; o < t->operands.count; o++)
        if (t->operands.at[o].is_written)
            TROP_TRY(compare_operand(t, o));
    if (memcmp(t->expected, t->before, t->floats * sizeof(float)) != 0)
        return trop_fail(TROP_FAILED, "the op writes outside the operands that it declares");
    if (memcmp(t->actual, t->before, t->floats * sizeof(float)) != 0)
        return trop_fail(TROP_FAILED, "it wrote outside its results");
    return TROP_OK;
}

static trop_status run_both(trial *t, trop_device *device)
{
    trop_device *reference;
    TROP_TRY(trop_cpu_open(&trop_scalar_kernels, &reference));
    trop_status status = run(t, reference, t->expected);
    reference->close(reference);
    TROP_TRY(status);
    TROP_TRY(run(t, device, t->actual));
    return compare(t);
}

trop_status trop_check_call(trop_device *device, const trop_call *call, trop_random *random)
{
    trial t = {.call = call, .operands = trop_call_operands(call)};
    lay_out(&t, trop_random_below(random, 2) * MISALIGNMENT);
    t.before = malloc(3 * t.floats * sizeof(float));
    if (!t.before)
        return trop_fail(TROP_FAILED, "out of memory");
    t.expected = t.before + t.floats;
    t.actual = t.expected + t.floats;
    fill(&t, random);
    trop_status status = run_both(&t, device);
    free(t.before);
    return status;
}
