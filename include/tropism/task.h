/* Your own environment in C. Describe one copy of it; tropism runs as many as it needs, seeds
 * them, restarts them and applies the time limit. This header needs no other, and no library:
 *
 *     cc -O2 -shared -fPIC my_task.c -o my_task.so -lm
 *     tropism check my_task.so
 *     tropism train sac my_task.so
 *
 * To link a task into your program instead, see task_provider.h. */
#ifndef TROPISM_TASK_H
#define TROPISM_TASK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TROP_TASK_VERSION 2

/* A vector of `size` entries, entry i being from low[i] to high[i], both included. */
typedef struct {
    int32_t size;
    const float *low;  /* NULL means unbounded. */
    const float *high; /* NULL means unbounded. */
    bool is_discrete;  /* Each entry is a whole number, and names one of a few choices. */
} trop_task_space;

/* One stretch of an observation: either a space, or an image. */
typedef struct {
    const char *name;
    trop_task_space space;
    /* Rows from the top, with the channels of a pixel side by side: whole numbers from 0 to 255. */
    struct {
        int32_t height, width, channels;
    } image;
} trop_task_part;

typedef enum { TROP_ARG_NUMBER, TROP_ARG_FLAG, TROP_ARG_TEXT } trop_task_arg_type;

/* Something that users may set with --env-arg NAME=VALUE. */
typedef struct {
    trop_task_arg_type type;
    const char *name;
    const char *fallback; /* The default, as a user would type it. */
    double least, most;   /* Of a number. */
} trop_task_arg;

typedef union {
    double number;
    bool flag;
    const char *text;
} trop_task_value;

/* What tropism lends to one call of reset or step. */
typedef struct trop_task_context {
    const trop_task_value *args; /* In the order of the task's args. */
    /* The copy's seeded random numbers: from [low, high), and with mean 0 and deviation 1. */
    double (*uniform)(struct trop_task_context *context, double low, double high);
    double (*normal)(struct trop_task_context *context);
    const char *error; /* Point it at text that outlives the call, to stop the run. */
} trop_task_context;

typedef struct {
    float reward;
    bool terminated; /* The episode reached a state with no future: a crash, or the goal. */
    bool truncated;  /* The episode is cut short, though it could have gone on. */
} trop_task_result;

/* What tropism lends to one call of draw: a white picture, 3 wide by 2 high. Lengths are in the
 * task's own units, y points up, a colour is 0xRRGGBB, and later shapes cover earlier ones. */
typedef struct trop_canvas {
    const trop_task_value *args;
    /* Puts (x, y) in the middle of a picture this wide. It starts as (0, 0) and 3. */
    void (*look_at)(struct trop_canvas *canvas, double x, double y, double width);
    /* With round ends. */
    void (*line)(struct trop_canvas *canvas, double x1, double y1, double x2, double y2,
                 double thickness, uint32_t colour);
    void (*disc)(struct trop_canvas *canvas, double x, double y, double radius, uint32_t colour);
    /* corners holds x, y, x, y and so on. */
    void (*polygon)(struct trop_canvas *canvas, const double *corners, int corner_count,
                    uint32_t colour);
} trop_canvas;

/* For a task with parts named "achieved_goal" and "desired_goal", which are alike. tropism judges
 * each step by them, and adds that reward to the step's own, which should be 0. Each array may be
 * NULL, or has an entry for each of a goal's. */
typedef struct {
    /* A goal is reached when no entry is further off than this. That earns 0, and a miss -1. */
    const float *thresholds;
    const bool *is_angle;    /* In radians; compared the short way round. */
    const float *low, *high; /* Where subgoals may lie; NULL means achieved_goal's bounds. */
    bool ends_episode;       /* Once it is reached. */
    /* May be NULL. Judges in place of the thresholds, also goals that were never set: gives the
     * reward, and returns whether the goal is reached. */
    bool (*judge)(const trop_task_value *args, const float *achieved, const float *desired,
                  float *reward);
} trop_task_goal;

enum { TROP_TASK_ROOM_BYTES = 4096 };

typedef struct trop_task {
    int32_t version; /* TROP_TASK_VERSION */
    trop_task_space observation;
    trop_task_space action;
    int32_t max_episode_steps; /* 0 means no limit. */
    const trop_task_arg *args; /* NULL, or a list that ends with {0}. */

    /* Each copy has this much memory, which is zero before its first reset. */
    size_t state_bytes;
    /* Says that the state holds no pointer or handle, and that the task keeps nothing elsewhere.
     * Checkpoints then include it, and a resumed run goes on in mid-episode. Copies may
     * then also step at the same time, on several threads. */
    bool state_is_plain;

    /* Both write every entry of the observation. */
    void (*reset)(void *state, trop_task_context *context, float *observation);
    trop_task_result (*step)(void *state, trop_task_context *context, const float *action,
                             float *observation);
    /* May be NULL. Frees what the state points to; the copy may never have been reset. */
    void (*close)(void *state);

    /* May be NULL; a film then shows the observation as bars. */
    void (*draw)(const void *state, trop_canvas *canvas);
    double step_seconds; /* How long a step lasts in a film; 0 means a thirtieth of a second. */

    /* NULL, or in place of `observation` its parts in order, as a list that ends with {0}. */
    const trop_task_part *parts;
    /* So many entries at the end of a continuous action, but not all, are discrete. */
    int32_t discrete_action_entries;
    /* May be NULL. `legal` has a 1 for each choice of each discrete entry of the action. Sets those
     * that must not be taken now to 0. */
    void (*mask)(const void *state, float *legal);

    const trop_task_goal *goal; /* May be NULL. */
    /* May be NULL. Changes the spaces or the goal in a copy of this struct, to suit the args. They
     * may point into `room`: TROP_TASK_ROOM_BYTES zeros that last. Returns NULL, or an error. */
    const char *(*fit_to_args)(struct trop_task *task, const trop_task_value *args, void *room);
} trop_task;

#ifdef __cplusplus
extern "C" {
#endif

/* The one function that a shared object defines. The task must outlive the call. */
__attribute__((visibility("default"))) const trop_task *trop_task_entry(void);

#ifdef __cplusplus
}
#endif

#endif
