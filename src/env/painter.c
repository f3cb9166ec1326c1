/* Every shape is an outline with a radius: a disc has one corner, and a line two. A pixel takes as
 * much of the colour as its distance from the shape says that it is covered. */
#include "env/painter.h"

#include "base/maths.h"

typedef struct {
    double x, y;
} point;

typedef struct {
    const double *corners;
    int count;
    double radius;
} shape;

static point corner(const shape *s, int i)
{
    return (point){s->corners[2 * i], s->corners[2 * i + 1]};
}

static double squared_distance(point p, point a, point b)
{
    double dx = b.x - a.x, dy = b.y - a.y, length = dx * dx + dy * dy;
    double along = length > 0 ? ((p.x - a.x) * dx + (p.y - a.y) * dy) / length : 0;
    along = TROP_MIN(TROP_MAX(along, 0), 1);
    double x = a.x + along * dx - p.x, y = a.y + along * dy - p.y;
    return x * x + y * y;
}

/* Negative inside, which is where a ray to the right crosses an odd number of edges. */
static double distance_from(const shape *s, point p)
{
    if (s->count <= 2)
        return sqrt(squared_distance(p, corner(s, 0), corner(s, s->count - 1))) - s->radius;
    double nearest = INFINITY;
    bool is_inside = false;
    for (int i = 0, before = s->count - 1; i < s->count; before = i++) {
        point a = corner(s, before), b = corner(s, i);
        double squared = squared_distance(p, a, b);
        nearest = TROP_MIN(nearest, squared);
        if ((a.y > p.y) != (b.y > p.y) && p.x < a.x + (p.y - a.y) / (b.y - a.y) * (b.x - a.x))
            is_inside = !is_inside;
    }
    return is_inside ? -sqrt(nearest) : sqrt(nearest);
}

static void blend(uint8_t *pixel, uint32_t colour, double cover)
{
    for (int i = 0; i < 3; i++)
        pixel[i] =
            (uint8_t)lround(pixel[i] + cover * ((int)(colour >> (16 - 8 * i) & 0xFF) - pixel[i]));
}

/* The pixel that lies this far from the middle of `size`, or the nearest edge. */
static int pixel_at(double from_middle, int size)
{
    return (int)fmin(fmax(size / 2.0 + from_middle, 0), size);
}

static void paint(trop_canvas *canvas, const shape *s, uint32_t colour)
{
    trop_painter *painter = (trop_painter *)canvas;
    const double scale = painter->pixels_per_unit, margin = s->radius * scale + 2;
    point least = {INFINITY, INFINITY}, most = {-INFINITY, -INFINITY};
    for (int i = 0; i < s->count; i++) {
        point p = {(corner(s, i).x - painter->middle_x) * scale,
                   (painter->middle_y - corner(s, i).y) * scale};
        if (!isfinite(p.x + p.y + margin))
            return;
        least = (point){fmin(least.x, p.x - margin), fmin(least.y, p.y - margin)};
        most = (point){fmax(most.x, p.x + margin), fmax(most.y, p.y + margin)};
    }
    int left = pixel_at(least.x, TROP_CANVAS_WIDTH), right = pixel_at(most.x, TROP_CANVAS_WIDTH);
    int top = pixel_at(least.y, TROP_CANVAS_HEIGHT), bottom = pixel_at(most.y, TROP_CANVAS_HEIGHT);
    for (int row = top; row < bottom; row++) {
        for (int column = left; column < right; column++) {
            point p = {painter->middle_x + (column + 0.5 - TROP_CANVAS_WIDTH / 2.0) / scale,
                       painter->middle_y - (row + 0.5 - TROP_CANVAS_HEIGHT / 2.0) / scale};
            double cover = 0.5 - distance_from(s, p) * scale;
            if (cover > 0)
                blend(painter->pixels[row][column], colour, TROP_MIN(cover, 1));
            else /* The next pixels are too far away as well. */
                column += (int)fmin(-cover, TROP_CANVAS_WIDTH);
        }
    }
}

static void look_at(trop_canvas *canvas, double x, double y, double width)
{
    trop_painter *painter = (trop_painter *)canvas;
    painter->middle_x = x;
    painter->middle_y = y;
    painter->pixels_per_unit = width > 0 ? TROP_CANVAS_WIDTH / width : NAN;
}

static void line(trop_canvas *canvas, double x1, double y1, double x2, double y2, double thickness,
                 uint32_t colour)
{
    paint(canvas, &(shape){(const double[]){x1, y1, x2, y2}, 2, thickness / 2}, colour);
}

static void disc(trop_canvas *canvas, double x, double y, double radius, uint32_t colour)
{
    paint(canvas, &(shape){(const double[]){x, y}, 1, radius}, colour);
}

static void polygon(trop_canvas *canvas, const double *corners, int corner_count, uint32_t colour)
{
    paint(canvas, &(shape){corners, corner_count, 0}, colour);
}

void trop_painter_start(trop_painter *painter)
{
    painter->canvas = (trop_canvas){NULL, look_at, line, disc, polygon};
    look_at(&painter->canvas, 0, 0, 3);
    memset(painter->pixels, 0xFF, sizeof painter->pixels);
}
