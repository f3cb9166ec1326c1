#include "cli/progress.h"

#include <math.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/actors_table.h"
#include "cli/command.h"
#include "cli/terminal.h"

enum {
    LINES_PER_RUN = 10,
    LONGEST_SILENCE = 30,
    WIDEST_BAR = 30,
    NARROWEST_BAR = 10,
    MOST_TABLE_LINES = 40,
    LINE_BYTES = 512
};

static trop_remote_display *diverted;

static trop_numeral duration(double seconds)
{
    trop_numeral numeral;
    long whole = (long)ceil(fmin(seconds, 1e9));
    if (whole >= 3600)
        snprintf(numeral.text, sizeof numeral.text, "%ldh%02ldm", whole / 3600, whole / 60 % 60);
    else if (whole >= 60)
        snprintf(numeral.text, sizeof numeral.text, "%ldm%02lds", whole / 60, whole % 60);
    else
        snprintf(numeral.text, sizeof numeral.text, "%lds", whole);
    return numeral;
}

static double share_done(const trop_progress *p)
{
    return p->total_steps > 0 ? fmin(1, (double)p->steps / (double)p->total_steps) : 1;
}

static void append_figures(char *line, const trop_progress *p, bool has_rate)
{
    trop_append(line, LINE_BYTES, "%s/%s", trop_short_count((double)p->steps).text,
                trop_short_count((double)p->total_steps).text);
    if (has_rate && p->seconds > 0 && p->steps > 0)
        trop_append(line, LINE_BYTES, "  %s steps/s",
                    trop_short_count((double)p->steps / p->seconds).text);
    if (!isnan(p->recent_return))
        trop_append(line, LINE_BYTES, "  return %.*f", trop_decimals(p->recent_return),
                    p->recent_return);
    else if (p->held_out_error > 0)
        trop_append(line, LINE_BYTES, "  held-out error %.3g", p->held_out_error);
}

static void append_time_left(char *line, const trop_progress *p)
{
    if (p->steps > 0 && p->steps < p->total_steps)
        trop_append(line, LINE_BYTES, "  %s left",
                    duration(p->seconds * (1 / share_done(p) - 1)).text);
}

static void append_sparkline(char *line, trop_display *display, const trop_progress *p, int cells)
{
    static const char *const levels[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    int now = (int)fmin(share_done(p) * TROP_SPARK_CELLS, TROP_SPARK_CELLS - 1);
    for (int i = now; i >= 0 && (i == now || isnan(display->returns[i])); i--)
        display->returns[i] = p->recent_return;
    double least = INFINITY, most = -INFINITY;
    for (int i = 0; i <= now; i++) {
        least = fmin(least, display->returns[i]);
        most = fmax(most, display->returns[i]);
    }
    int stride = TROP_SPARK_CELLS / cells, first = now % stride;
    for (int i = first; i <= now && least <= most; i += stride) {
        double height = most > least ? (display->returns[i] - least) / (most - least) : 0;
        trop_append(line, LINE_BYTES, "%s%s", i > first ? "" : " ",
                    levels[lround(fmax(0, height) * 7)]);
    }
}

/* Whether a part this wide fits beside the narrowest bar; if so, it takes that room. */
static bool fits(int *room, int width)
{
    bool has_room = *room - width >= NARROWEST_BAR;
    *room -= has_room ? width : 0;
    return has_room;
}

static void draw_bar(trop_display *display, const trop_progress *p, bool is_last)
{
    enum { FIGURES_WIDTH = 42, RATE_WIDTH = 15, HALF_SPARK = TROP_SPARK_CELLS / 2 };
    int room = trop_terminal_measure().columns - FIGURES_WIDTH;
    bool has_rate = fits(&room, RATE_WIDTH);
    int cells = has_rate && fits(&room, HALF_SPARK + 1) ? HALF_SPARK : 0;
    cells += cells && fits(&room, HALF_SPARK) ? HALF_SPARK : 0;
    int width = room > WIDEST_BAR ? WIDEST_BAR : room >= NARROWEST_BAR ? room : 0;
    char line[LINE_BYTES] = "";
    for (int i = 0; i < width; i++)
        trop_append(line, sizeof line, "%s%s", i < (int)(share_done(p) * width) ? "█" : "░",
                    i + 1 < width ? "" : " ");
    append_figures(line, p, has_rate);
    if (cells > 0)
        append_sparkline(line, display, p, cells);
    if (!is_last)
        append_time_left(line, p);
    /* Wrapping is off meanwhile, so that a narrow terminal cuts the line and does not scroll. */
    fprintf(stderr, "\r\033[?7l%s\033[J", line);
    int below = trop_print_actors(display->agent, trop_terminal_measure().rows - 2);
    if (below && !is_last)
        fprintf(stderr, "\033[%dA", below);
    fprintf(stderr, "\033[?7h%s", is_last ? "\n" : "");
}

static void print_line(trop_display *display, const trop_progress *p, bool is_last)
{
    char line[LINE_BYTES] = "";
    append_figures(line, p, true);
    if (!isnan(p->eval_return))
        trop_append(line, sizeof line, "  eval %.*f", trop_decimals(p->eval_return),
                    p->eval_return);
    if (!is_last)
        append_time_left(line, p);
    fputs(line, stderr);
    if (is_last)
        trop_print_actors(display->agent, MOST_TABLE_LINES);
    fputc('\n', stderr);
    display->shown_steps = p->steps;
    display->shown_at = trop_seconds();
}

static bool on_progress(void *user, const trop_progress *p)
{
    trop_display *display = user;
    bool has_news = p->steps > display->shown_steps + p->total_steps / LINES_PER_RUN ||
                    trop_seconds() > display->shown_at + LONGEST_SILENCE;
    if (display->style == TROP_SHOW_BAR)
        draw_bar(display, p, false);
    else if (display->style == TROP_SHOW_LINES && has_news)
        print_line(display, p, false);
    if (diverted)
        diverted->progress = *p;
    return !(diverted && diverted->must_stop) && !trop_is_stop_requested();
}

trop_watcher trop_display_start(trop_display *display, bool is_quiet)
{
    *display = (trop_display){.shown_at = trop_seconds()};
    if (diverted)
        diverted->has_begun = true;
    else if (!is_quiet)
        display->style = trop_terminal_can_draw() ? TROP_SHOW_BAR : TROP_SHOW_LINES;
    for (int i = 0; i < TROP_SPARK_CELLS; i++)
        display->returns[i] = NAN;
    return (trop_watcher){on_progress, display};
}

void trop_display_finish(trop_display *display, const trop_progress *progress)
{
    if (diverted)
        diverted->progress = *progress;
    else if (display->style == TROP_SHOW_BAR)
        draw_bar(display, progress, true);
    else if (display->style == TROP_SHOW_LINES)
        print_line(display, progress, true);
    display->style = TROP_SHOW_NOTHING;
}

void trop_display_make_way(const trop_display *display)
{
    if (display->style == TROP_SHOW_BAR)
        fputs("\r\033[J", stderr);
}

void trop_display_divert(trop_remote_display *remote)
{
    diverted = remote;
}
