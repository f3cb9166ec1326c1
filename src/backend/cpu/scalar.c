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

/* Where number k of a patch lies. The patches of all the images are counted together. */
static size_t in_images(trop_window w, int patch, int k)
{
    int across = trop_stops(w, w.width), run = w.size * w.channels;
    size_t image = patch / trop_patch_count(w), stop = patch % trop_patch_count(w);
    size_t y = stop / across * w.stride + k / run, x = stop % across * w.stride;
    return ((image * w.height + y) * w.width + x) * w.channels + k % run;
}

static void make_outputs(const trop_convolution *v, int patches, int size)
{
    for (int patch = 0; patch < patches; patch++) {
        for (int f = 0; f < v->filters; f++) {
            double total = v->bias[f];
            for (int k = 0; k < size; k++)
                total += (double)v->images[in_images(v->window, patch, k)] *
                         v->weight[k * v->filters + f];
            v->result[patch * v->filters + f] =
                trop_activate(v->rectifies ? TROP_RELU : TROP_IDENTITY, (float)total);
        }
    }
}

/* The bias is the weight of one more number in each patch, which is 1. */
static void make_weight(const trop_convolution *v, int patches, int size)
{
    for (int k = 0; k <= size; k++) {
        for (int f = 0; f < v->filters; f++) {
            double total = 0;
            for (int patch = 0; patch < patches; patch++)
                total += (double)v->outputs[patch * v->filters + f] *
                         (k < size ? v->images[in_images(v->window, patch, k)] : 1);
            if (k < size)
                trop_put(&v->result[k * v->filters + f], v->add, (float)total);
            else
                trop_put(&v->bias_gradient[f], v->adds_to_bias, (float)total);
        }
    }
}

static void make_images(const trop_convolution *v, int patches, int size)
{
    int numbers = v->count * v->window.height * v->window.width * v->window.channels;
    for (int i = 0; i < numbers && !v->add; i++)
        v->result[i] = 0;
    for (int patch = 0; patch < patches; patch++) {
        for (int k = 0; k < size; k++) {
            double total = 0;
            for (int f = 0; f < v->filters; f++)
                total += (double)v->outputs[patch * v->filters + f] * v->weight[k * v->filters + f];
            v->result[in_images(v->window, patch, k)] += (float)total;
        }
    }
    for (int i = 0; i < numbers && v->rectified; i++)
        v->result[i] = trop_through_slope(TROP_RELU, v->result[i], v->rectified[i]);
}

static void convolve(const trop_convolution *v, trop_share share)
{
    static void (*const make[])(const trop_convolution *, int,
                                int) = {[TROP_MAKE_OUTPUTS] = make_outputs,
                                        [TROP_MAKE_WEIGHT] = make_weight,
                                        [TROP_MAKE_IMAGES] = make_images};
    if (share.part == 0)
        make[v->goal](v, v->count * trop_patch_count(v->window), trop_patch_size(v->window));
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
const trop_kernels trop_scalar_kernels = {
    "cpu:scalar", "the plain reference kernels", matmul, convolve,
    sum,          {TROP_ELEMENT_OPS(ENTRY)},     NULL};
