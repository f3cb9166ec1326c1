#include "env/view.h"

#include "env/painter.h"
#include "env/tasks/tasks.h"

#define USUAL_STEP_SECONDS (1 / 30.0)
#define ENDING_SECONDS 0.5 /* A pause, which sets episodes apart. */
enum { MOST_BARS = 64 };

struct trop_view {
    trop_viewer viewer;
    trop_showing showing;
    int64_t stride;            /* Steps from one picture to the next. */
    double reaches[MOST_BARS]; /* The largest size that each entry has had. */
    int64_t episode, episode_steps;
    double seconds_shown;
    bool has_shown_enough;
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

/* As a share of the entry's largest size so far, or of 1, or of its bounds if they are less. */
static double bar_height(const trop_space *part, int i, double value, double *reach)
{
    double least = fmin(1, fmaxf(fabsf(part->low[i]), fabsf(part->high[i])));
    *reach = fmax(fmax(*reach, least), fabs(value));
    return *reach > 0 ? value / *reach : 0;
}

static trop_frame draw_bars(const trop_env *env, const float *observation)
{
    struct trop_view *view = env->view;
    trop_painter_start(&view->painter);
    trop_canvas *canvas = &view->painter.canvas;
    int count = TROP_MIN(env->spaces.observation_size, MOST_BARS), bar = 0;
    double pitch = fmin(3.0 / count, 0.4);
    canvas->look_at(canvas, 0, 0, 3.3);
    for (const trop_space *part = env->spaces.parts; bar < count; part++) {
        for (int i = 0; i < part->size && bar < count; i++, bar++) {
            double left = pitch * (bar + 0.1 - count / 2.0), right = left + 0.8 * pitch;
            double y = bar_height(part, i, observation[bar], &view->reaches[bar]);
            const double track[] = {left, -1, right, -1, right, 1, left, 1};
            const double filled[] = {left, 0, right, 0, right, y, left, y};
            canvas->polygon(canvas, track, 4, TROP_MIST);
            canvas->polygon(canvas, filled, 4, y < 0 ? TROP_ORANGE : TROP_BLUE);
        }
    }
    canvas->line(canvas, -pitch * count / 2, 0, pitch * count / 2, 0, 0.012, TROP_INK);
    return trop_painter_frame(&view->painter);
}

static trop_status check_frame(const trop_env *env, const trop_frame *frame)
{
    if (!frame->pixels || TROP_MIN(frame->width, frame->height) < 1 ||
        TROP_MAX(frame->width, frame->height) > TROP_LONGEST_FRAME_SIDE)
        return trop_fail(TROP_FAILED,
                         "%s drew a frame of %d by %d pixels, but each side must be from 1 to %d",
                         env->id, frame->width, frame->height, TROP_LONGEST_FRAME_SIDE);
    return TROP_OK;
}

static trop_status show(const trop_env *env, bool is_ending, double seconds)
{
    struct trop_view *view = env->view;
    if (view->has_shown_enough)
        return TROP_OK;
    trop_picture picture = {.seconds = seconds,
                            .episode = view->episode,
                            .is_stand_in = view->showing.kind != TROP_SHOWS_FRAMES};
    if (picture.is_stand_in)
        picture.frame = draw_bars(env, is_ending ? env->results.observation : env->observation);
    else
        TROP_TRY(env->vector.draw(env->vector.self, is_ending, &picture.frame));
    if (is_ending && !picture.frame.pixels)
        return TROP_OK;
    TROP_TRY(check_frame(env, &picture.frame));
    view->seconds_shown += seconds;
    return view->viewer.on_picture(view->viewer.user, &picture);
}

trop_status trop_view_before_step(const trop_env *env)
{
    struct trop_view *view = env->view;
    if (view->episode_steps++ % view->stride != 0)
        return TROP_OK;
    return show(env, false, (double)view->stride * view->showing.step_seconds);
}

trop_status trop_view_after_step(const trop_env *env)
{
    if (!trop_ends_episode(env->results.outcome[0]))
        return TROP_OK;
    struct trop_view *view = env->view;
    TROP_TRY(show(env, true, fmax(ENDING_SECONDS, view->viewer.least_seconds)));
    view->episode++;
    view->episode_steps = 0;
    double enough = view->viewer.enough_seconds;
    view->has_shown_enough = enough > 0 && view->seconds_shown >= enough;
    return TROP_OK;
}
