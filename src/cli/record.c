#include "cli/record.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "format/file.h"
#include "format/gif.h"

#define LEAST_PICTURE_SECONDS 0.03
enum { MOST_FRAMES = 20000, ENOUGH_SECONDS = 60 };

typedef struct {
    trop_film *film;
    const trop_play *play;
    trop_gif gif;
    int64_t pictures;
    int rows_drawn;
    double next_due; /* When the live picture should change. */
    bool is_file_open, was_interrupted;
} camera;

static trop_status record(camera *c, const trop_picture *picture)
{
    if (c->pictures >= MOST_FRAMES)
        return TROP_OK;
    c->film->episodes = picture->episode + 1;
    c->film->frames++;
    c->film->seconds += picture->seconds;
    return trop_gif_add(&c->gif, &picture->frame, picture->seconds);
}

static trop_status show_live(camera *c, const trop_picture *picture)
{
    if (!trop_terminal_can_draw())
        return trop_fail(TROP_BAD_INPUT, "--render needs a terminal, or a display for Gymnasium's "
                                         "window; without one, use --record FILE.gif");
    for (double left; (left = c->next_due - trop_seconds()) > 0 && !trop_is_stop_requested();)
        usleep((useconds_t)(1e6 * fmin(left, 0.1)));
    c->next_due = trop_seconds() + picture->seconds;
    return trop_terminal_draw(&picture->frame, &c->rows_drawn);
}

static trop_status on_picture(void *user, const trop_picture *picture)
{
    camera *c = user;
    if (c->pictures == 0 && picture->is_stand_in)
        trop_print(stderr, "note: %s draws nothing, so the bars show its observation\n",
                   c->play->env->id);
    if (c->film->is_live)
        TROP_TRY(show_live(c, picture));
    if (c->film->path)
        TROP_TRY(record(c, picture));
    c->pictures++;
    return TROP_OK;
}

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value;
}

static trop_status roll(camera *c)
{
    const trop_play *p = c->play;
    bool has_display = is_set("DISPLAY") || is_set("WAYLAND_DISPLAY");
    trop_viewer viewer = {on_picture, c, LEAST_PICTURE_SECONDS, has_display && !c->film->path,
                          c->film->is_live ? 0 : ENOUGH_SECONDS};
    return trop_policy_show(p->policy, p->env, p->episodes, p->seed, p->watcher, &viewer, p->score);
}

static trop_status roll_into_file(FILE *out, const void *context)
{
    camera *c = (camera *)context;
    c->gif.out = out;
    c->is_file_open = true;
    trop_status status = roll(c);
    trop_gif_finish(&c->gif);
    c->was_interrupted = status == TROP_INTERRUPTED && c->film->frames > 0;
    return c->was_interrupted ? TROP_OK : status;
}

trop_status trop_film_play(trop_film *film, const trop_play *play)
{
    camera c = {film, play};
    if (!film->path)
        return roll(&c);
    trop_status status = trop_write_atomically(film->path, roll_into_file, &c);
    if (status != TROP_OK)
        return c.is_file_open
                   ? status
                   : trop_fail(
                         TROP_BAD_INPUT,
                         "%s; give --record a file in a folder that exists and can be written",
                         trop_last_error());
    if (c.pictures > MOST_FRAMES)
        trop_print(stderr, "note: the film stops after %d frames, though the episodes went on\n",
                   MOST_FRAMES);
    if (c.was_interrupted)
        return trop_fail(TROP_INTERRUPTED, "interrupted; the film so far is %s", film->path);
    if (film->episodes < play->score->episodes)
        trop_print(stderr,
                   "note: the film has the first %lld of %lld episodes; the score is that of all\n",
                   (long long)film->episodes, (long long)play->score->episodes);
    return TROP_OK;
}
