#include "backend/recording.h"

#include "backend/call.h"

enum { MOST_REQUESTS = 64 };

typedef enum { CALL, UPLOAD, DOWNLOAD, BEGIN, END } request_kind;

typedef struct {
    void *to;
    const void *from;
    size_t bytes;
} transfer;

typedef struct {
    request_kind kind;
    union {
        trop_call call;
        transfer transfer;
    };
} request;

struct trop_recording {
    trop_device stand_in; /* First, so that a pointer to it leads back here. */
    trop_device *device;
    const void *input;
    bool is_spoilt, is_kept;
    int count;
    request requests[MOST_REQUESTS];
};

static trop_status make(trop_device *device, const request *r)
{
    if (r->kind == CALL)
        trop_call_run(&r->call, device);
    else if (r->kind == UPLOAD)
        device->upload(device, r->transfer.to, r->transfer.from, r->transfer.bytes);
    else if (r->kind == DOWNLOAD)
        return trop_download(device, r->transfer.to, r->transfer.from, r->transfer.bytes);
    else if (r->kind == BEGIN)
        device->begin(device);
    else
        device->end(device);
    return TROP_OK;
}

static trop_status note(trop_device *stand_in, const request *r)
{
    trop_recording *self = (trop_recording *)stand_in;
    if (self->count == MOST_REQUESTS || (r->kind == UPLOAD && r->transfer.from != self->input))
        self->is_spoilt = true;
    else
        self->requests[self->count++] = *r;
    trop_status status = make(self->device, r);
    if (status != TROP_OK)
        memcpy(stand_in->failure, self->device->failure, sizeof stand_in->failure);
    return status;
}

static void note_call(trop_device *stand_in, int op, const void *args, int rows, int cols)
{
    request r = {CALL};
    trop_call_set(&r.call, op, args, rows, cols);
    note(stand_in, &r);
}

static void matmul(trop_device *stand_in, const trop_matmul *product)
{
    note_call(stand_in, TROP_OP_matmul, product, 0, 0);
}

static void convolve(trop_device *stand_in, const trop_convolution *convolution)
{
    note_call(stand_in, TROP_OP_convolve, convolution, 0, 0);
}

static void sum(trop_device *stand_in, const trop_sum *terms)
{
    note_call(stand_in, TROP_OP_sum, terms, 0, 0);
}

static void map(trop_device *stand_in, trop_element_op op, const void *args, int rows, int cols)
{
    note_call(stand_in, (int)op, args, rows, cols);
}

static void upload(trop_device *stand_in, void *to, const void *from, size_t bytes)
{
    note(stand_in, &(request){UPLOAD, .transfer = {to, from, bytes}});
}

static trop_status download(trop_device *stand_in, void *to, const void *from, size_t bytes)
{
    return note(stand_in, &(request){DOWNLOAD, .transfer = {to, from, bytes}});
}

static void begin(trop_device *stand_in)
{
    note(stand_in, &(request){BEGIN});
}

static void end(trop_device *stand_in)
{
    note(stand_in, &(request){END});
}

trop_recording *trop_recording_create(trop_arena *arena, trop_device *device, const void *input)
{
    trop_recording *self = TROP_NEW(arena, trop_recording, 1);
    if (!self)
        return NULL;
    self->device = device;
    self->input = input;
    self->stand_in = (trop_device){.name = device->name,
                                   .description = device->description,
                                   .is_host = device->is_host,
                                   .upload = upload,
                                   .download = download,
                                   .matmul = matmul,
                                   .convolve = device->convolve ? convolve : NULL,
                                   .sum = sum,
                                   .map = map,
                                   .begin = begin,
                                   .end = end};
    return self;
}

trop_device *trop_recording_start(trop_recording *recording)
{
    recording->count = 0;
    recording->is_kept = false;
    /* It would only be spoilt again. */
    return recording->is_spoilt ? recording->device : &recording->stand_in;
}

void trop_recording_keep(trop_recording *recording)
{
    recording->is_kept = !recording->is_spoilt;
}

bool trop_recording_can_play(const trop_recording *recording)
{
    return recording->is_kept;
}

trop_status trop_recording_play(const trop_recording *recording)
{
    for (int i = 0; i < recording->count; i++)
        TROP_TRY(make(recording->device, &recording->requests[i]));
    return TROP_OK;
}
