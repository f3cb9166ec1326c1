/* Environments: what they show and accept, and how a program supplies its own. */
#ifndef TROPISM_ENV_H
#define TROPISM_ENV_H

#include <stdbool.h>
#include <stdint.h>

#include "tropism/status.h"

typedef enum {
    TROP_CONTINUOUS = 0, /* Real numbers. */
    TROP_DISCRETE = 1    /* Each entry is a whole number, and names one of a few choices. */
} trop_space_kind;

/* A vector of `size` entries, entry i being from low[i] to high[i], both included. Three choices
 * numbered from -1 are {.kind = TROP_DISCRETE, .size = 1} with low -1 and high 1. */
typedef struct {
    const char *name; /* Of one part of an observation; may be NULL. */
    trop_space_kind kind;
    int32_t size;
    const float *low;  /* NULL means unbounded. */
    const float *high; /* NULL means unbounded. */
} trop_space;

/* Says that a continuous part of the observation is a picture, whose entries are whole numbers
 * from 0 to its `high`, which is 255 at most. They are stored as bytes. */
typedef struct {
    int32_t part; /* Counted from 0. */
    int32_t height, width, channels;
    bool is_channels_first;
} trop_image;

/* What spaces alone do not say. All zero means nothing more. */
typedef struct {
    const trop_image *images; /* In the order of their parts. */
    int32_t image_count;
    /* The observation's last part is continuous, and has an entry for each choice of each discrete
     * entry of the action: 1 if that is legal now, else 0. */
    bool has_mask;
    /* So many entries at the end of a continuous action, but not all, are discrete. */
    int32_t discrete_action_entries;
} trop_structure;

/* What one step did to one copy of an environment; the flags combine. */
enum {
    TROP_TERMINATED = 1, /* The episode reached a state with no future. */
    TROP_TRUNCATED = 2,  /* The episode was cut short, as by a time limit. */
    TROP_RESTARTED = 4,  /* A new episode began, and first_observation shows its start. */
    TROP_LIFE_LOST = 8   /* The episode goes on, but see the option terminal_on_life_loss. */
};

/* Arrays that the library owns and a step fills, with a row for each copy.
 *
 * A copy whose episode ends may restart in the same step. Or it may spend its next step on that:
 * it then ignores the action, and reports TROP_RESTARTED alone and first_observation. */
typedef struct {
    float *observation; /* Where the action led, even if the episode ended there. */
    float *reward;
    uint8_t *outcome;
    float *first_observation;
} trop_env_results;

/* Joins those flags in the step that ends an episode, if the task has goals and this one is met. */
enum { TROP_SUCCEEDED = 16 };

/* Goals to judge, a pair in each row, and room for what a step from anywhere to `achieved` would
 * give if `desired` were its goal. */
typedef struct {
    int32_t count;
    const float *achieved, *desired;
    float *reward;
    uint8_t *outcome; /* TROP_SUCCEEDED if it is met, and TROP_TERMINATED if that is the end. */
} trop_goal_pairs;

/* For an environment whose observation has parts named "achieved_goal" and "desired_goal", which
 * are alike. Each array may be NULL, or has an entry for each of a goal's. */
typedef struct {
    trop_status (*judge)(void *self, const trop_goal_pairs *pairs); /* NULL if it has no goals. */
    const float *thresholds; /* How far off each entry of a subgoal that is reached may be. */
    const bool *is_angle;    /* In radians; compared the short way round. */
    const float *low, *high; /* Where subgoals may lie; NULL means achieved_goal's bounds. */
} trop_env_goals;

/* A picture: rows from the top, with a byte each of red, green and blue for a pixel. */
typedef struct {
    int32_t width, height;
    const uint8_t *pixels;
} trop_frame;

typedef enum {
    TROP_SHOWS_NOTHING = 0,
    TROP_SHOWS_FRAMES = 1,
    TROP_SHOWS_WINDOW = 2 /* Its own, which it keeps up to date as it steps. */
} trop_showing_kind;

/* How an environment can be watched. */
typedef struct {
    trop_showing_kind kind;
    double step_seconds; /* 0 if it does not know. */
} trop_showing;

/* Copies of one environment that step together. An observation is a row that holds its parts one
 * after another. Callbacks that fail call trop_set_error first. */
typedef struct {
    void *self;
    const trop_space *observation_parts;
    int32_t observation_part_count;
    trop_space action;
    /* Starts an episode in every copy. Copy i draws its randomness from seed + i from now on. */
    trop_status (*reset)(void *self, uint64_t seed, float *observations);
    trop_status (*step)(void *self, const float *actions, const trop_env_results *results);
    void (*close)(void *self);

    /* Both may be NULL. If it is to be watched, `show` is called once, before any reset. If that
     * promises frames, `draw` gives copy 0 as it is now, in pixels that last until its next call.
     * After a step that ended an episode it is also asked for that ending, and may give none. */
    trop_status (*show)(void *self, bool may_open_window, trop_showing *out);
    trop_status (*draw)(void *self, bool is_ending, trop_frame *out);

    trop_structure structure;
    trop_env_goals goals;
} trop_vector_env;

typedef struct {
    trop_frame frame;
    double seconds;   /* Until the next picture. */
    bool is_stand_in; /* The environment draws nothing, so these are bars of its observation. */
    int64_t episode;  /* Counted from 0. */
} trop_picture;

/* Is shown what a policy faces at each step, and how each episode ends. A failure stops play. */
typedef struct {
    trop_status (*on_picture)(void *user, const trop_picture *picture);
    void *user;
    double least_seconds;  /* Steps are left out, so that each picture lasts at least this long. */
    bool may_open_window;  /* An environment that then opens one gives no pictures. */
    double enough_seconds; /* Unless 0, episodes that start after so much are played unseen. */
} trop_viewer;

#define TROP_PROVIDER_VERSION 1

/* Opens environments that are not built in; the Python package supplies Gymnasium's this way. */
typedef struct {
    int32_t version; /* TROP_PROVIDER_VERSION */
    void *self;
    /* Fills *out with `copies` copies. args is a NULL-terminated list of "KEY=VALUE". */
    trop_status (*open)(void *self, const char *id, const char *const *args, int32_t copies,
                        trop_vector_env *out);
} trop_env_provider;

/* Names an environment. */
typedef struct {
    const char *id;          /* A built-in id, else the provider's; "gym:ID" forces the latter. */
    const char *const *args; /* NULL, or a NULL-terminated list of "KEY=VALUE". */
    const trop_env_provider *provider; /* May be NULL. */
} trop_env_source;

#endif
