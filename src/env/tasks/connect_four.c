/* Connect Four against a built-in opponent, whose reply is part of each step. */
#include <string.h>

#include "env/tasks/tasks.h"

enum { COLUMNS = 7, ROWS = 6, CELLS = COLUMNS * ROWS };
enum { AGENT, OPPONENT, PLAYERS };

enum { OPPONENT_NAME, ILLEGAL_LOSES };
static const trop_task_arg args[] = {
    [OPPONENT_NAME] = {TROP_ARG_TEXT, "opponent", "random"},
    [ILLEGAL_LOSES] = {TROP_ARG_FLAG, "illegal_loses", "false"},
    {0},
};

/* A bit for each cell, column by column from the bottom. Columns end in a spare bit, so that no
 * line runs on from one into the next. */
typedef uint64_t cell_set;
enum { UP = 1, RIGHT = ROWS + 1 };

typedef struct {
    cell_set discs[PLAYERS];
    unsigned heights[COLUMNS];
    uint8_t is_opponent_wary;
} game;

static cell_set cell(int column, int row)
{
    bool is_on_board = column >= 0 && column < COLUMNS && row >= 0 && row < ROWS;
    return is_on_board ? (cell_set)1 << (column * RIGHT + row) : 0;
}

static bool has_four(cell_set discs)
{
    static const int lines[] = {UP, RIGHT, RIGHT + UP, RIGHT - UP};
    cell_set fours = 0;
    for (int i = 0; i < 4; i++) {
        cell_set pairs = discs & discs >> lines[i];
        fours |= pairs & pairs >> 2 * lines[i];
    }
    return fours != 0;
}

static bool is_over(const game *g)
{
    return has_four(g->discs[AGENT]) || has_four(g->discs[OPPONENT]) ||
           __builtin_popcountll(g->discs[AGENT] | g->discs[OPPONENT]) == CELLS;
}

static void drop(game *g, int player, int column)
{
    g->discs[player] |= cell(column, (int)g->heights[column]++);
}

/* A wary opponent wins if it can, else blocks, else avoids opening the cell above to a win. */
enum { FULL, OPENS_WIN, PLAIN, BLOCKS, WINS };

static int merit(const game *g, int column)
{
    if (g->heights[column] >= ROWS)
        return FULL;
    int row = (int)g->heights[column];
    if (!g->is_opponent_wary)
        return PLAIN;
    if (has_four(g->discs[OPPONENT] | cell(column, row)))
        return WINS;
    if (has_four(g->discs[AGENT] | cell(column, row)))
        return BLOCKS;
    return has_four(g->discs[AGENT] | cell(column, row + 1)) ? OPENS_WIN : PLAIN;
}

static void play_opponent(game *g, trop_task_context *context)
{
    int best = FULL, count = 0, columns[COLUMNS];
    for (int column = 0; column < COLUMNS; column++) {
        int worth = merit(g, column);
        if (worth > best)
            best = worth, count = 0;
        if (worth == best)
            columns[count++] = column;
    }
    drop(g, OPPONENT, columns[(int)context->uniform(context, 0, count)]);
}

static void observe(const game *g, float *observation)
{
    for (int player = 0; player < PLAYERS; player++)
        for (int row = 0; row < ROWS; row++)
            for (int column = 0; column < COLUMNS; column++)
                *observation++ = (g->discs[player] & cell(column, row)) != 0;
}

static void mask(const void *state, float *legal)
{
    const game *g = state;
    for (int column = 0; column < COLUMNS; column++)
        legal[column] = g->heights[column] < ROWS;
}

static void reset(void *state, trop_task_context *context, float *observation)
{
    game *g = state;
    const char *opponent = context->args[OPPONENT_NAME].text;
    memset(g, 0, sizeof *g);
    g->is_opponent_wary = strcmp(opponent, "wary") == 0;
    if (!g->is_opponent_wary && strcmp(opponent, "random") != 0)
        context->error = "opponent must be random or wary";
    if (context->uniform(context, 0, 1) < 0.5)
        play_opponent(g, context);
    observe(g, observation);
}

static trop_task_result step(void *state, trop_task_context *context, const float *action,
                             float *observation)
{
    game *g = state;
    int column = (int)action[0];
    bool is_legal = g->heights[column] < ROWS;
    if (!is_legal && !context->args[ILLEGAL_LOSES].flag)
        context->error = "an illegal move was played, into a full column; use the action mask, or "
                         "make that a loss with --env-arg illegal_loses=true";
    if (is_legal)
        drop(g, AGENT, column);
    if (is_legal && !is_over(g))
        play_opponent(g, context);
    observe(g, observation);
    bool has_lost = !is_legal || has_four(g->discs[OPPONENT]);
    return (trop_task_result){.reward = (float)(has_four(g->discs[AGENT]) - has_lost),
                              .terminated = has_lost || is_over(g)};
}

static void draw(const void *state, trop_canvas *canvas)
{
    const game *g = state;
    canvas->look_at(canvas, COLUMNS / 2.0, ROWS / 2.0, 10);
    trop_draw_box(canvas, -0.1, -0.1, COLUMNS + 0.2, ROWS + 0.2, TROP_INK);
    for (int column = 0; column < COLUMNS; column++) {
        for (int row = 0; row < ROWS; row++) {
            uint32_t colour = g->discs[AGENT] & cell(column, row)      ? TROP_BLUE
                              : g->discs[OPPONENT] & cell(column, row) ? TROP_ORANGE
                                                                       : TROP_MIST;
            canvas->disc(canvas, column + 0.5, row + 0.5, 0.4, colour);
        }
    }
}

const trop_task trop_connect_four = {
    .version = TROP_TASK_VERSION,
    .observation = {.size = PLAYERS * CELLS},
    .action = TROP_CHOICES(COLUMNS),
    .max_episode_steps = CELLS, /* No game is that long. */
    .args = args,
    .state_bytes = sizeof(game),
    .state_is_plain = true,
    .reset = reset,
    .step = step,
    .mask = mask,
    .draw = draw,
    .step_seconds = 0.5,
};
