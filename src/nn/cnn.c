#include "nn/cnn.h"

typedef struct {
    const char *name;
    int least_side, features;
    struct {
        int filters, size, stride;
    } layers[TROP_MOST_CONVOLUTIONS];
} design;

static design design_of(trop_cnn_kind kind, int side)
{
    enum { GRID = 10 };
    /* Mnih et al., Nature 518. */
    if (kind == TROP_NATURE_CNN)
        return (design){"nature", 36, 512, {{32, 8, 4}, {64, 4, 2}, {64, 3, 1}}};
    /* For a board or a grid: Young and Tian, arXiv:1903.03176. */
    if (side < 2 * GRID)
        return (design){"small", 3, 128, {{16, 3, 1}}};
    /* A larger picture is first cut into a grid of patches. */
    return (design){"small", 3, 128, {{16, side / GRID, side / GRID}, {32, 4, 2}}};
}

trop_cnn_kind trop_cnn_for(trop_cnn_kind kind, const trop_image *image)
{
    enum { LEAST_FOR_NATURE = 64, LEAST_FOR_SMALL = 5 };
    int side = TROP_MIN(image->height, image->width);
    if (kind != TROP_AUTO_CNN)
        return kind;
    if (side >= LEAST_FOR_NATURE)
        return TROP_NATURE_CNN;
    return side >= LEAST_FOR_SMALL ? TROP_SMALL_CNN : TROP_NO_CNN;
}

trop_status trop_cnn_lay_out(trop_cnn *cnn, trop_weights *weights, const trop_cnn_plan *plan)
{
    trop_window in = {plan->image.height, plan->image.width, plan->image.channels * plan->frames};
    int side = TROP_MIN(in.height, in.width);
    design d = design_of(trop_cnn_for(plan->kind, &plan->image), side);
    if (side < d.least_side)
        return trop_fail(TROP_BAD_INPUT,
                         "an image of %d by %d pixels is too small for the %s network, which needs "
                         "%d by %d; set cnn to auto",
                         in.height, in.width, d.name, d.least_side, d.least_side);
    *cnn = (trop_cnn){.features = plan->features ? plan->features : d.features};
    for (int i = 0; i < TROP_MOST_CONVOLUTIONS && d.layers[i].filters; i++) {
        in.size = d.layers[i].size;
        in.stride = d.layers[i].stride;
        trop_shape shape = {1, in.size * in.size * in.channels, d.layers[i].filters};
        cnn->windows[cnn->depth] = in;
        cnn->convolutions[cnn->depth++] =
            trop_layer_add(weights, shape, "cnn%d.conv%d", plan->number, i);
        in = (trop_window){trop_stops(in, in.height), trop_stops(in, in.width), shape.cols};
    }
    trop_shape shape = {1, in.height * in.width * in.channels, cnn->features};
    cnn->dense = trop_layer_add(weights, shape, "cnn%d.dense", plan->number);
    return TROP_OK;
}

trop_status trop_cnn_randomise(const trop_cnn *cnn, float gain, trop_random *random)
{
    for (int i = 0; i < cnn->depth; i++)
        TROP_TRY(trop_layer_randomise(cnn->convolutions[i], gain, random));
    return trop_layer_randomise(cnn->dense, gain, random);
}

trop_tensor trop_cnn_features(trop_tape *t, const trop_cnn *cnn, trop_tensor images)
{
    trop_tensor x = images;
    for (int i = 0; i < cnn->depth; i++) {
        const trop_layer *layer = &cnn->convolutions[i];
        x = trop_convolve(t, x, cnn->windows[i], layer->weight, layer->bias, TROP_RELU);
    }
    return trop_dense(t, x, cnn->dense.weight, cnn->dense.bias, TROP_RELU);
}
