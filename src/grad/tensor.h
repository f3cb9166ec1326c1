/* A tensor is floats in a device's memory, and how they were computed. */
#ifndef TROP_GRAD_TENSOR_H
#define TROP_GRAD_TENSOR_H

#include <stdbool.h>

#include "backend/ops.h"

/* Dense, in this order. A row is one sample. An ensemble, such as twin critics, has members. */
typedef struct {
    int members, rows, cols;
} trop_shape;

typedef struct trop_tape trop_tape;
typedef struct trop_weights trop_weights;
typedef struct trop_node *trop_tensor;

enum { TROP_MOST_INPUTS = 3 };

/* What the way back through a recurrent layer needs of each step. */
typedef struct {
    float *gates, *squashed;
    float *h, *c; /* As the step found them. */
    const float *episode_start;
    int steps;
} trop_sequence;

/* Code outside this folder reads `shape`, and passes `value` to the device; no more. */
struct trop_node {
    trop_shape shape;
    float *value;
    float *gradient;
    bool has_gradient;
    bool is_wanted;      /* The weights being trained lead to it. */
    trop_weights *owner; /* Set for a weight, which outlives the tape. */

    trop_tensor inputs[TROP_MOST_INPUTS];
    /* Gives the node's gradient to those of its inputs that are wanted. */
    void (*backward)(trop_tape *tape, trop_tensor node);
    trop_tensor first_user;     /* The last to add to its gradient. */
    trop_activation activation; /* That its value has been through. */
    bool is_past_activation;    /* Its gradient has been carried back through that. */
    union {
        const float *derivatives[TROP_MOST_INPUTS];
        const float *index, *probabilities;
        float scale;
        int offset;
        trop_window window;
        trop_sequence sequence;
        struct {
            const float *standard, *precision;
            bool by_row, are_given;
        } norm;
    } saved;
};

static inline int trop_shape_size(trop_shape shape)
{
    return shape.members * shape.rows * shape.cols;
}

static inline int trop_size(trop_tensor x)
{
    return trop_shape_size(x->shape);
}

/* The rows of all members together. */
static inline int trop_all_rows(trop_tensor x)
{
    return x->shape.members * x->shape.rows;
}

static inline bool trop_same_shape(trop_shape a, trop_shape b)
{
    return a.members == b.members && a.rows == b.rows && a.cols == b.cols;
}

#endif
