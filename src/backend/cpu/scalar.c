/* Every op as its definition reads, with sums in double: the reference for all other kernels.
 * The first share of an op is all of it. */
#include "backend/cpu/cpu.h"

static double dot(const trop_matmul *m, int member, size_t row, size_t col)
{
    size_t rows = m->rows, cols = m->cols, depth = m->depth;
    const float *a = trop_factor_of(m->a, member, rows * depth);
    const float *b = trop_factor_of(m->b, member, depth * cols);
    double total = 0;
    for (size_t k = 0; k < depth; k++)
        total += (double)a[m->a.transposed ? k * rows + row : row * depth + k] *
                 b[m->b.transposed ? col * depth + k : k * cols + col];
    return total;
}

static void matmul(const trop_matmul *m, trop_share share)
{
    int outputs = m->sum_members ? 1 : m->members, terms = m->sum_members ? m->members : 1;
    size_t i = 0;
    for (int output = 0; output < outputs && share.part == 0; output++) {
        for (int row = 0; row < m->rows; row++) {
            for (int col = 0; col < m->cols; col++) {
                double total = 0;
                for (int term = 0; term < terms; term++)
                    total += dot(m, output + term, row, col);
                trop_matmul_finish(m, output, col, i++, (float)total);
            }
        }
    }
}

static void sum(const trop_sum *s, trop_share share)
{
    for (size_t outer = 0; outer < (size_t)s->outer && share.part == 0; outer++) {
        for (int inner = 0; inner < s->inner; inner++) {
            double total = 0;
            for (int term = 0; term < s->length; term++) {
                size_t i = (outer * s->length + term) * s->inner + inner;
                total += (double)s->x[i] * (s->times ? s->times[i] : 1);
            }
            trop_put(&s->out[outer * s->inner + inner], s->add, (float)(s->scale * total));
        }
    }
}

#define LOOP(name, ...) \
    static void map_##name(const void *args, int rows, int cols, trop_share share) \
    { \
        for (int i = 0; i < rows * cols && share.part == 0; i++) \
            trop_##name##_at(args, (trop_place){i / cols, i % cols, i}); \
    }
TROP_ELEMENT_OPS(LOOP)

#define ENTRY(name, ...) map_##name,
const trop_kernels trop_scalar_kernels = {"cpu:scalar", "the plain reference kernels", matmul,
                                          sum,          {TROP_ELEMENT_OPS(ENTRY)},     NULL};
