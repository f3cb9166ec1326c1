/* The one op behind every formula of backend/ops/formulas.h. */
#include "grad/ops.h"

typedef struct {
    const char *name;
    int inputs, derivatives;
} formula_info;

#define INFO(name, inputs, derivatives) [TROP_OP_##name] = {#name, inputs, derivatives},
static const formula_info formulas[] = {TROP_FORMULAS(INFO)};

static void formula_backward(trop_tape *t, trop_tensor out)
{
    for (int i = 0; i < TROP_MOST_INPUTS; i++) {
        trop_sink sink = trop_sink_of(t, out->inputs[i]);
        if (sink.to)
            TROP_MAP(t->device, chain, 1, trop_size(out), sink.to, out->gradient,
                     out->saved.derivatives[i], sink.add);
    }
}

trop_tensor trop_apply(trop_tape *t, trop_element_op formula, const trop_operands *in)
{
    const formula_info *info = &formulas[formula];
    trop_tensor given[] = {in->x, in->y, in->z}, varied[TROP_MOST_INPUTS] = {0};
    const float *values[TROP_MOST_INPUTS] = {0};
    float *derivatives[TROP_MOST_INPUTS] = {0};
    for (int i = 0; i < TROP_MIN(info->inputs, TROP_MOST_INPUTS); i++) {
        if (!trop_same_shape(given[i]->shape, in->x->shape))
            return trop_refuse_shapes(t, info->name, in->x->shape, given[i]->shape);
        values[i] = given[i]->value;
        if (i < info->derivatives) {
            varied[i] = given[i];
            derivatives[i] = trop_tape_floats(t, trop_size(in->x));
        }
    }
    trop_tensor out = trop_tape_node(t, in->x->shape, NULL, varied[0], varied[1], varied[2]);
    if (!out)
        return &t->nothing;
    out->backward = formula_backward;
    memcpy(out->saved.derivatives, derivatives, sizeof derivatives);
    trop_formula_args args = {.x = values[0],
                              .y = values[1],
                              .z = values[2],
                              .s = in->s ? in->s->value : values[0],
                              .value = out->value,
                              .dx = derivatives[0],
                              .dy = derivatives[1],
                              .dz = derivatives[2],
                              .a = in->a,
                              .b = in->b};
    t->device->map(t->device, formula, &args, 1, trop_size(out));
    return out;
}
