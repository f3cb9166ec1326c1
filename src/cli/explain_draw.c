/* A plan and the path really taken, in the plane of two entries of the state. */
#include "cli/explain.h"

#include <math.h>

#include "format/axis.h"
#include "format/file.h"
#include "format/svg.h"

enum { WIDTH = 760, HEIGHT = 640, LEFT = 76, RIGHT = 730, TOP = 84, BOTTOM = 560 };
enum { LONGEST_TEXT = 110 };

#define PATH_COLOUR "#0072b2"
#define PLAN_COLOUR "#d55e00"
#define REACHED_COLOUR "#009e73"
#define MISSED_COLOUR "#7b8794"

typedef struct {
    double at[2];
} point;

typedef struct {
    FILE *out;
    const trop_plan_picture *picture;
    const trop_explanation *e;
    point low, high;
    trop_axis axes[2];
} canvas;

/* `margin` is in thresholds. */
static point point_of(const canvas *c, const float *values, double step, int margin)
{
    point p;
    for (int i = 0; i < 2; i++) {
        int entry = c->picture->axes[i];
        p.at[i] = entry < 0 ? step : values[entry] + (float)margin * c->e->thresholds[entry];
    }
    return p;
}

static point path_point(const canvas *c, int64_t row)
{
    return point_of(c, c->e->path + row * c->e->size, (double)row, 0);
}

/* A plan has no times, so its subgoals are spread evenly over the episode's. */
static point plan_point(const canvas *c, int64_t row)
{
    double pace =
        c->picture->has_path ? (double)(c->e->path_rows - 1) / (double)(c->e->plan_rows - 1) : 1;
    return point_of(c, c->e->plan + row * c->e->size, pace * (double)row, 0);
}

static point corner(const canvas *c, const trop_subgoal *subgoal, int side)
{
    return point_of(c, subgoal->values, (double)(subgoal->step + (side > 0) * subgoal->steps),
                    side);
}

static bool is_drawn(const canvas *c, const trop_subgoal *subgoal)
{
    return c->picture->has_path && subgoal->level == c->e->levels - 1;
}

static void include(canvas *c, point p)
{
    for (int i = 0; i < 2; i++) {
        c->low.at[i] = fmin(c->low.at[i], p.at[i]);
        c->high.at[i] = fmax(c->high.at[i], p.at[i]);
    }
}

static void fit_axes(canvas *c)
{
    c->low = c->high = plan_point(c, 0);
    for (int64_t row = 0; row < c->e->plan_rows; row++)
        include(c, plan_point(c, row));
    for (int64_t row = 0; c->picture->has_path && row < c->e->path_rows; row++)
        include(c, path_point(c, row));
    for (int64_t i = 0; i < c->e->subgoal_count; i++)
        for (int side = -1; side <= 1 && is_drawn(c, &c->e->subgoals[i]); side += 2)
            include(c, corner(c, &c->e->subgoals[i], side));
    for (int i = 0; i < 2; i++)
        c->axes[i] = trop_axis_fit(c->low.at[i], c->high.at[i], 9, true);
}

static point pixels(const canvas *c, point p)
{
    return (point){{LEFT + trop_axis_fraction(&c->axes[0], p.at[0]) * (RIGHT - LEFT),
                    BOTTOM - trop_axis_fraction(&c->axes[1], p.at[1]) * (BOTTOM - TOP)}};
}

#define X(p) trop_svg_number((p).at[0]).text
#define Y(p) trop_svg_number((p).at[1]).text

static void draw_text(const canvas *c, point at, const char *style, const char *text)
{
    fprintf(c->out, "<text x=\"%s\" y=\"%s\" %s>", X(at), Y(at), style);
    trop_svg_put_text(c->out, text, LONGEST_TEXT);
    fputs("</text>\n", c->out);
}

static void draw_axis(const canvas *c, int i)
{
    const trop_axis *axis = &c->axes[i];
    for (int tick = 0; tick < axis->ticks; tick++) {
        point p = {{c->axes[0].low, c->axes[1].low}};
        p.at[i] = trop_axis_tick(axis, tick);
        p = pixels(c, p);
        fprintf(c->out, "<path stroke=\"#e4e7eb\" d=\"M%s,%s%c%d\"/>\n", X(p), Y(p), i ? 'H' : 'V',
                i ? RIGHT : TOP);
        draw_text(c, (point){{p.at[0] - 8 * i, p.at[1] + (i ? 5 : 20)}},
                  i ? "text-anchor=\"end\"" : "text-anchor=\"middle\"",
                  trop_axis_label(axis, tick).text);
    }
    char label[48] = "time";
    if (c->picture->axes[i] >= 0)
        snprintf(label, sizeof label, "entry %d of the observation",
                 c->e->entries[c->picture->axes[i]]);
    draw_text(
        c, i ? (point){{-(TOP + BOTTOM) / 2.0, 22}} : (point){{(LEFT + RIGHT) / 2.0, BOTTOM + 42}},
        i ? "text-anchor=\"middle\" transform=\"rotate(-90)\"" : "text-anchor=\"middle\"", label);
}

static void draw_line(const canvas *c, point (*at)(const canvas *, int64_t), int64_t count,
                      const char *style)
{
    fprintf(c->out, "<path fill=\"none\" stroke-width=\"2\" %s d=\"M", style);
    for (int64_t row = 0; row < count; row++) {
        point p = pixels(c, at(c, row));
        fprintf(c->out, " %s,%s", X(p), Y(p));
    }
    fputs("\"/>\n", c->out);
}

static void draw_subgoal(const canvas *c, const trop_subgoal *subgoal)
{
    point a = pixels(c, corner(c, subgoal, -1)), b = pixels(c, corner(c, subgoal, 1));
    const char *colour = subgoal->is_reached ? REACHED_COLOUR : MISSED_COLOUR;
    fprintf(c->out,
            "<path class=\"subgoal\" fill=\"%s\" fill-opacity=\"0.12\" stroke=\"%s\" "
            "d=\"M%s,%sH%sV%sH%sZ\"/>\n",
            colour, colour, X(a), Y(a), X(b), Y(b), X(a));
}

static void draw_plan(const canvas *c)
{
    draw_line(c, plan_point, c->e->plan_rows,
              "class=\"plan\" stroke=\"" PLAN_COLOUR "\" stroke-dasharray=\"6 5\"");
    for (int64_t row = 0; row < c->e->plan_rows; row++) {
        point p = pixels(c, plan_point(c, row));
        fprintf(c->out, "<circle cx=\"%s\" cy=\"%s\" r=\"9\" fill=\"" PLAN_COLOUR "\"/>\n", X(p),
                Y(p));
        p.at[1] += 4;
        draw_text(c, p, "text-anchor=\"middle\" font-size=\"11\" fill=\"white\"",
                  trop_double_text((double)row).text);
    }
}

static void draw_legend(const canvas *c)
{
    static const char *const keys[][2] = {{"fill=\"" PLAN_COLOUR "\"", "the plan"},
                                          {"fill=\"" PATH_COLOUR "\"", "the path taken"},
                                          {"fill=\"" REACHED_COLOUR "\"", "a subgoal reached"},
                                          {"fill=\"" MISSED_COLOUR "\"", "a subgoal missed"}};
    for (int i = 0; i < (c->picture->has_path ? 4 : 1); i++) {
        int x = LEFT + 150 * i;
        fprintf(c->out, "<rect x=\"%d\" y=\"55\" width=\"12\" height=\"12\" %s/>\n", x, keys[i][0]);
        draw_text(c, (point){{x + 18, 66}}, "", keys[i][1]);
    }
}

static trop_status draw(FILE *out, const void *context)
{
    const trop_plan_picture *picture = context;
    canvas c = {out, picture, picture->explanation};
    fit_axes(&c);
    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d "
            "%d\" font-family=\"Helvetica, Arial, sans-serif\" font-size=\"13\" fill=\"#52606d\" "
            "stroke-linejoin=\"round\">\n<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n",
            WIDTH, HEIGHT, WIDTH, HEIGHT);
    draw_text(&c, (point){{LEFT, 36}}, "font-size=\"18\" font-weight=\"bold\" fill=\"#1f2933\"",
              picture->title);
    draw_legend(&c);
    draw_axis(&c, 0);
    draw_axis(&c, 1);
    for (int64_t i = 0; i < c.e->subgoal_count; i++)
        if (is_drawn(&c, &c.e->subgoals[i]))
            draw_subgoal(&c, &c.e->subgoals[i]);
    if (picture->has_path)
        draw_line(&c, path_point, c.e->path_rows, "class=\"path\" stroke=\"" PATH_COLOUR "\"");
    draw_plan(&c);
    draw_text(&c, (point){{LEFT, HEIGHT - 14}}, "font-size=\"12\"", picture->footnote);
    fputs("</svg>\n", out);
    return TROP_OK;
}

trop_status trop_draw_plan(const trop_plan_picture *picture, const char *path)
{
    return trop_write_unsynced(path, draw, picture);
}
