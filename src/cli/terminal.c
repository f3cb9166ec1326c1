#include "cli/terminal.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/maths.h"
#include "base/status.h"

#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
enum { WIDEST_PICTURE = 160, SPARE_ROWS = 2, FOREGROUND = 38, BACKGROUND = 48 };

bool trop_terminal_can_draw(void)
{
    const char *kind = getenv("TERM");
    return isatty(STDERR_FILENO) && !(kind && strcmp(kind, "dumb") == 0);
}

trop_terminal_size trop_terminal_measure(void)
{
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    return (trop_terminal_size){size.ws_col ? size.ws_col : 80, size.ws_row ? size.ws_row : 24};
}

/* The mean colour of one cell, if the frame is cut into a grid of `across` by `down`. */
static int32_t colour_of(const trop_frame *frame, int across, int down, int column, int row)
{
    int left = column * frame->width / across, top = row * frame->height / down;
    int right = TROP_MAX((column + 1) * frame->width / across, left + 1);
    int bottom = TROP_MAX((row + 1) * frame->height / down, top + 1);
    int64_t sums[3] = {0}, count = (int64_t)(right - left) * (bottom - top);
    for (int y = top; y < bottom; y++)
        for (int x = left; x < right; x++)
            for (int c = 0; c < 3; c++)
                sums[c] += frame->pixels[((size_t)y * frame->width + x) * 3 + c];
    return (int32_t)(sums[0] / count << 16 | sums[1] / count << 8 | sums[2] / count);
}

static void set_colour(FILE *out, int layer, int32_t colour, int32_t *current)
{
    if (colour != *current)
        fprintf(out, "\033[%d;2;%d;%d;%dm", layer, colour >> 16, colour >> 8 & 0xFF, colour & 0xFF);
    *current = colour;
}

/* A character is two square pixels: an upper half block, and the background under it. */
static void put_rows(FILE *out, const trop_frame *frame, int columns, int rows)
{
    for (int row = 0; row < rows; row++) {
        int32_t upper = -1, lower = -1;
        for (int column = 0; column < columns; column++) {
            set_colour(out, FOREGROUND, colour_of(frame, columns, 2 * rows, column, 2 * row),
                       &upper);
            set_colour(out, BACKGROUND, colour_of(frame, columns, 2 * rows, column, 2 * row + 1),
                       &lower);
            fputs(upper == lower ? " " : "▀", out);
        }
        fputs("\033[0m\033[K\n", out);
    }
}

trop_status trop_terminal_draw(const trop_frame *frame, int *rows)
{
    trop_terminal_size size = trop_terminal_measure();
    double scale = fmin(fmin(size.columns - 1, WIDEST_PICTURE) / frame->width,
                        2.0 * (size.rows - SPARE_ROWS) / frame->height);
    /* One write for the whole picture, so that it does not flicker. */
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        return trop_fail(TROP_FAILED, "out of memory");
    /* Going back to a saved place works even after Ctrl-C has thrown away part of a picture. */
    int height = (int)fmax(1, round(scale * frame->height / 2));
    fputs(*rows > 0 ? RESTORE_CURSOR : "\r", out);
    if (height != *rows) {
        for (int row = 0; row < height; row++)
            fputc('\n', out);
        fprintf(out, "\033[%dA" SAVE_CURSOR, height);
    }
    *rows = height;
    put_rows(out, frame, (int)fmax(1, round(scale * frame->width)), height);
    fputs("\033[J", out);
    if (fclose(out) == 0 && text)
        fwrite(text, 1, length, stderr);
    free(text);
    return TROP_OK;
}
