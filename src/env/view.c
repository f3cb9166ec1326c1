#include "env/view.h"

#include "env/painter.h"
#include "env/tasks/tasks.h"

#define USUAL_STEP_SECONDS (1 / 30.0)
enum { MOST_BARS = 64 };

struct trop_view {
    trop_viewer viewer;
    trop_showing showing;
    int64_t stride;            /* Steps from one picture to the next. */
    double reaches[MOST_BARS]; /* The largest size that each unbounded entry has had. */
    trop_painter painter;
};

trop_status trop_view_start(trop_env *env, const trop_viewer *viewer)
{
    if (!viewer->on_picture)
        return trop_fail(TROP_BAD_INPUT, "the viewer has no on_picture function; set one");
    struct trop_view *view = TROP_NEW(&env->arena, struct trop_view, 1);
    TROP_TRY(env->arena.status);
    view->viewer = *viewer;
    trop_showing *showing = &view->showing;
    if (env->vector.show)
        TROP_TRY(env->vector.show(env->vector.self, viewer->may_open_window, showing));
    if (showing->kind == TROP_SHOWS_FRAMES && !env->vector.draw)
        return trop_fail(TROP_BAD_INPUT, "%s promises frames, but has no draw function", env->id);
    if (!isfinite(showing->step_seconds) || showing->step_seconds <= 0)
        showing->step_seconds = USUAL_STEP_SECONDS;
    double steps = ceil(viewer->least_seconds / showing->step_seconds - 1e-9);
    view->stride = (int64_t)fmin(fmax(steps, 1), INT32_MAX);
    env->view = showing->kind == TROP_SHOWS_WINDOW ? NULL : view;
    return TROP_OK;
}

/* From -1 to 1: as a share of the entry's larger bound, or else of its largest size so far. */
static double bar_height(const trop_space *part, int i, double value, double *reach)
{
    *reach = fmax(fmax(*reach, 1), fabs(value));
    if (!trop_space_is_bounded(part, i) || part->low[i] == part->high[i])
        return value / *reach;
    return trop_clamp(value / fmaxf(fabsf(part->low[i]), fabsf(part->high[i])), -1, 1);
}

static trop_frame draw_bars(const trop_env *env)
{
    struct trop_view *view = env->view;
    trop_frame frame = trop_painter_start(&view->painter);
    trop_canvas *canvas = &view->painter.canvas;
    int count = TROP_MIN(env->spaces.observation_size, MOST_BARS), bar = 0;
    double pitch = fmin(3.0 / count, 0.4);
    canvas->look_at(canvas, 0, 0, 3.3);
    for (const trop_space *part = env->spaces.parts; bar < count; part++) {
        for (int i = 0; i < part->size && bar < count; i++, bar++) {
            double left = pitch * (bar + 0.1 - count / 2.0), right = left + 0.8 * pitch;
            double y = bar_height(part, i, env->observation[bar], &view->reaches[bar]);
            const double track[] = {left, -1, right, -1, right, 1, left, 1};
            const double filled[] = {left, 0, right, 0, right, y, left, y};
            canvas->polygon(canvas, track, 4, TROP_MIST);
            canvas->polygon(canvas, filled, 4, y < 0 ? TROP_ORANGE : TROP_BLUE);
        }
    }
    return frame;
}

static trop_status fetch_frame(const trop_env *env, trop_frame *frame)
{
    TROP_TRY(env->vector.draw(env->vector.self, frame));
    if (!frame->pixels || TROP_MIN(frame->width, frame->height) < 1 ||
        TROP_MAX(frame->width, frame->height) > TROP_LONGEST_FRAME_SIDE)
        return trop_fail(TROP_FAILED,
                         "%s drew a frame of %d by %d pixels, but each side must be from 1 to %d",
                         env->id, frame->width, frame->height, TROP_LONGEST_FRAME_SIDE);
    return TROP_OK;
}

trop_status trop_view_step(const trop_env *env)
{
    const struct trop_view *view = env->view;
    if ((env->steps - 1) % view->stride != 0)
        return TROP_OK;
    trop_picture picture = {.seconds = (double)view->stride * view->showing.step_seconds,
                            .is_stand_in = view->showing.kind != TROP_SHOWS_FRAMES};
    if (picture.is_stand_in)
        picture.frame = draw_bars(env);
    else
        TROP_TRY(fetch_frame(env, &picture.frame));
    return view->viewer.on_picture(view->viewer.user, &picture);
}
