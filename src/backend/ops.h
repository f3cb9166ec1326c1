/* Every numeric op: the matrix product, the convolution, the sum, and the element ops listed here.
 * Element op NAME is a struct trop_NAME_args and a function trop_NAME_at; listing it gives it to
 * every back end. */
#ifndef TROP_BACKEND_OPS_H
#define TROP_BACKEND_OPS_H

#include "backend/ops/activation.h"
#include "backend/ops/adam.h"
#include "backend/ops/cells.h"
#include "backend/ops/chance.h"
#include "backend/ops/convolution.h"
#include "backend/ops/formulas.h"
#include "backend/ops/matmul.h"
#include "backend/ops/moves.h"
#include "backend/ops/norms.h"
#include "backend/ops/patches.h"
#include "backend/ops/unpack.h"
#include "backend/ops/vtrace.h"

#define TROP_ELEMENT_OPS(X) \
    TROP_FORMULAS(X) \
    X(chain, ) \
    X(activation, ) \
    X(slope, ) \
    X(fill, ) \
    X(copy, ) \
    X(spread, ) \
    X(one_hot, ) \
    X(argmax, ) \
    X(pick, ) \
    X(unpick, ) \
    X(take, ) \
    X(untake, ) \
    X(transpose, ) \
    X(unpack_image, ) \
    X(unpack_1, ) \
    X(unpack_2, ) \
    X(unpack_4, ) \
    X(standardise, ) \
    X(normal, ) \
    X(gumbel, ) \
    X(advance, ) \
    X(log_softmax, ) \
    X(unsoftmax, ) \
    X(centre, ) \
    X(rescale, ) \
    X(ungain, ) \
    X(unstandardise, ) \
    X(patches, ) \
    X(unpatch, ) \
    X(recall, ) \
    X(gru, ) \
    X(lstm, ) \
    X(ungru, ) \
    X(unlstm, ) \
    X(vtrace, ) \
    X(adam_prepare, ) \
    X(adam, ) \
    X(adam_track, ) \
    X(polyak, )

#define TROP_OP_ID(name, ...) TROP_OP_##name,
typedef enum { TROP_ELEMENT_OPS(TROP_OP_ID) TROP_ELEMENT_OP_COUNT } trop_element_op;

#endif
