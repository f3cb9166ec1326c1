/* All that is asked of CUDA itself. The module implements it for a GPU, and the tests for a CPU;
 * every decision is made above it, in the library. */
#ifndef TROP_BACKEND_CUDA_DRIVER_H
#define TROP_BACKEND_CUDA_DRIVER_H

#include "backend/cuda/stage.h"

/* The arguments of cublasSgemmStridedBatched, whose matrices go column by column:
 * c[m, n] = a[m, k] b[k, n] + beta c. */
typedef struct {
    bool transpose_a, transpose_b;
    int m, n, k;
    const float *a, *b;
    float *c;
    int lda, ldb, ldc;
    long long stride_a, stride_b, stride_c;
    float beta;
    int batch;
} trop_gemm;

enum { TROP_DRIVER_MESSAGE_BYTES = 256 };

typedef struct trop_driver trop_driver;
typedef struct trop_graph trop_graph;

/* Work is queued, and done in order. A failure in it is reported by every later download. */
struct trop_driver {
    char description[128];
    char failure[TROP_DRIVER_MESSAGE_BYTES];

    void *(*allocate)(trop_driver *driver, size_t bytes);
    void (*release)(trop_driver *driver, void *memory);
    void (*upload)(trop_driver *driver, void *to, const void *from, size_t bytes);
    trop_status (*download)(trop_driver *driver, void *to, const void *from, size_t bytes);

    void (*launch)(trop_driver *driver, const trop_stage *stage);
    void (*multiply)(trop_driver *driver, const trop_gemm *gemm);

    /* Between these two, launch and multiply go into a graph and not into the queue. */
    void (*start_graph)(trop_driver *driver);
    trop_graph *(*finish_graph)(trop_driver *driver); /* NULL on failure. */
    void (*replay)(trop_driver *driver, trop_graph *graph);
    void (*forget)(trop_driver *driver, trop_graph *graph);

    void (*close)(trop_driver *driver);
};

/* The module exports these two. It is of use only to a library with the same stamp. */
#define TROP_STAMP_WORD(name, ...) " " #name
#define TROP_DRIVER_STAMP TROP_VERSION TROP_ELEMENT_OPS(TROP_STAMP_WORD)
typedef const char *trop_driver_stamp_function(void);
typedef trop_status trop_driver_open_function(int ordinal, trop_driver **out,
                                              char failure[TROP_DRIVER_MESSAGE_BYTES]);

#endif
