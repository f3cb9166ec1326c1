/* The front of a network. It joins an observation's numbers, the features of its pictures and what
 * a recurrent cell remembers, in that order. With neither of the last two it has no weights. */
#ifndef TROP_NN_ENCODER_H
#define TROP_NN_ENCODER_H

#include "grad/recurrent.h"
#include "nn/cnn.h"
#include "nn/senses.h"

typedef struct {
    const trop_senses *senses; /* NULL if there is nothing to encode. */
    trop_cnn_kind cnn;
    int cnn_features;
    trop_cell cell;
    int cell_width;
    bool starts_from_zero; /* Its memory is not the policy's, whose state experience holds. */
} trop_encoder_plan;

typedef struct {
    trop_encoder_plan plan;
    trop_cnn cnns[TROP_MOST_IMAGES];
    int cnn_count;
    trop_recurrent_layer memory;
    int added_width; /* Of the features, beyond the observation's numbers. */
    int state_size;
    trop_tensor key; /* One of its weights, which names it even in a copy of this struct. */
} trop_encoder;

/* Lets networks that share an encoder, and views of one sequence, encode it once in a pass. So a
 * critic that has just been stepped still values the actor's actions with the features from before.
 * Zero it for each batch. */
enum { TROP_MOST_ENCODINGS = 6 };
typedef struct trop_encodings {
    int count;
    struct trop_encoding {
        trop_tensor key, features;
        trop_tensor state; /* After the last step. */
    } each[TROP_MOST_ENCODINGS];
} trop_encodings;

trop_status trop_encoder_lay_out(trop_encoder *encoder, trop_weights *weights,
                                 const trop_encoder_plan *plan);
/* gain is as for trop_layer_randomise. */
trop_status trop_encoder_randomise(const trop_encoder *encoder, float gain, trop_random *random);

trop_tensor trop_encode(trop_tape *t, const trop_encoder *encoder, const trop_observed *obs);

#endif
