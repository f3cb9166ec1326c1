#include "backend/call.h"

#if __has_builtin(__builtin_clear_padding)
#define CLEAR_PADDING(pointer) __builtin_clear_padding(pointer)
#else
#define CLEAR_PADDING(pointer) /* Equal calls may then look different, which only costs time. */
#endif

#define EVERY_OP(X) TROP_ELEMENT_OPS(X) X(matmul, ) X(convolve, ) X(sum, )

void trop_call_set(trop_call *call, int op, const void *args, int rows, int cols)
{
    memset(call, 0, sizeof *call);
    call->op = op;
    call->rows = rows;
    call->cols = cols;
#define COPY(name, ...) \
    case TROP_OP_##name: \
        memcpy(&call->args.name, args, sizeof call->args.name); \
        CLEAR_PADDING(&call->args.name); \
        break;
    switch (op) {
        EVERY_OP(COPY)
    }
}

void trop_call_run(const trop_call *call, trop_device *device)
{
    if (call->op == TROP_OP_matmul)
        device->matmul(device, &call->args.matmul);
    else if (call->op == TROP_OP_convolve)
        device->convolve(device, &call->args.convolve);
    else if (call->op == TROP_OP_sum)
        device->sum(device, &call->args.sum);
    else
        device->map(device, call->op, &call->args, call->rows, call->cols);
}

const char *trop_op_name(int op)
{
#define NAME(name, ...) #name,
    static const char *const names[] = {EVERY_OP(NAME)};
    return names[op];
}

void trop_call_point(trop_call *call, const trop_operand *operand, const void *memory)
{
    memcpy((char *)call + operand->offset, &memory, sizeof memory);
}

/* Each op says how many elements lie behind each of its pointers; those to const are only read.
 * The check of a device proves these extents against the reference kernels. */
#define OPERANDS(name) \
    static inline void name##_operands( \
        const trop_call *call, const __typeof__(call->args.name) *a, trop_operand_list *list)
#define USES(field, elements) \
    (list->at[list->count++] = (trop_operand){ \
         #field, (const char *)&a->field - (const char *)call, (const char *)a->field, \
         (size_t)(elements) * sizeof *a->field, \
         !__builtin_types_compatible_p(__typeof__(a->field), const __typeof__(*a->field) *)})
#define PLACES ((size_t)call->rows * call->cols)
#define BLOCK(step, cols) (call->rows ? (size_t)(call->rows - 1) * (step) + (cols) : 0)

OPERANDS(matmul)
{
    size_t members = a->members, outputs = (a->sum_members ? 1 : members) * a->rows * a->cols;
    USES(c, outputs);
    USES(a.data, (a->a.shared ? 1 : members) * a->rows * a->depth);
    USES(b.data, (a->b.shared ? 1 : members) * a->depth * a->cols);
    if (a->bias)
        USES(bias, members * a->cols);
    if (a->slope_at)
        USES(slope_at, outputs);
}

OPERANDS(sum)
{
    size_t outputs = (size_t)a->outer * a->inner;
    USES(out, outputs);
    USES(x, outputs * a->length);
    if (a->times)
        USES(times, outputs * a->length);
}

static void formula_operands(const trop_call *call, const trop_formula_args *a,
                             trop_operand_list *list, int inputs, int derivatives)
{
    USES(value, PLACES), USES(x, PLACES), USES(s, 1);
    if (inputs > 1)
        USES(y, PLACES);
    if (inputs > 2)
        USES(z, PLACES);
    if (derivatives > 0)
        USES(dx, PLACES);
    if (derivatives > 1)
        USES(dy, PLACES);
    if (derivatives > 2)
        USES(dz, PLACES);
}

#define FORMULA_OPERANDS(name, inputs, derivatives) \
    OPERANDS(name) \
    { \
        formula_operands(call, a, list, inputs, derivatives); \
    }
TROP_FORMULAS(FORMULA_OPERANDS)

OPERANDS(chain)
{
    USES(to, PLACES), USES(gradient, PLACES), USES(derivative, PLACES);
}

OPERANDS(activation)
{
    USES(x, PLACES);
}

OPERANDS(slope)
{
    USES(gradient, PLACES), USES(y, PLACES);
}

OPERANDS(fill)
{
    USES(to, PLACES);
}

OPERANDS(copy)
{
    USES(to, BLOCK(a->to_step, call->cols)), USES(from, BLOCK(a->from_step, call->cols));
}

OPERANDS(spread)
{
    USES(to, PLACES), USES(from, call->rows);
}

OPERANDS(one_hot)
{
    USES(to, BLOCK(a->to_step, call->cols)), USES(from, BLOCK(a->from_step, 1));
}

OPERANDS(argmax)
{
    USES(index, PLACES), USES(from, PLACES * a->choices);
}

OPERANDS(pick)
{
    USES(to, PLACES), USES(from, PLACES * a->choices), USES(index, PLACES);
}

OPERANDS(unpick)
{
    USES(to, PLACES), USES(from, call->rows), USES(index, call->rows);
}

OPERANDS(take)
{
    USES(to, PLACES), USES(from, (size_t)a->choices * a->cols), USES(index, call->rows);
}

OPERANDS(untake)
{
    USES(to, (size_t)a->choices * a->cols), USES(from, (size_t)a->count * a->cols);
    USES(index, a->count);
}

OPERANDS(transpose)
{
    USES(to, PLACES), USES(from, (size_t)call->cols * a->from_step);
}

OPERANDS(unpack_image)
{
    USES(to, PLACES * a->image.frames * a->image.channels);
    USES(packed, (size_t)call->rows * a->packed_step);
}

#define unpack_1_operands unpack_image_operands
#define unpack_2_operands unpack_image_operands
#define unpack_4_operands unpack_image_operands

OPERANDS(standardise)
{
    USES(to, PLACES), USES(from, PLACES), USES(mean, call->cols), USES(scale, call->cols);
}

OPERANDS(normal)
{
    USES(to, PLACES), USES(stream, 1);
}

OPERANDS(gumbel)
{
    normal_operands(call, a, list);
}

OPERANDS(advance)
{
    USES(stream, PLACES);
}

OPERANDS(log_softmax)
{
    size_t scores = PLACES * a->choices;
    USES(to, scores), USES(probabilities, scores), USES(from, scores);
}

OPERANDS(unsoftmax)
{
    size_t scores = PLACES * a->choices;
    USES(to, scores), USES(gradient, scores), USES(probabilities, scores);
}

#define COLUMNS ((size_t)((call->rows + a->grid.rows - 1) / a->grid.rows) * call->cols)
#define STATISTICS (a->grid.by_row ? (size_t)call->rows : COLUMNS)

OPERANDS(centre)
{
    USES(to, PLACES), USES(from, PLACES), USES(mean, STATISTICS);
}

OPERANDS(rescale)
{
    USES(to, PLACES), USES(standard, PLACES), USES(precision, STATISTICS);
    USES(gain, COLUMNS), USES(shift, COLUMNS);
}

OPERANDS(ungain)
{
    USES(gradient, PLACES), USES(gain, COLUMNS);
}

OPERANDS(unstandardise)
{
    USES(to, PLACES), USES(gradient, PLACES), USES(standard, PLACES);
    USES(precision, STATISTICS), USES(mean, STATISTICS), USES(along, STATISTICS);
}

#define STOPS(w) ((size_t)trop_patch_count(w))
#define PIXELS(w) ((size_t)(w).height * (w).width)

OPERANDS(patches)
{
    size_t images = call->rows / a->window.size / STOPS(a->window);
    USES(to, PLACES), USES(images, images * PIXELS(a->window) * a->window.channels);
}

OPERANDS(unpatch)
{
    size_t patches = call->rows / PIXELS(a->window) * STOPS(a->window);
    USES(to, PLACES), USES(patches, patches * a->window.size * a->window.size * call->cols);
}

OPERANDS(convolve)
{
    size_t images = a->count * PIXELS(a->window) * a->window.channels;
    size_t weight = (size_t)trop_patch_size(a->window) * a->filters;
    size_t outputs = a->count * STOPS(a->window) * a->filters;
    if (a->goal == TROP_MAKE_OUTPUTS)
        USES(result, outputs), USES(images, images), USES(weight, weight), USES(bias, a->filters);
    else if (a->goal == TROP_MAKE_WEIGHT)
        USES(result, weight), USES(images, images), USES(outputs, outputs),
            USES(bias_gradient, a->filters);
    else
        USES(result, images), USES(weight, weight), USES(outputs, outputs);
    if (a->rectified)
        USES(rectified, images);
}

OPERANDS(recall)
{
    USES(to, PLACES), USES(from, BLOCK(a->from_step, call->cols)), USES(episode_start, call->rows);
}

static void cell_operands(const trop_call *call, const trop_gru_args *a, trop_operand_list *list,
                          int gates)
{
    USES(gates, gates * PLACES), USES(inputs, gates * PLACES), USES(before, PLACES);
    USES(output, PLACES), USES(squashed, PLACES);
    USES(next_h, BLOCK(a->next_step, call->cols)), USES(next_start, call->rows);
}

OPERANDS(gru)
{
    cell_operands(call, a, list, 3);
}

OPERANDS(lstm)
{
    cell_operands(call, a, list, 4);
    USES(next_c, BLOCK(a->next_step, call->cols));
}

static void uncell_operands(const trop_call *call, const trop_ungru_args *a,
                            trop_operand_list *list, int gates)
{
    USES(d_inputs, gates * PLACES), USES(d_h, PLACES), USES(d_output, PLACES);
    USES(gates, gates * PLACES), USES(before, PLACES), USES(squashed, PLACES);
    USES(next_start, call->rows);
}

OPERANDS(ungru)
{
    uncell_operands(call, a, list, 3);
    USES(d_gates, 3 * PLACES);
}

OPERANDS(unlstm)
{
    uncell_operands(call, a, list, 4);
    USES(d_c, PLACES);
}

OPERANDS(vtrace)
{
    size_t rows = (size_t)a->rows * a->unrolls;
    USES(target, rows), USES(advantage, rows), USES(value, rows);
    USES(ratio, rows), USES(reward, rows), USES(discount, rows);
}

OPERANDS(adam_prepare)
{
    USES(plan, PLACES), USES(loss, 1), USES(fault, 1);
}

OPERANDS(adam)
{
    USES(weight, PLACES), USES(mean, PLACES), USES(square, PLACES), USES(gradient, PLACES);
    USES(plan, 1), USES(fault, 1);
}

OPERANDS(adam_track)
{
    adam_operands(call, a, list);
    USES(target, PLACES);
}

OPERANDS(polyak)
{
    USES(target, PLACES), USES(weight, PLACES);
}

trop_operand_list trop_call_operands(const trop_call *call)
{
    trop_operand_list list = {.count = 0};
#define LIST(name, ...) \
    case TROP_OP_##name: \
        (name##_operands)(call, &call->args.name, &list); \
        break;
    switch (call->op) {
        EVERY_OP(LIST)
    }
    return list;
}
