#include "format/gif.h"

#include <gif_lib.h>

#include "base/maths.h"

enum { COLOURS = 256, CHANNELS = 3 };
/* In hundredths of a second. Browsers slow down a frame that asks for less. */
enum { SHORTEST_DELAY = 2, LONGEST_DELAY = 65535 };

typedef struct {
    int left, top, width, height;
} patch;

static int write_bytes(GifFileType *file, const GifByteType *bytes, int count)
{
    fwrite(bytes, 1, (size_t)count, file->UserData);
    return count;
}

static trop_status failure(int code)
{
    const char *reason = GifErrorString(code);
    return trop_fail(TROP_FAILED, "could not make the GIF: %s", reason ? reason : "out of memory");
}

static trop_status begin(trop_gif *gif, const trop_frame *frame)
{
    static const char application[] = "NETSCAPE2.0", loop_for_ever[] = {1, 0, 0};
    size_t pixels = (size_t)frame->width * (size_t)frame->height;
    gif->width = frame->width;
    gif->height = frame->height;
    gif->shown = trop_arena_take(&gif->arena, pixels, CHANNELS);
    gif->planes = trop_arena_take(&gif->arena, pixels, CHANNELS + 1);
    TROP_TRY(gif->arena.status);
    int code = 0;
    GifFileType *file = gif->file = EGifOpen(gif->out, write_bytes, &code);
    if (!file)
        return failure(code);
    EGifSetGifVersion(file, true);
    bool is_written = EGifPutScreenDesc(file, gif->width, gif->height, 8, 0, NULL) &&
                      EGifPutExtensionLeader(file, APPLICATION_EXT_FUNC_CODE) &&
                      EGifPutExtensionBlock(file, sizeof application - 1, application) &&
                      EGifPutExtensionBlock(file, sizeof loop_for_ever, loop_for_ever) &&
                      EGifPutExtensionTrailer(file);
    return is_written ? TROP_OK : failure(file->Error);
}

/* The rectangle around all that differs from the last frame. A frame needs at least one pixel. */
static patch find_change(const trop_gif *gif, const uint8_t *pixels)
{
    int left = gif->width, right = -1, top = gif->height, bottom = -1;
    for (int y = 0; y < gif->height; y++) {
        for (int x = 0; x < gif->width; x++) {
            size_t at = ((size_t)y * gif->width + x) * CHANNELS;
            if (memcmp(pixels + at, gif->shown + at, CHANNELS) != 0) {
                left = TROP_MIN(left, x);
                right = TROP_MAX(right, x);
                top = TROP_MIN(top, y);
                bottom = y;
            }
        }
    }
    return right < 0 ? (patch){0, 0, 1, 1} : (patch){left, top, right - left + 1, bottom - top + 1};
}

/* giflib chooses colours by their top five bits, which would turn white grey. So each then moves to
 * the mean of the pixels that took it. */
static void refine(GifColorType *palette, uint8_t *const *planes, size_t count)
{
    double sums[COLOURS][CHANNELS] = {{0}}, takers[COLOURS] = {0};
    for (size_t i = 0; i < count; i++) {
        takers[planes[CHANNELS][i]]++;
        for (int c = 0; c < CHANNELS; c++)
            sums[planes[CHANNELS][i]][c] += planes[c][i];
    }
    for (int i = 0; i < COLOURS; i++)
        if (takers[i] > 0)
            palette[i] = (GifColorType){(uint8_t)lround(sums[i][0] / takers[i]),
                                        (uint8_t)lround(sums[i][1] / takers[i]),
                                        (uint8_t)lround(sums[i][2] / takers[i])};
}

static bool put_patch(trop_gif *gif, patch p)
{
    size_t count = (size_t)p.width * (size_t)p.height, i = 0;
    uint8_t *const planes[] = {gif->planes, gif->planes + count, gif->planes + 2 * count,
                               gif->planes + 3 * count};
    for (int y = p.top; y < p.top + p.height; y++)
        for (int x = p.left; x < p.left + p.width; x++, i++)
            for (int c = 0; c < CHANNELS; c++)
                planes[c][i] = gif->shown[((size_t)y * gif->width + x) * CHANNELS + c];

    GifColorType palette[COLOURS] = {{0}};
    int used = COLOURS;
    if (!GifQuantizeBuffer(p.width, p.height, &used, planes[0], planes[1], planes[2],
                           planes[CHANNELS], palette))
        return false;
    refine(palette, planes, count);
    int bits = GifBitSize(used);
    ColorMapObject map = {.ColorCount = 1 << bits, .BitsPerPixel = bits, .Colors = palette};
    return EGifPutImageDesc(gif->file, p.left, p.top, p.width, p.height, false, &map) &&
           EGifPutLine(gif->file, planes[CHANNELS], (int)count);
}

static bool put_delay(trop_gif *gif, double seconds)
{
    double wanted = fmin(fmax(100 * seconds, SHORTEST_DELAY), LONGEST_DELAY - 1) + gif->owed;
    GraphicsControlBlock control = {.DisposalMode = DISPOSE_DO_NOT,
                                    .DelayTime = (int)lround(wanted),
                                    .TransparentColor = NO_TRANSPARENT_COLOR};
    gif->owed = wanted - control.DelayTime;
    GifByteType bytes[4];
    int count = (int)EGifGCBToExtension(&control, bytes);
    return EGifPutExtension(gif->file, GRAPHICS_EXT_FUNC_CODE, count, bytes);
}

trop_status trop_gif_add(trop_gif *gif, const trop_frame *frame, double seconds)
{
    patch change = {0, 0, frame->width, frame->height};
    if (!gif->file)
        TROP_TRY(begin(gif, frame));
    else if (frame->width == gif->width && frame->height == gif->height)
        change = find_change(gif, frame->pixels);
    else
        return trop_fail(
            TROP_FAILED,
            "a frame has %d by %d pixels, but a film's must all be as large as its first, "
            "%d by %d",
            frame->width, frame->height, gif->width, gif->height);
    memcpy(gif->shown, frame->pixels, (size_t)gif->width * gif->height * CHANNELS);
    return put_delay(gif, seconds) && put_patch(gif, change) ? TROP_OK : failure(gif->file->Error);
}

void trop_gif_finish(trop_gif *gif)
{
    if (gif->file)
        EGifCloseFile(gif->file, NULL);
    trop_arena_free(&gif->arena);
    *gif = (trop_gif){0};
}
