#include "backend/check.h"

#include "backend/check_call.h"
#include "backend/check_pass.h"

typedef struct {
    trop_device *device;
    bool is_full;
    trop_random random;
} checker;

#define TRY_CALL(c, call, ...) \
    do { \
        if (trop_check_call((c)->device, call, &(c)->random) != TROP_OK) \
            return trop_fail(TROP_FAILED, __VA_ARGS__, trop_last_error()); \
    } while (0)

/* Matrix products */

typedef struct {
    int rows, cols, depth;
    bool is_sparse;
} product_shape;

enum { QUICK_PRODUCTS = 4 };
static const product_shape product_shapes[] = {
    /* Ragged, thin, sparse, and deep enough for a GPU to call its library. */
    {7, 19, 5, false},
    {37, 3, 41, false},
    {36, 64, 68, true},
    {3, 5, 4099, false},
    /* A single row, column or term. */
    {1, 1, 1, false},
    {1, 130, 17, false},
    {3, 64, 70, false},
    {67, 1, 131, false},
    {33, 65, 1, false},
    /* Thin, in several blocks. */
    {521, 8, 9, false},
    {128, 2, 37, true},
    {5, 7, 1030, false},
    /* Whole tiles, then several blocks along each axis in turn. */
    {64, 64, 64, false},
    {23, 32, 32, false},
    {271, 9, 35, false},
    {269, 50, 33, true},
    {13, 203, 21, false},
    {17, 35, 391, false},
    {15, 125, 133, true},
    {36, 40, 260, false},
};

/* Takes the next digit off a number whose digits each have their own base. */
static int take(int *number, int base)
{
    int digit = *number % base;
    *number /= base;
    return digit;
}

enum { FROM_ZERO, FROM_BIAS, FROM_C, MEMBERS_FROM_ZERO, MEMBERS_FROM_C, STARTS };
enum { ACTIVATIONS = TROP_IDENTITY + 1, PRODUCT_VARIANTS = 16 * STARTS * ACTIVATIONS * 2 * 3 };

static trop_matmul product_variant(product_shape shape, int variant)
{
    trop_matmul m = {.rows = shape.rows, .cols = shape.cols, .depth = shape.depth};
    m.a.data = shape.is_sparse ? TROP_FILLED(SPARSE) : TROP_FILLED(SIGNED);
    m.a.transposed = take(&variant, 2);
    m.b.transposed = take(&variant, 2);
    int start = take(&variant, STARTS);
    m.bias = start == FROM_BIAS ? TROP_FILLED(SIGNED) : NULL;
    m.add = start == FROM_C || start == MEMBERS_FROM_C;
    m.sum_members = start >= MEMBERS_FROM_ZERO;
    m.a.shared = take(&variant, 2);
    m.b.shared = take(&variant, 2);
    m.activation = take(&variant, ACTIVATIONS);
    m.slope_at = take(&variant, 2) ? TROP_FILLED(SIGNED) : NULL;
    m.members = 1 + take(&variant, 3);
    return m;
}

static trop_status check_product(checker *c, trop_matmul m)
{
    trop_call call;
    trop_call_set(&call, TROP_OP_matmul, &m, 0, 0);
    TRY_CALL(c, &call, "matmul of %d x [%d, %d]%s%s by [%d, %d]%s%s%s%s%s, %s %d: %s", m.members,
             m.rows, m.depth, m.a.transposed ? " transposed" : "", m.a.shared ? " shared" : "",
             m.depth, m.cols, m.b.transposed ? " transposed" : "", m.b.shared ? " shared" : "",
             m.bias ? ", bias" : "", m.add ? ", add" : "", m.sum_members ? ", members summed" : "",
             m.slope_at ? "slope of activation" : "activation", m.activation);
    return TROP_OK;
}

/* Layers too large for a CPU's caches: with a ragged depth, and with several blocks of rows. */
static const product_shape large_shapes[] = {{13, 320, 211, true}, {343, 192, 35, true}};

static trop_status check_large_products(checker *c)
{
    for (int s = 0; s < TROP_COUNT(large_shapes); s++) {
        for (int variant = 0; variant < 6; variant++) {
            trop_matmul m = product_variant(large_shapes[s], s + 2 * variant);
            m.activation = variant % 3 ? TROP_RELU : TROP_TANH;
            m.slope_at = variant % 2 ? TROP_FILLED(SIGNED) : NULL;
            TROP_TRY(check_product(c, m));
        }
    }
    return TROP_OK;
}

/* Layers over a few rows, as in acting. */
static const product_shape acting_shapes[] = {{1, 64, 64}, {7, 192, 3}, {12, 64, 17}};

static trop_status check_acting_products(checker *c)
{
    for (int s = 0; s < TROP_COUNT(acting_shapes); s++) {
        for (int activation = 0; activation < ACTIVATIONS; activation++) {
            trop_matmul m = product_variant(acting_shapes[s], 0);
            m.bias = TROP_FILLED(SIGNED);
            m.activation = activation;
            TROP_TRY(check_product(c, m));
        }
    }
    return TROP_OK;
}

/* The first shape gets every variant. The others get each layout with each start, several times
 * over in a full check, and the remaining options by chance. */
static trop_status check_products(checker *c)
{
    enum { LAYOUTS_AND_STARTS = 4 * STARTS, ROUNDS = 5 };
    for (int v = 0; c->is_full && v < PRODUCT_VARIANTS; v++)
        TROP_TRY(check_product(c, product_variant(product_shapes[0], v)));
    for (int s = 0; s < (c->is_full ? TROP_COUNT(product_shapes) : QUICK_PRODUCTS); s++) {
        for (int v = 0; v < LAYOUTS_AND_STARTS * (c->is_full ? ROUNDS : 1); v++) {
            int rest = (int)trop_random_below(&c->random, PRODUCT_VARIANTS / LAYOUTS_AND_STARTS);
            int variant = v % LAYOUTS_AND_STARTS + LAYOUTS_AND_STARTS * rest;
            TROP_TRY(check_product(c, product_variant(product_shapes[s], variant)));
        }
    }
    return c->is_full ? check_acting_products(c) : TROP_OK;
}

/* Convolutions */

enum { QUICK_CONVOLUTIONS = 1 };
static const struct {
    trop_window window;
    int count, filters;
} convolution_shapes[] = {
    /* Ragged, with an edge that no patch covers; gaps between patches; a single patch. */
    {{8, 6, 3, 3, 2}, 3, 16},
    {{7, 9, 1, 2, 3}, 2, 48},
    {{3, 3, 5, 3, 1}, 1, 32},
    /* Deep, and wide enough for every tile. */
    {{4, 4, 32, 3, 1}, 2, 112},
    /* Long runs, in several blocks of the weight, and for many patches. */
    {{2, 3, 176, 2, 1}, 1, 80},
    {{12, 10, 16, 4, 2}, 2, 16},
    /* Several blocks of whole images, and then several blocks in each image. */
    {{10, 10, 1, 2, 1}, 8, 32},
    {{25, 24, 1, 2, 1}, 2, 16},
};

static trop_status check_convolutions(checker *c)
{
    enum { GOALS = TROP_MAKE_IMAGES + 1 };
    for (int s = 0; s < (c->is_full ? TROP_COUNT(convolution_shapes) : QUICK_CONVOLUTIONS); s++) {
        for (int variant = 0; variant < 2 * GOALS; variant++) {
            trop_window w = convolution_shapes[s].window;
            trop_convolution v = {.outputs = s % 2 ? TROP_FILLED(SPARSE) : NULL,
                                  .goal = variant / 2,
                                  .window = w,
                                  .count = convolution_shapes[s].count,
                                  .filters = convolution_shapes[s].filters,
                                  .rectifies = variant % 2,
                                  .add = variant % 2,
                                  .adds_to_bias = (variant + s) % 2};
            if (v.goal == TROP_MAKE_IMAGES && (variant + s / 2) % 2)
                v.rectified = TROP_FILLED(SIGNED);
            trop_call call;
            trop_call_set(&call, TROP_OP_convolve, &v, 0, 0);
            TRY_CALL(c, &call, "convolution of %d x [%d, %d, %d] by %d filters, variant %d: %s",
                     v.count, w.height, w.width, w.channels, v.filters, variant);
        }
    }
    return TROP_OK;
}

/* Sums */

enum { QUICK_SUMS = 4 };
static const struct {
    int outer, length, inner;
} sum_shapes[] = {{1, 259, 1},  {2, 37, 83},   {301, 3, 1},    {1, 20011, 1}, {1, 1, 1},
                  {5, 67, 1},   {3, 1, 17},    {7, 130, 3},    {1, 2, 1031},  {2, 256, 256},
                  {3, 9001, 1}, {2, 2053, 35}, {1, 300007, 1}, {2, 4400, 3},  {1, 4507, 5}};

static trop_status check_sums(checker *c)
{
    for (int s = 0; s < (c->is_full ? TROP_COUNT(sum_shapes) : QUICK_SUMS); s++) {
        for (int variant = 0; variant < 4; variant++) {
            trop_sum sum = {.times = variant & 1 ? TROP_FILLED(SIGNED) : NULL,
                            .outer = sum_shapes[s].outer,
                            .length = sum_shapes[s].length,
                            .inner = sum_shapes[s].inner,
                            .add = variant >> 1,
                            .scale = -0.75F};
            trop_call call;
            trop_call_set(&call, TROP_OP_sum, &sum, 0, 0);
            TRY_CALL(c, &call, "sum of [%d, %d, %d]%s%s: %s", sum.outer, sum.length, sum.inner,
                     sum.times ? ", of products" : "", sum.add ? ", add" : "");
        }
    }
    return TROP_OK;
}

/* Element ops. Each needs a line here, or this file does not compile. A line gives the arguments
 * for `variant`, from 0 to 4, on a grid of `cols` columns. Pointers left out get signed numbers. */

enum { ELEMENT_VARIANTS = ACTIVATIONS };

#define CASE(name, ...) \
    static void name##_case(trop_call *call, int variant, int rows, int cols) \
    { \
        (void)variant; \
        trop_call_set(call, TROP_OP_##name, &(trop_##name##_args){__VA_ARGS__}, rows, cols); \
    }
#define ODD (variant % 2)

#define NEEDS_POSITIVE(name) (TROP_OP_##name == TROP_OP_log || TROP_OP_##name == TROP_OP_precision)
#define FORMULA_CASE(name, ...) \
    CASE(name, .x = NEEDS_POSITIVE(name) ? TROP_FILLED(POSITIVE) : NULL, \
         .s = TROP_FILLED(POSITIVE), .a = NEEDS_POSITIVE(name) ? 0.4F : -0.4F, .b = 0.7F)
#define ADAM_CASE(name) \
    CASE(name, .square = TROP_FILLED(POSITIVE), .plan = TROP_FILLED(POSITIVE), \
         .fault = ODD ? TROP_FILLED(POSITIVE) : TROP_FILLED(ZEROS), .mean_rate = 0.1F, \
         .square_rate = 0.01F, .epsilon = 1e-3F, .weight_decay = 0.02F, .tau = 0.3F)

TROP_FORMULAS(FORMULA_CASE)
CASE(chain, .add = ODD)
CASE(slope, .activation = variant)
CASE(fill, .value = 1.5F)
CASE(copy, .to_step = cols + variant, .from_step = variant < 2 ? 0 : cols + 3, .add = ODD)
CASE(spread, .scale = -0.5F, .add = ODD)
CASE(one_hot, .from = TROP_FILLED(CHOICES), .to_step = cols + variant, .from_step = 1 + ODD,
     .first = 1)
CASE(argmax, .from = ODD ? TROP_FILLED(CHOICES) : NULL, .choices = 1 + variant)
CASE(pick, .index = TROP_FILLED(CHOICES), .choices = TROP_CHECKED_CHOICES)
CASE(unpick, .index = TROP_FILLED(CHOICES), .add = ODD)
#define TAKEN .index = TROP_FILLED(CHOICES), .choices = TROP_CHECKED_CHOICES, .cols = cols
CASE(take, TAKEN)
CASE(transpose, .from_step = rows)
#define UNPACK_CASE(name, frames, channels) \
    CASE(name, .packed_step = variant + (frames)*cols, \
         .image = {variant, cols, channels, frames, cols, 1 / 255.F})
UNPACK_CASE(unpack_image, 1 + variant, 3 - ODD)
UNPACK_CASE(unpack_1, 1, 1)
UNPACK_CASE(unpack_2, 2, 1)
UNPACK_CASE(unpack_4, 4, 1)
CASE(standardise, .limit = 0.6F)
CASE(normal, .stream = TROP_FILLED(WORDS), .skip = (uint64_t)variant << 31)
CASE(gumbel, .stream = TROP_FILLED(WORDS), .skip = (uint64_t)variant << 31)
CASE(advance, .stream = TROP_FILLED(WORDS), .draws = 0xFFFFFFFFU + (uint64_t)variant)
CASE(log_softmax, .choices = 1 + variant)
CASE(unsoftmax, .choices = 1 + variant, .add = ODD)
#define NORM_GRID .grid = {(rows + 1) / 2, cols, .by_row = ODD}
CASE(activation, .activation = (trop_activation)((variant + TROP_TANH) % TROP_IDENTITY))
CASE(centre, NORM_GRID)
CASE(rescale, NORM_GRID, .least = variant % 3 ? 0 : -INFINITY)
CASE(ungain, NORM_GRID)
CASE(unstandardise, NORM_GRID, .add = variant % 3 == 1)
CASE(recall, .episode_start = TROP_FILLED(SPARSE), .from_step = cols + variant)
#define CELL .next_start = TROP_FILLED(SPARSE), .width = cols
CASE(gru, CELL, .next_step = cols + variant)
CASE(lstm, CELL, .next_step = cols + variant)
CASE(ungru, CELL)
CASE(unlstm, CELL)
CASE(vtrace, .ratio = TROP_FILLED(POSITIVE), .rows = 1 + variant, .unrolls = rows * cols,
     .rho_cap = 0.9F, .trace_cap = 0.6F)
CASE(adam_prepare, .plan = TROP_FILLED(POSITIVE), .fault = TROP_FILLED(ZEROS), .culprit = 2,
     .mean_rate = 0.1F, .square_rate = 0.01F, .max_norm = 0.5F, .corrects_bias = ODD)
ADAM_CASE(adam)
ADAM_CASE(adam_track)
CASE(polyak, .tau = 0.3F)

static void untake_case(trop_call *call, int variant, int rows, int cols)
{
    trop_call_set(call, TROP_OP_untake, &(trop_untake_args){TAKEN, .count = rows + variant}, 1,
                  cols);
}

/* These two take their grid from a window, and from the given grid only its scale. */
static trop_window window_for(int variant, int cols)
{
    return (trop_window){7, 6 + ODD, TROP_MIN(cols, 37), 3 - variant % 3, 1 + variant / 2};
}

static void patches_case(trop_call *call, int variant, int rows, int cols)
{
    trop_window w = window_for(variant, cols);
    int patches = (1 + rows / 20) * trop_stops(w, w.height) * trop_stops(w, w.width);
    trop_call_set(call, TROP_OP_patches, &(trop_patches_args){.window = w}, patches * w.size,
                  w.size * w.channels);
}

static void unpatch_case(trop_call *call, int variant, int rows, int cols)
{
    trop_window w = window_for(variant, cols);
    trop_call_set(call, TROP_OP_unpatch, &(trop_unpatch_args){.window = w, .add = ODD},
                  (1 + rows / 20) * w.height * w.width, w.channels);
}

#define CASE_ENTRY(name, ...) name##_case,
static void (*const element_cases[])(trop_call *, int, int, int) = {TROP_ELEMENT_OPS(CASE_ENTRY)};

enum { QUICK_GRIDS = 1 };
static const struct {
    int rows, cols;
} grids[] = {{29, 37}, {1, 1}, {1, 4133}, {67, 1}, {131, 3}, {5, 64}};

static trop_status check_element_op(checker *c, trop_element_op op)
{
    for (int g = 0; g < (c->is_full ? TROP_COUNT(grids) : QUICK_GRIDS); g++) {
        for (int variant = 0; variant < (c->is_full ? ELEMENT_VARIANTS : 2); variant++) {
            trop_call call;
            element_cases[op](&call, variant, grids[g].rows, grids[g].cols);
            TRY_CALL(c, &call, "%s on [%d, %d], variant %d: %s", trop_op_name(op), call.rows,
                     call.cols, variant);
        }
    }
    return TROP_OK;
}

static trop_status check_all(checker *c)
{
    enum { FULL_PASSES = 8 };
    for (int op = 0; op < TROP_ELEMENT_OP_COUNT; op++)
        TROP_TRY(check_element_op(c, op));
    TROP_TRY(check_sums(c));
    TROP_TRY(check_products(c));
    if (c->is_full)
        TROP_TRY(check_large_products(c));
    if (c->device->convolve)
        TROP_TRY(check_convolutions(c));
    for (int pass = 0; pass < (c->is_full ? FULL_PASSES : 1); pass++)
        if (trop_check_pass(c->device, &c->random) != TROP_OK)
            return trop_fail(TROP_FAILED, "mixed pass %d: %s", pass, trop_last_error());
    return TROP_OK;
}

trop_status trop_device_check(trop_device *device, trop_check_depth depth)
{
    checker c = {device, depth == TROP_CHECK_FULL, trop_random_stream(0, "device check")};
    if (check_all(&c) != TROP_OK)
        return trop_fail(TROP_FAILED, "%s failed its check against the reference kernels, at %s",
                         device->name, trop_last_error());
    return TROP_OK;
}
