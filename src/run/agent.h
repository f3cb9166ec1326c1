/* An agent is the parts of one run, put together. build.c builds it, runner.c drives it,
 * assess.c scores it, report.c logs it, keeping.c saves it, and resume.c brings it back. */
#ifndef TROP_RUN_AGENT_H
#define TROP_RUN_AGENT_H

#include "algo/logged.h"
#include "run/best.h"
#include "run/curve.h"
#include "run/evaluate.h"
#include "run/folder.h"
#include "run/options.h"
#include "run/replay_files.h"
#include "run/teacher.h"
#include "tropism/agent.h"

enum { TROP_MOST_TAGS = 32 + TROP_MOST_METRICS };

/* The origins of an environment that is only spaces. */
#define TROP_OWN_LOOP "none"
#define TROP_ONLY_DATA "data"

typedef struct {
    const trop_dataset *set; /* NULL if there is none. */
    trop_dataset *opened;    /* The same, unless it is the caller's. */
    bool is_copied;          /* Into each folder that holds the run. */
    bool is_offline;         /* The agent never acts, and its steps are updates. */
    char checksum[9];
} trop_run_data;

struct trop_agent {
    trop_store store;
    trop_options *options;
    trop_run_options run;
    trop_env_source source;
    trop_run_data data;
    trop_teaching teaching;

    trop_pool *pool; /* NULL on one thread. */
    trop_env *env;
    bool has_env_failed; /* In mid-step, so its episodes cannot go on. */
    bool is_whole;       /* In spite of the failure that has just ended training. */
    bool has_acted;      /* In a loop that the caller owns: an action awaits its results. */
    trop_policy *policy;
    trop_policy *acting_policy; /* The same, or a copy on the CPU of a GPU's. */
    trop_learner *learner;
    trop_actor actor;       /* With a crew it never acts, but keeps the count of steps. */
    struct trop_crew *crew; /* NULL unless it learns from many actors. */
    int64_t horizon;        /* 0 until training starts. */
    int64_t actor_round;    /* The learner's round that the actor has caught up with. */

    trop_episodes episodes;
    trop_evaluator evaluator; /* Opened when it is first needed. */
    int64_t evaluations;
    int64_t evaluated_at, logged_at; /* In steps. */
    trop_best best;                  /* Of those evaluated while the run had this folder. */
    trop_curve training_curve, evaluation_curve;
    trop_folder folder;
    trop_replay_files replay_files; /* In that folder. */
    double checkpoint_due;          /* On the coarse clock. */
    const char *tags[TROP_MOST_TAGS];
    char notes[2048];

    trop_watch watch;
    trop_progress progress;
    double clock_started; /* When progress.seconds was last brought up to date; 0 if stopped. */
};

/* With the option actors, a run is several agents. */
typedef enum { TROP_LEARNER, TROP_WORKER, TROP_REPLAY_SERVICE } trop_role;

typedef struct {
    const trop_options *options;
    const trop_env_source *env;      /* This, */
    const trop_loop *loop;           /* or this. */
    bool is_blank;                   /* A checkpoint will fill it, so nothing is loaded or reset. */
    const trop_spaces *saved_spaces; /* Of that checkpoint, */
    size_t saved_bytes;              /* and its size. */
    bool lacks_successes;      /* It has no count of them, so its logs have no such columns. */
    const trop_dataset *data;  /* NULL, or what stands in for the option `data`. */
    const char *folder;        /* NULL, or that of the run which is being brought back, */
    const char *data_checksum; /* and then NULL, or that of the data which it learned from. */
    trop_role role;
} trop_agent_plan;

trop_status trop_agent_build(const trop_agent_plan *plan, trop_agent **out);

static inline bool trop_agent_has_own_loop(const trop_agent *agent)
{
    return !agent->env->vector.step;
}

static inline bool trop_agent_has_only_data(const trop_agent *agent)
{
    return strcmp(agent->env->origin, TROP_ONLY_DATA) == 0;
}

static inline bool trop_agent_holds_out(const trop_agent *agent)
{
    return agent->learner->logged && agent->learner->logged->held_out_episodes > 0;
}

/* Brings the policy that acts up to date, if that is a copy. */
trop_status trop_agent_publish_policy(trop_agent *agent);

/* Adds a line to the notes, unless it is there. */
void trop_agent_note(trop_agent *agent, const char *format, ...) TROP_PRINTF(2, 3);

/* Forgets the episode under way in one copy. What was learned or stored from it stays. */
void trop_agent_drop_episode(trop_agent *agent, int copy);

/* Sets the step at which the run is to end, and the horizon if this is the first time. The options
 * are changed to say so. */
trop_status trop_agent_aim(trop_agent *agent, int64_t total_steps);

/* Any loop is: start, and then in turn choose, a step of the world, take_in and catch_up. */
trop_status trop_agent_start(trop_agent *agent, const trop_watcher *watcher);
trop_status trop_agent_choose(trop_agent *agent, const float *observations);
trop_status trop_agent_take_in(trop_agent *agent, const trop_env_results *results);
/* Logs, saves and tells the watcher, as far as each is due. */
trop_status trop_agent_catch_up(trop_agent *agent);

/* Time between these two is not counted as training. The first tells whether it was running. */
bool trop_agent_stop_clock(trop_agent *agent);
void trop_agent_run_clock(trop_agent *agent, bool is_running);

trop_status trop_agent_open_logs(trop_agent *agent, const trop_log_mark *mark);

typedef struct {
    trop_score played;
    trop_held_out_score held_out;
} trop_assessment;

extern const trop_assessment trop_unassessed; /* Every figure is NAN. */

/* Each adds a row to the logs. */
trop_status trop_agent_log(trop_agent *agent);
trop_status trop_agent_log_assessment(trop_agent *agent, const trop_assessment *seen);

trop_status trop_agent_log_episode(trop_agent *agent, const trop_episode *episode);

/* Scores the policy as far as it can, logs that, and saves it if it is the best so far. */
trop_status trop_agent_assess(trop_agent *agent, trop_score *out);

trop_status trop_agent_draw_curve(trop_agent *agent, const trop_folder *folder);

/* These two do nothing without a folder. The second saves the policies and the curve, and a
 * checkpoint if asked to. */
trop_status trop_agent_write_config(trop_agent *agent, const trop_folder *folder);
trop_status trop_agent_write_down(trop_agent *agent, bool with_checkpoint);

#endif
