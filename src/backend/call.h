/* One op with its arguments, kept as a value so that it can be run later, and the memory that it
 * uses. A device that defers work needs both, and so does the check of a device. */
#ifndef TROP_BACKEND_CALL_H
#define TROP_BACKEND_CALL_H

#include <stdbool.h>

#include "backend/device.h"

/* These follow the element ops. */
enum { TROP_OP_matmul = TROP_ELEMENT_OP_COUNT, TROP_OP_convolve, TROP_OP_sum, TROP_OP_COUNT };

#define TROP_ARGS_MEMBER(name, ...) trop_##name##_args name;
typedef struct {
    int op;
    int rows, cols; /* The grid of an element op. */
    union {
        trop_matmul matmul;
        trop_convolution convolve;
        trop_sum sum;
        TROP_ELEMENT_OPS(TROP_ARGS_MEMBER)
    } args;
} trop_call;

/* Sets every byte of the call, padding too, so that calls compare as bytes. */
void trop_call_set(trop_call *call, int op, const void *args, int rows, int cols);
void trop_call_run(const trop_call *call, trop_device *device);
const char *trop_op_name(int op);

/* The stretch of memory behind one pointer of a call. */
typedef struct {
    const char *name;
    size_t offset; /* Of the pointer, within the call. */
    const char *start;
    size_t bytes;
    bool is_written;
} trop_operand;

enum { TROP_MOST_OPERANDS = 12 };
typedef struct {
    trop_operand at[TROP_MOST_OPERANDS];
    int count;
} trop_operand_list;

trop_operand_list trop_call_operands(const trop_call *call);
void trop_call_point(trop_call *call, const trop_operand *operand, const void *memory);

static inline bool trop_operand_overlaps(const trop_operand *operand, const void *start,
                                         size_t bytes)
{
    return (uintptr_t)operand->start < (uintptr_t)start + bytes &&
           (uintptr_t)start < (uintptr_t)operand->start + operand->bytes;
}

/* Whether either call writes memory that the other uses. */
static inline bool trop_operands_conflict(const trop_operand_list *ones,
                                          const trop_operand_list *others)
{
    for (const trop_operand *a = ones->at; a < ones->at + ones->count; a++)
        for (const trop_operand *b = others->at; b < others->at + others->count; b++)
            if ((a->is_written || b->is_written) && trop_operand_overlaps(a, b->start, b->bytes))
                return true;
    return false;
}

#endif
