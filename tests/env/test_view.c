#include "env/helpers.h"
#include "env/painter.h"
#include "env/view.h"
#include "tropism/policy.h"
#include "tropism/task_provider.h"

enum { RED = 0xFF0000, BLUE = 0x0000FF, WHITE = 0xFFFFFF, MOST_PICTURES = 16 };

static trop_painter painter;

static uint32_t colour_at(const trop_frame *frame, int column, int row)
{
    const uint8_t *pixel = frame->pixels + 3 * ((size_t)row * frame->width + column);
    return (uint32_t)(pixel[0] << 16 | pixel[1] << 8 | pixel[2]);
}

/* In pixels, of a colour that has no green. */
static double painted_area(const trop_frame *frame)
{
    double area = 0;
    for (int i = 0; i < frame->width * frame->height; i++)
        area += 1 - frame->pixels[3 * i + 1] / 255.0;
    return area;
}

TEST(shapes_have_the_areas_that_geometry_gives)
{
    trop_canvas *canvas = &painter.canvas;
    trop_frame frame = trop_painter_frame(&painter);
    const double unit_square = 200 * 200, tolerance = 0.001;
    trop_painter_start(&painter);
    canvas->disc(canvas, 0.3, -0.2, 0.5, RED);
    assert_near(painted_area(&frame) / unit_square, M_PI / 4, tolerance);

    trop_painter_start(&painter);
    canvas->line(canvas, -0.6, -0.8, 0.6, 0.8, 0.2, RED);
    assert_near(painted_area(&frame) / unit_square, 2 * 0.2 + M_PI * 0.01, tolerance);

    trop_painter_start(&painter);
    const double arrowhead[] = {-1, -0.5, 0, 0.9, 1, -0.5, 0, 0};
    canvas->polygon(canvas, arrowhead, 4, RED);
    assert_near(painted_area(&frame) / unit_square, 1.4 - 0.5, tolerance);
}

TEST(y_points_up_and_later_shapes_cover_earlier_ones)
{
    trop_canvas *canvas = &painter.canvas;
    trop_frame frame = trop_painter_frame(&painter);
    trop_painter_start(&painter);
    canvas->look_at(canvas, 100, 50, 60);
    canvas->disc(canvas, 120, 60, 5, RED);
    canvas->disc(canvas, 120, 60, 1, BLUE);
    assert_int_equal(colour_at(&frame, 500, 100), BLUE);
    assert_int_equal(colour_at(&frame, 530, 100), RED);
    assert_int_equal(colour_at(&frame, 500, 300), WHITE);
}

TEST(wild_shapes_are_clipped_or_left_out)
{
    trop_canvas *canvas = &painter.canvas;
    trop_frame frame = trop_painter_frame(&painter);
    trop_painter_start(&painter);
    canvas->disc(canvas, NAN, 0, 1, RED);
    canvas->disc(canvas, 0, 0, INFINITY, RED);
    canvas->disc(canvas, 0, 0, -1, RED);
    canvas->line(canvas, 1e30, 0, 2e30, 0, 1, RED);
    canvas->polygon(canvas, NULL, 0, RED);
    canvas->look_at(canvas, 0, 0, 0);
    canvas->disc(canvas, 0, 0, 1, RED);
    assert_near(painted_area(&frame), 0, 0);
    canvas->look_at(canvas, 0, 0, 1);
    canvas->disc(canvas, 0, 0, 1e12, RED);
    assert_near(painted_area(&frame), frame.width * frame.height, 0);
}

typedef struct {
    int count, stand_ins;
    double areas[MOST_PICTURES], seconds[MOST_PICTURES];
    uint64_t checksums[MOST_PICTURES];
} album;

static trop_status keep(void *user, const trop_picture *picture)
{
    album *a = user;
    if (a->count == MOST_PICTURES)
        return trop_fail(TROP_INTERRUPTED, "the album is full");
    const trop_frame *frame = &picture->frame;
    for (int i = 0; i < 3 * frame->width * frame->height; i++)
        a->checksums[a->count] = a->checksums[a->count] * 31 + frame->pixels[i];
    a->stand_ins += picture->is_stand_in;
    a->areas[a->count] = painted_area(frame);
    a->seconds[a->count++] = picture->seconds;
    return TROP_OK;
}

TEST(every_built_in_task_draws_something_that_moves)
{
    for (size_t i = 0; trop_builtin_id(i); i++) {
        album a = {0};
        trop_score score;
        trop_status status =
            trop_policy_show(NULL, &(trop_env_source){trop_builtin_id(i)}, MOST_PICTURES, 0, NULL,
                             &(trop_viewer){keep, &a}, &score);
        assert_fails(status, TROP_INTERRUPTED, "the album is full");
        int changes = 0;
        for (int p = 1; p < a.count; p++)
            changes += a.checksums[p] != a.checksums[p - 1];
        if (a.stand_ins > 0 || a.areas[0] < 100 || changes == 0)
            fail_msg("%s must draw its state; give its trop_task a draw function",
                     trop_builtin_id(i));
    }
}

static void reset_counter(void *state, trop_task_context *context, float *observation)
{
    (void)context;
    *observation = *(float *)state = 1;
}

static trop_task_result step_counter(void *state, trop_task_context *context, const float *action,
                                     float *observation)
{
    (void)context;
    *observation = ++*(float *)state;
    return (trop_task_result){.reward = *action, .terminated = *observation == 6};
}

/* Covers a thousand pixels for each count. */
static void draw_counter(const void *state, trop_canvas *canvas)
{
    canvas->look_at(canvas, 0, 0, TROP_CANVAS_WIDTH);
    canvas->disc(canvas, 0, 0, sqrt(1000 * *(const float *)state / M_PI), RED);
}

static const trop_task counter = {
    .version = TROP_TASK_VERSION,
    .observation = {.size = 1},
    .action = {.size = 1, .low = FLOATS(-1), .high = FLOATS(1)},
    .state_bytes = sizeof(float),
    .reset = reset_counter,
    .step = step_counter,
    .draw = draw_counter,
    .step_seconds = 0.01,
};

TEST(a_viewer_sees_starts_spaced_steps_and_endings_and_changes_no_score)
{
    trop_env_provider provider = trop_task_provider(&counter);
    trop_env_source source = {"counter", .provider = &provider};
    album a = {0};
    trop_score shown, unseen;
    assert_ok(trop_policy_show(NULL, &source, 2, 7, NULL, &(trop_viewer){keep, &a, 0.015}, &shown));
    assert_ok(trop_policy_evaluate(NULL, &source, 2, 7, NULL, &unseen));
    assert_memory_equal(&shown, &unseen, sizeof shown);

    const double counts[] = {1, 3, 5, 6, 1, 3, 5, 6};
    assert_int_equal(a.count, TROP_COUNT(counts));
    for (int p = 0; p < a.count; p++) {
        assert_near(a.areas[p] / 1000, counts[p], 0.01);
        assert_near(a.seconds[p], counts[p] == 6 ? 0.5 : 0.02, 1e-12);
    }
}

TEST(a_task_that_draws_nothing_is_shown_as_bars)
{
    trop_task plain = counter;
    plain.draw = NULL;
    trop_env_provider provider = trop_task_provider(&plain);
    trop_env_source source = {"counter", .provider = &provider};
    album a = {0};
    trop_score score;
    assert_ok(trop_policy_show(NULL, &source, 2, 0, NULL, &(trop_viewer){keep, &a}, &score));
    assert_int_equal(a.stand_ins, 12);
    /* The first episode set the scale, so in the second the bar grows evenly. */
    double rise = a.areas[7] - a.areas[6];
    assert_true(rise > 100);
    assert_near((a.areas[11] - a.areas[6]) / rise, 5, 0.1);
    assert_fails(trop_policy_show(NULL, &source, 1, 0, NULL, &(trop_viewer){0}, &score),
                 TROP_BAD_INPUT, "on_picture");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shapes_have_the_areas_that_geometry_gives),
        cmocka_unit_test(y_points_up_and_later_shapes_cover_earlier_ones),
        cmocka_unit_test(wild_shapes_are_clipped_or_left_out),
        cmocka_unit_test(every_built_in_task_draws_something_that_moves),
        cmocka_unit_test(a_viewer_sees_starts_spaced_steps_and_endings_and_changes_no_score),
        cmocka_unit_test(a_task_that_draws_nothing_is_shown_as_bars),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
