#include "nn/layer.h"

#include <stdarg.h>
#include <stdio.h>

#include "nn/initialise.h"

trop_layer trop_layer_add(trop_weights *weights, trop_shape shape, const char *format, ...)
{
    char name[48], weight[64], bias[64];
    va_list args;
    va_start(args, format);
    vsnprintf(name, sizeof name, format, args);
    va_end(args);
    snprintf(weight, sizeof weight, "%s.weight", name);
    snprintf(bias, sizeof bias, "%s.bias", name);
    trop_layer layer;
    layer.weight = trop_weights_add(weights, weight, shape);
    layer.bias = trop_weights_add(weights, bias, (trop_shape){shape.members, 1, shape.cols});
    return layer;
}

trop_status trop_layer_randomise(trop_layer layer, float gain, trop_random *random)
{
    trop_shape shape = layer.weight->shape;
    size_t size = trop_size(layer.weight), member_size = size / shape.members;
    trop_arena arena = {0};
    float *values = TROP_NEW(&arena, float, size + member_size);
    TROP_TRY(arena.status);
    if (gain > 0) {
        for (float *member = values; member < values + size; member += member_size)
            trop_fill_orthogonal(member, shape.rows, shape.cols, gain, values + size, random);
    } else {
        trop_fill_uniform(values, trop_size(layer.bias), shape.rows, random);
        trop_weight_set(layer.bias, values);
        trop_fill_uniform(values, size, shape.rows, random);
    }
    trop_weight_set(layer.weight, values);
    trop_arena_free(&arena);
    return TROP_OK;
}
