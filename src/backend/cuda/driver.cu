/* The CUDA module: the driver interface, on the CUDA runtime and cuBLAS. */
#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#include "backend/cuda/driver.h"
#include "backend/cuda/kernel.h"

static_assert(sizeof(trop_stage) <= 4096, "a stage must fit in a kernel's parameters");

/* Two blocks fit a multiprocessor, so that the next stage can wait beside this one. */
static __global__ void __launch_bounds__(TROP_BLOCK_THREADS, 2)
    run_stage(const __grid_constant__ trop_stage stage)
{
    __shared__ block_memory shared;
    run_block(&stage, blockIdx.x, &shared);
}

/* For small copies this is quicker than the copy engine, to which the queue would have to pass. */
static __global__ void copy_words(uint32_t *to, const uint32_t *from, unsigned words)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < words)
        to[i] = from[i];
}

enum : size_t {
    HALF_RING_BYTES = 4 << 20,
    SMALL_COPY_BYTES = 256 << 10,
    COPY_THREADS = 256,
    WORKSPACE_BYTES = 32 << 20, /* What cuBLAS asks for on an H100. */
};

struct cuda : trop_driver {
    int ordinal;
    bool is_broken;
    bool overlaps_stages;
    cudaStream_t stream;
    cublasHandle_t blas;
    void *workspace;
    /* Transfers pass through pinned memory, so that the host need not wait for an upload. It fills
     * one half while the GPU may still be reading the other. */
    char *ring;
    int half;
    size_t half_used;
    cudaEvent_t half_is_free[2];
};

#define SAY(text, ...) snprintf(text, TROP_DRIVER_MESSAGE_BYTES, __VA_ARGS__)

static bool fail(cuda *self, bool lacks_memory, const char *doing, const char *cause)
{
    if (!self->is_broken && lacks_memory)
        SAY(self->failure, "the GPU has too little free memory for %s; stop what else uses it",
            doing);
    else if (!self->is_broken)
        SAY(self->failure, "the GPU failed in %s: %s", doing, cause);
    self->is_broken = true;
    return false;
}

static bool ok(cuda *self, cudaError_t error, const char *doing)
{
    return error == cudaSuccess ||
           fail(self, error == cudaErrorMemoryAllocation, doing, cudaGetErrorString(error));
}

static bool ok(cuda *self, cublasStatus_t status, const char *doing)
{
    return status == CUBLAS_STATUS_SUCCESS ||
           fail(self, status == CUBLAS_STATUS_ALLOC_FAILED, doing, cublasGetStatusString(status));
}

/* The current GPU is a setting of the thread, and a device may move between threads. */
static cuda *enter(trop_driver *driver)
{
    cuda *self = static_cast<cuda *>(driver);
    ok(self, cudaSetDevice(self->ordinal), "starting");
    return self;
}

static void *allocate(trop_driver *driver, size_t bytes)
{
    cuda *self = enter(driver);
    void *memory = NULL;
    cudaError_t error = cudaMalloc(&memory, bytes);
    if (error == cudaErrorMemoryAllocation && !self->is_broken) {
        size_t free_bytes = 0, all_bytes = 0;
        cudaMemGetInfo(&free_bytes, &all_bytes);
        SAY(self->failure,
            "the GPU has too little memory: %zu MiB more are needed, and %zu of its %zu MiB are "
            "free; use a smaller network or batch",
            bytes >> 20, free_bytes >> 20, all_bytes >> 20);
        return NULL;
    }
    if (!ok(self, error, "allocating"))
        return NULL;
    ok(self, cudaMemsetAsync(memory, 0, bytes, self->stream), "clearing memory");
    return memory;
}

static void release(trop_driver *driver, void *memory)
{
    cuda *self = enter(driver);
    ok(self, cudaStreamSynchronize(self->stream), "running ops");
    ok(self, cudaFree(memory), "releasing memory");
}

static char *take_from_ring(cuda *self, size_t bytes)
{
    if (self->half_used + bytes > HALF_RING_BYTES) {
        ok(self, cudaEventRecord(self->half_is_free[self->half], self->stream), "copying");
        self->half = 1 - self->half;
        self->half_used = 0;
        ok(self, cudaEventSynchronize(self->half_is_free[self->half]), "running ops");
    }
    char *taken = self->ring + self->half * HALF_RING_BYTES + self->half_used;
    self->half_used += (bytes + 255) / 256 * 256;
    return taken;
}

static void copy(cuda *self, void *to, const void *from, size_t bytes)
{
    if (bytes > SMALL_COPY_BYTES || ((uintptr_t)to | (uintptr_t)from | bytes) % 4) {
        ok(self, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, self->stream), "copying");
        return;
    }
    unsigned words = bytes / 4;
    cudaLaunchConfig_t launch = {trop_ceiling(words, COPY_THREADS), COPY_THREADS, 0, self->stream};
    ok(self, cudaLaunchKernelEx(&launch, copy_words, (uint32_t *)to, (const uint32_t *)from, words),
       "copying");
}

static void upload(trop_driver *driver, void *to, const void *from, size_t bytes)
{
    cuda *self = enter(driver);
    for (size_t done = 0; done < bytes; done += HALF_RING_BYTES) {
        size_t piece = TROP_MIN(bytes - done, HALF_RING_BYTES);
        void *staged = memcpy(take_from_ring(self, piece), (const char *)from + done, piece);
        copy(self, (char *)to + done, staged, piece);
    }
}

static trop_status download(trop_driver *driver, void *to, const void *from, size_t bytes)
{
    cuda *self = enter(driver);
    for (size_t done = 0; done < bytes && !self->is_broken; done += HALF_RING_BYTES) {
        size_t piece = TROP_MIN(bytes - done, HALF_RING_BYTES);
        char *staged = take_from_ring(self, piece);
        copy(self, staged, (const char *)from + done, piece);
        if (ok(self, cudaStreamSynchronize(self->stream), "running ops"))
            memcpy((char *)to + done, staged, piece);
    }
    if (bytes == 0)
        ok(self, cudaStreamSynchronize(self->stream), "running ops");
    return self->is_broken ? TROP_FAILED : TROP_OK;
}

static void launch(trop_driver *driver, const trop_stage *stage)
{
    cuda *self = enter(driver);
    cudaLaunchAttribute overlap = {};
    overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    overlap.val.programmaticStreamSerializationAllowed = 1;
    cudaLaunchConfig_t config = {stage->block_count, TROP_BLOCK_THREADS, 0,
                                 self->stream,       &overlap,           self->overlaps_stages};
    ok(self, cudaLaunchKernelEx(&config, run_stage, *stage), "starting a kernel");
}

static void multiply(trop_driver *driver, const trop_gemm *g)
{
    cuda *self = enter(driver);
    const float one = 1;
    ok(self,
       cublasSgemmStridedBatched(self->blas, g->transpose_a ? CUBLAS_OP_T : CUBLAS_OP_N,
                                 g->transpose_b ? CUBLAS_OP_T : CUBLAS_OP_N, g->m, g->n, g->k, &one,
                                 g->a, g->lda, g->stride_a, g->b, g->ldb, g->stride_b, &g->beta,
                                 g->c, g->ldc, g->stride_c, g->batch),
       "a matrix product");
}

static void start_graph(trop_driver *driver)
{
    cuda *self = enter(driver);
    ok(self, cudaStreamBeginCapture(self->stream, cudaStreamCaptureModeThreadLocal),
       "making a graph");
}

static trop_graph *finish_graph(trop_driver *driver)
{
    cuda *self = enter(driver);
    cudaGraph_t graph;
    cudaGraphExec_t runnable = NULL;
    if (!ok(self, cudaStreamEndCapture(self->stream, &graph), "making a graph"))
        return NULL;
    ok(self, cudaGraphInstantiateWithFlags(&runnable, graph, 0), "making a graph");
    cudaGraphDestroy(graph);
    return (trop_graph *)runnable;
}

static void replay(trop_driver *driver, trop_graph *graph)
{
    cuda *self = enter(driver);
    ok(self, cudaGraphLaunch((cudaGraphExec_t)graph, self->stream), "replaying a graph");
}

static void forget(trop_driver *driver, trop_graph *graph)
{
    ok(enter(driver), cudaGraphExecDestroy((cudaGraphExec_t)graph), "dropping a graph");
}

static void close_cuda(trop_driver *driver)
{
    cuda *self = enter(driver);
    if (self->stream)
        cudaStreamSynchronize(self->stream);
    if (self->blas)
        cublasDestroy(self->blas);
    for (cudaEvent_t event : self->half_is_free)
        if (event)
            cudaEventDestroy(event);
    if (self->stream)
        cudaStreamDestroy(self->stream);
    cudaFree(self->workspace);
    cudaFreeHost(self->ring);
    free(self);
}

static bool start(cuda *self)
{
    const char *doing = "starting";
    cudaDeviceProp gpu;
    cudaFuncAttributes kernel;
    if (!ok(self, cudaSetDevice(self->ordinal), doing) ||
        !ok(self, cudaGetDeviceProperties(&gpu, self->ordinal), doing) ||
        !ok(self, cudaFuncGetAttributes(&kernel, run_stage), "loading its kernel"))
        return false;
    snprintf(self->description, sizeof self->description, "%.100s, %zu GiB", gpu.name,
             gpu.totalGlobalMem >> 30);
    self->overlaps_stages = kernel.ptxVersion >= 90;
    return ok(self, cudaStreamCreateWithFlags(&self->stream, cudaStreamNonBlocking), doing) &&
           ok(self, cudaEventCreate(&self->half_is_free[0], cudaEventDisableTiming), doing) &&
           ok(self, cudaEventCreate(&self->half_is_free[1], cudaEventDisableTiming), doing) &&
           ok(self, cudaMallocHost(&self->ring, 2 * HALF_RING_BYTES), doing) &&
           ok(self, cudaMalloc(&self->workspace, WORKSPACE_BYTES), doing) &&
           ok(self, cublasCreate(&self->blas), "starting cuBLAS") &&
           ok(self, cublasSetStream(self->blas, self->stream), doing) &&
           ok(self, cublasSetWorkspace(self->blas, self->workspace, WORKSPACE_BYTES), doing);
}

static bool has_gpu(int ordinal, char *failure)
{
    int version = 0, count = 0;
    cudaDriverGetVersion(&version);
    cudaError_t error = cudaGetDeviceCount(&count);
    if (version == 0)
        SAY(failure, "no NVIDIA driver is installed; install one, or use the device cpu");
    else if (error == cudaErrorInsufficientDriver)
        SAY(failure, "the NVIDIA driver serves CUDA %d.%d, but the module needs %d; update it",
            version / 1000, version % 1000 / 10, CUDART_VERSION / 1000);
    else if (error == cudaErrorNoDevice)
        SAY(failure, "the NVIDIA driver finds no GPU; see nvidia-smi and CUDA_VISIBLE_DEVICES, or "
                     "use the device cpu");
    else if (error != cudaSuccess)
        SAY(failure, "the NVIDIA driver does not start: %s", cudaGetErrorString(error));
    else if (ordinal >= count)
        SAY(failure, "there is no such GPU; the last here is cuda:%d", count - 1);
    else
        return true;
    return false;
}

TROP_API const char *trop_cuda_driver_stamp(void)
{
    return TROP_DRIVER_STAMP;
}

TROP_API trop_status trop_cuda_driver_open(int ordinal, trop_driver **out, char *failure)
{
    if (!has_gpu(ordinal, failure))
        return TROP_BAD_INPUT;
    cuda *self = (cuda *)calloc(1, sizeof *self);
    if (!self) {
        SAY(failure, "out of memory");
        return TROP_FAILED;
    }
    *static_cast<trop_driver *>(self) = {"",       "",     allocate,  release,     upload,
                                         download, launch, multiply,  start_graph, finish_graph,
                                         replay,   forget, close_cuda};
    self->ordinal = ordinal;
    if (!start(self)) {
        SAY(failure, "%s", self->failure);
        close_cuda(self);
        return TROP_FAILED;
    }
    *out = self;
    return TROP_OK;
}
