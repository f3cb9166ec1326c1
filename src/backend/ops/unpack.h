/* Element ops that turn frames of bytes into one image of floats. The grid is [rows, pixels]. */
#ifndef TROP_BACKEND_OPS_UNPACK_H
#define TROP_BACKEND_OPS_UNPACK_H

#include "backend/ops/element.h"

/* Where an image lies in a row of 4-byte words. Frame k's bytes, in [pixel][channel] order, start
 * at word first + k * frame_stride. */
typedef struct {
    int first;
    int pixels, channels;
    int frames, frame_stride;
    float scale;
} trop_packed_image;

typedef struct {
    float *to; /* [row][pixel][frame][channel] */
    const float *packed;
    int packed_step;
    trop_packed_image image;
} trop_unpack_image_args, trop_unpack_1_args, trop_unpack_2_args, trop_unpack_4_args;

TROP_INLINE void trop_unpack_pixel(const trop_unpack_image_args *a, trop_place at, int frames,
                                   int channels)
{
    for (int frame = 0; frame < frames; frame++) {
        int word = at.row * a->packed_step + a->image.first + frame * a->image.frame_stride;
        const uint8_t *bytes = (const uint8_t *)(a->packed + word);
        for (int channel = 0; channel < channels; channel++)
            a->to[(at.i * frames + frame) * channels + channel] =
                a->image.scale * (float)bytes[at.col * channels + channel];
    }
}

TROP_INLINE void trop_unpack_image_at(const trop_unpack_image_args *a, trop_place at)
{
    trop_unpack_pixel(a, at, a->image.frames, a->image.channels);
}

/* The same for this many frames of one channel, whose loops then vectorise. */
#define TROP_UNPACK_GREY(frames) \
    TROP_INLINE void trop_unpack_##frames##_at(const trop_unpack_image_args *a, trop_place at) \
    { \
        trop_unpack_pixel(a, at, frames, 1); \
    }
TROP_UNPACK_GREY(1)
TROP_UNPACK_GREY(2)
TROP_UNPACK_GREY(4)

#endif
