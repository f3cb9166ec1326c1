#include "format/chart.h"

#include <math.h>
#include <string.h>

#include "base/maths.h"
#include "format/axis.h"
#include "format/file.h"
#include "format/svg.h"

/* Lengths are in pixels; LETTER is a generous width for a character of small text. */
enum { WIDTH = 860, PLOT_HEIGHT = 380, MARGIN = 20, LINE = 22, LETTER = 8, SWATCH = 22 };
enum { LONGEST_TITLE = 72, LONGEST_LABEL = 56, LONGEST_DETAIL = 16, LONGEST_FOOTNOTE = 110 };

#define INK "#1f2933"
#define SOFT_INK "#52606d"

/* Okabe and Ito's colours, which colour-blind readers tell apart. Further series are dashed. */
static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                      "#e69f00", "#56b4e9", "#333333"};
static const char *const dashes[] = {"none", "7 5", "1 4"};

typedef struct {
    FILE *out;
    const trop_chart *chart;
    trop_axis x, y;
    bool is_empty;
    int left, right, top, bottom; /* The plot's edges. */
    int legend_top, height;
} canvas;

typedef struct {
    double low, high;
} range;

static void widen(range *r, double value)
{
    *r = (range){fmin(r->low, value), fmax(r->high, value)};
}

static bool has_point(const trop_series *series, const double *values, size_t i)
{
    return values && isfinite(series->x[i]) && isfinite(values[i]);
}

static bool has_band(const trop_series *series, size_t i)
{
    return has_point(series, series->low, i) && has_point(series, series->high, i);
}

static void fit_axes(canvas *c)
{
    range x = {INFINITY, -INFINITY}, y = x;
    for (int s = 0; s < c->chart->series_count; s++) {
        const trop_series *series = &c->chart->series[s];
        const double *layers[] = {series->y, series->raw, series->low, series->high};
        for (int layer = 0; layer < TROP_COUNT(layers); layer++) {
            for (size_t i = 0; i < series->count; i++) {
                if (has_point(series, layers[layer], i)) {
                    widen(&x, series->x[i]);
                    widen(&y, layers[layer][i]);
                }
            }
        }
    }
    c->is_empty = x.low > x.high;
    if (!c->is_empty) {
        c->x = trop_axis_fit(x.low, x.high, 9, false);
        c->y = trop_axis_fit(y.low, y.high, 9, true);
    }
}

static double pixel_x(const canvas *c, double x)
{
    return c->left + trop_axis_fraction(&c->x, x) * (c->right - c->left);
}

static double pixel_y(const canvas *c, double y)
{
    return c->bottom - trop_axis_fraction(&c->y, y) * (c->bottom - c->top);
}

static void draw_text(const canvas *c, double x, double y, const char *style, const char *text,
                      int most)
{
    if (!text)
        return;
    fprintf(c->out, "<text x=\"%s\" y=\"%s\" %s>", trop_svg_number(x).text, trop_svg_number(y).text,
            style);
    trop_svg_put_text(c->out, text, most);
    fputs("</text>\n", c->out);
}

/* Opens a path in a series' colour, up to its list of points. */
static void begin_line(const canvas *c, int s, const char *style)
{
    fprintf(c->out, "<path stroke=\"%s\" stroke-dasharray=\"%s\" fill=\"none\" %s d=\"M",
            colours[s % TROP_COUNT(colours)], dashes[s / TROP_COUNT(colours) % TROP_COUNT(dashes)],
            style);
}

static void put_point(const canvas *c, double x, double y)
{
    fprintf(c->out, " %s,%s", trop_svg_number(pixel_x(c, x)).text,
            trop_svg_number(pixel_y(c, y)).text);
}

static void draw_label(const canvas *c, int x, int y, const trop_series *series)
{
    fprintf(c->out, "<text x=\"%d\" y=\"%d\" fill=\"" INK "\">", x, y);
    trop_svg_put_text(c->out, series->label, LONGEST_LABEL);
    if (series->detail) {
        fputs(" (", c->out);
        trop_svg_put_text(c->out, series->detail, LONGEST_DETAIL);
        fputs(")", c->out);
    }
    fputs("</text>\n", c->out);
}

/* Returns its height, and only measures it unless `is_drawn`. */
static int lay_out_legend(const canvas *c, bool is_drawn)
{
    int x = c->left, rows = 0;
    for (int s = 0; s < c->chart->series_count; s++) {
        const char *label = c->chart->series[s].label, *detail = c->chart->series[s].detail;
        if (!label)
            continue;
        int letters = trop_svg_text_length(label, LONGEST_LABEL) +
                      (detail ? 1 + trop_svg_text_length(detail, LONGEST_DETAIL) : 0);
        int width = SWATCH + LETTER * (1 + letters);
        if (rows == 0 || x + width > c->right) {
            x = c->left;
            rows++;
        }
        int y = c->legend_top + LINE * rows - LINE / 2;
        if (is_drawn) {
            begin_line(c, s, "stroke-width=\"2.5\"");
            fprintf(c->out, "%d,%dh%d\"/>\n", x + 1, y, SWATCH);
            draw_label(c, x + SWATCH + LETTER, y + 5, &c->chart->series[s]);
        }
        x += width + LETTER * 2;
    }
    return LINE * rows;
}

static void lay_out(canvas *c)
{
    fit_axes(c);
    int widest = 0;
    for (int i = 0; i < c->y.ticks; i++)
        widest = TROP_MAX(widest, (int)strlen(trop_axis_label(&c->y, i).text));
    c->left = MARGIN + (c->chart->y_label ? LINE : 0) + LETTER * (widest + 1);
    c->right = WIDTH - 2 * MARGIN;
    c->legend_top = MARGIN + (c->chart->title ? LINE + LETTER : 0);
    c->top = c->legend_top + lay_out_legend(c, false) + LETTER;
    c->bottom = c->top + PLOT_HEIGHT;
    c->height = c->bottom + LINE + (c->chart->x_label ? LINE : 0) +
                (c->chart->footnote ? LINE : 0) + MARGIN;
}

static void draw_axes(const canvas *c)
{
    for (int i = 0; i < c->y.ticks; i++) {
        int y = (int)pixel_y(c, trop_axis_tick(&c->y, i));
        fprintf(c->out, "<path stroke=\"#e4e7eb\" d=\"M%d,%d.5H%d\"/>\n", c->left, y, c->right);
        draw_text(c, c->left - LETTER, y + 5, "text-anchor=\"end\"", trop_axis_label(&c->y, i).text,
                  LONGEST_LABEL);
    }
    for (int i = 0; i < c->x.ticks; i++) {
        int x = (int)pixel_x(c, trop_axis_tick(&c->x, i));
        fprintf(c->out, "<path stroke=\"#9aa5b1\" d=\"M%d.5,%dv6\"/>\n", x, c->bottom);
        draw_text(c, x + 0.5, c->bottom + LINE, "text-anchor=\"middle\"",
                  trop_axis_label(&c->x, i).text, LONGEST_LABEL);
    }
    fprintf(c->out, "<path stroke=\"#9aa5b1\" d=\"M%d,%d.5H%d\"/>\n", c->left, c->bottom, c->right);
    draw_text(c, (c->left + c->right) / 2.0, c->bottom + 2 * LINE + 2,
              "text-anchor=\"middle\" fill=\"" INK "\"", c->chart->x_label, LONGEST_TITLE);
    draw_text(c, -(c->top + c->bottom) / 2.0, MARGIN + LETTER,
              "text-anchor=\"middle\" fill=\"" INK "\" transform=\"rotate(-90)\"",
              c->chart->y_label, LONGEST_LABEL);
}

/* Of the points that share a column of pixels, a line needs only the lowest and the highest. */
typedef struct {
    size_t lowest, highest;
} extremes;

/* Takes the next column's points from *next on. False if there are no more. */
static bool take_column(const canvas *c, const trop_series *series, const double *values,
                        size_t *next, extremes *found)
{
    size_t i = *next;
    while (i < series->count && !has_point(series, values, i))
        i++;
    if (i == series->count)
        return false;
    *found = (extremes){i, i};
    for (int column = (int)pixel_x(c, series->x[i]); i < series->count; i++) {
        if (!has_point(series, values, i))
            continue;
        if ((int)pixel_x(c, series->x[i]) != column)
            break;
        found->lowest = values[i] < values[found->lowest] ? i : found->lowest;
        found->highest = values[i] > values[found->highest] ? i : found->highest;
    }
    *next = i;
    return true;
}

static void draw_line(const canvas *c, int s, const double *values, const char *style)
{
    const trop_series *series = &c->chart->series[s];
    extremes column;
    size_t next = 0;
    if (!take_column(c, series, values, &next, &column))
        return;
    if (next == series->count && column.lowest == column.highest) {
        /* One point makes no line. */
        fprintf(c->out, "<circle cx=\"%s\" cy=\"%s\" r=\"4\" fill=\"%s\" %s/>\n",
                trop_svg_number(pixel_x(c, series->x[column.lowest])).text,
                trop_svg_number(pixel_y(c, values[column.lowest])).text,
                colours[s % TROP_COUNT(colours)], style);
        return;
    }
    begin_line(c, s, style);
    do {
        size_t first = TROP_MIN(column.lowest, column.highest);
        size_t second = TROP_MAX(column.lowest, column.highest);
        put_point(c, series->x[first], values[first]);
        if (second != first)
            put_point(c, series->x[second], values[second]);
    } while (take_column(c, series, values, &next, &column));
    fputs("\"/>\n", c->out);
}

/* The outline runs along the top of the band, and back along its bottom. */
static void draw_band(const canvas *c, int s)
{
    const trop_series *series = &c->chart->series[s];
    struct {
        bool is_used;
        double x;
        range y;
    } columns[WIDTH] = {{0}};
    bool is_empty = true;
    for (size_t i = 0; i < series->count; i++) {
        if (!has_band(series, i))
            continue;
        int at = (int)pixel_x(c, series->x[i]);
        if (!columns[at].is_used)
            columns[at].y = (range){INFINITY, -INFINITY};
        columns[at].is_used = true;
        columns[at].x = series->x[i];
        widen(&columns[at].y, series->low[i]);
        widen(&columns[at].y, series->high[i]);
        is_empty = false;
    }
    if (is_empty)
        return;
    fprintf(c->out, "<path fill=\"%s\" fill-opacity=\"0.16\" d=\"M",
            colours[s % TROP_COUNT(colours)]);
    for (int at = 0; at < WIDTH; at++)
        if (columns[at].is_used)
            put_point(c, columns[at].x, columns[at].y.high);
    for (int at = WIDTH - 1; at >= 0; at--)
        if (columns[at].is_used)
            put_point(c, columns[at].x, columns[at].y.low);
    fputs("Z\"/>\n", c->out);
}

static trop_status draw_chart(FILE *out, const void *context)
{
    const trop_chart *chart = context;
    canvas c = {.out = out, .chart = chart};
    lay_out(&c);
    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d "
            "%d\" "
            "font-family=\"Helvetica, Arial, sans-serif\" font-size=\"13\" fill=\"" SOFT_INK "\" "
            "stroke-linejoin=\"round\">\n<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n",
            WIDTH, c.height, WIDTH, c.height);
    draw_text(&c, c.left, MARGIN + LINE - 6,
              "font-size=\"18\" font-weight=\"bold\" fill=\"" INK "\"", chart->title,
              LONGEST_TITLE);
    draw_axes(&c);
    draw_text(&c, c.left, c.height - MARGIN + 6, "font-size=\"12\"", chart->footnote,
              LONGEST_FOOTNOTE);
    fputs("<g stroke-linecap=\"round\">\n", out);
    lay_out_legend(&c, true);
    for (int s = 0; s < chart->series_count; s++) {
        draw_band(&c, s);
        draw_line(&c, s, chart->series[s].raw, "opacity=\"0.22\"");
    }
    for (int s = 0; s < chart->series_count; s++)
        draw_line(&c, s, chart->series[s].y, "stroke-width=\"2\"");
    fputs("</g>\n", out);
    if (c.is_empty)
        draw_text(&c, (c.left + c.right) / 2.0, (c.top + c.bottom) / 2.0, "text-anchor=\"middle\"",
                  "No data yet", LONGEST_LABEL);
    fputs("</svg>\n", out);
    return TROP_OK;
}

trop_status trop_chart_write(const char *path, const trop_chart *chart)
{
    return trop_write_unsynced(path, draw_chart, chart);
}
