/* Convolutions and one dense layer, all with ReLU, that turn a picture into features. */
#ifndef TROP_NN_CNN_H
#define TROP_NN_CNN_H

#include "grad/ops.h"
#include "nn/layer.h"
#include "tropism/env.h"

#define TROP_CNN_NAMES "auto|none|nature|small"
typedef enum { TROP_AUTO_CNN, TROP_NO_CNN, TROP_NATURE_CNN, TROP_SMALL_CNN } trop_cnn_kind;

enum { TROP_MOST_CONVOLUTIONS = 3 };

typedef struct {
    int depth;
    trop_window windows[TROP_MOST_CONVOLUTIONS];
    trop_layer convolutions[TROP_MOST_CONVOLUTIONS], dense;
    int features;
} trop_cnn;

/* The kind itself, unless it is auto; that goes by the picture's shorter side. */
trop_cnn_kind trop_cnn_for(trop_cnn_kind kind, const trop_image *image);

typedef struct {
    int number; /* In the names of its weights. */
    trop_cnn_kind kind;
    trop_image image;
    int frames;
    int features; /* 0 is the kind's own number. */
} trop_cnn_plan;

/* Refuses a picture that is too small. */
trop_status trop_cnn_lay_out(trop_cnn *cnn, trop_weights *weights, const trop_cnn_plan *plan);
trop_status trop_cnn_randomise(const trop_cnn *cnn, float gain, trop_random *random);

trop_tensor trop_cnn_features(trop_tape *t, const trop_cnn *cnn, trop_tensor images);

#endif
