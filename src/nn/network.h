/* A network encodes observations as features, and reads its outputs off them with linear heads. */
#ifndef TROP_NN_NETWORK_H
#define TROP_NN_NETWORK_H

#include "base/option.h"
#include "nn/encoder.h"

enum { TROP_MOST_HEADS = 2 };

typedef struct {
    const char *name; /* NULL if there is no such head. */
    int size;
    float gain; /* Of orthogonal weights. */
} trop_head_plan;

typedef struct {
    const char *name;
    int members;
    int inputs; /* The width of the observation's numbers, and for a critic the action's too. */
    trop_encoder_plan encoder;
    const trop_encoder *shared_encoder; /* If not NULL, it uses this one and makes none. */
    trop_ints hidden;
    trop_activation activation;
    bool is_orthogonal;
    /* Layer norm comes before each hidden activation; batch norm, before every linear layer. */
    enum { TROP_NO_NORM, TROP_LAYER_NORM, TROP_BATCH_NORM } norm;
    trop_head_plan heads[TROP_MOST_HEADS];
    /* A log standard deviation for each output of the first head, that no observation changes:
     * none, one row, or a row for each feature. */
    enum { TROP_NO_LOG_STD, TROP_SHARED_LOG_STD, TROP_LOG_STD_PER_FEATURE } log_std;
    float first_log_std;
    float least_q; /* Below 0, it keeps a critic's values between itself and 0. */
} trop_network_plan;

typedef struct {
    trop_network_plan plan;
    trop_weights *weights;
    trop_encoder encoder; /* One for all members. */
    trop_layer hidden[TROP_MOST_INTS], heads[TROP_MOST_HEADS];
    trop_norm norms[TROP_MOST_INTS + 1]; /* For each hidden layer, then for the heads. */
    trop_tensor log_std;
} trop_network;

/* Makes its weights, which are zero until they are randomised or loaded. */
trop_status trop_network_lay_out(trop_network *network, trop_store *store,
                                 const trop_network_plan *plan);
trop_status trop_network_randomise(trop_network *network, uint64_t seed);

/* A target network: a copy, named "target_NAME". */
trop_status trop_network_copy(trop_network *copy, trop_store *store, const trop_network *original);

/* The last hidden layer. An action that is not NULL joins what the encoder gives. */
trop_tensor trop_features(trop_tape *t, const trop_network *network, trop_observed obs,
                          trop_tensor action);
trop_tensor trop_head(trop_tape *t, const trop_network *network, int head, trop_tensor features);

/* The first head, from end to end. */
trop_tensor trop_forward(trop_tape *t, const trop_network *network, trop_observed obs);
trop_tensor trop_q_values(trop_tape *t, const trop_network *critics, trop_observed obs,
                          trop_tensor action);

/* The first member of an ensemble without batch norm, as a network of its own for this pass. */
trop_network trop_first_member(trop_tape *t, const trop_network *ensemble);

#endif
