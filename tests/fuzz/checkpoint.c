/* A run is brought back from its checkpoint and replay files, and goes on for a few steps. */
#include <unistd.h>

#include "fuzz/fuzz.h"
#include "run/checkpoint.h"
#include "run/stored.h"

#define REPLAY_FILE "replay/000000.safetensors"

/* The first has too many rows for its checkpoint. */
static const short_run more_runs[] = {
    {"PixelPong-v0", "dqn learning_starts=690 batch_size=2 buffer_size=700 train_freq=8 "
                     "cnn_features=2 prioritized_replay=true"},
    {"TMaze-v0", "a2c"},
    {"Acrobot-v1", "a2c"},
    {"MountainCar-v0", "a2c"},
    {"Quadrotor-v0", "a2c"},
    {"FourRooms-v0", "a2c"}};

enum { SEEDS = TROP_COUNT(more_runs) + TROP_COUNT(short_runs) };

static const char *seed(size_t i)
{
    static const char *folders[SEEDS];
    if (folders[i])
        return folders[i];
    char name[32];
    snprintf(name, sizeof name, "run-%zu", i);
    const short_run *run =
        i < TROP_COUNT(more_runs) ? &more_runs[i] : &short_runs[i - TROP_COUNT(more_runs)];
    trop_agent *agent = start(run, "net_arch=4 threads=1 eval_freq=0 log_freq=30");
    agent->data.is_copied = agent->data.set != NULL; /* The next seed's takes its place. */
    assert_ok(trop_agent_keep_run(agent, folders[i] = scratch_path(name), true));
    trop_agent_free(learn(agent, i == 0 ? 695 : agent->data.is_offline ? 3 : 53));
    return folders[i];
}

typedef struct {
    const char *from, *to;
} copying;

static copying file_of(script *s, copying folders, const char *name)
{
    return (copying){trop_arena_print(s->arena, "%s/%s", folders.from, name),
                     trop_arena_print(s->arena, "%s/%s", folders.to, name)};
}

static void copy_run(script *s, copying folders, const char *edited)
{
    assert_ok(trop_make_folders(file_of(s, folders, "replay").to));
    for (const char *const *name =
             TROP_WORDS(TROP_CHECKPOINT_NAME, REPLAY_FILE, TROP_DATA_COPY_NAME,
                        TROP_TEACHER_COPY_NAME, "progress.csv", "monitor.csv");
         *name; name++) {
        copying file = file_of(s, folders, *name);
        bool is_edited = strcmp(*name, edited) == 0;
        trop_bytes log;
        unlink(file.to);
        if (!trop_path_exists(file.from))
            continue;
        if (strstr(*name, ".csv")) {
            assert_ok(trop_read_file(s->arena, file.from, 1 << 20, &log));
            write_bytes(file.to, is_edited ? edit_text(s, log, TROP_WORDS("\n", "\r", "#")) : log);
        } else if (is_edited) {
            write_edited(s, file.from, file.to);
        } else {
            assert_int_equal(link(file.from, file.to), 0);
        }
    }
}

/* A run names its environment, which may be a program to load. */
static bool is_modest(const char *folder)
{
    trop_checkpoint checkpoint;
    trop_options *options = NULL;
    bool is = true;
    if (trop_checkpoint_open(&checkpoint, folder) == TROP_OK &&
        trop_options_create(checkpoint.plan.algorithm, &options) == TROP_OK &&
        trop_stored_options(&checkpoint.file.contents, &options->settings) == TROP_OK)
        is = are_modest(options) && !trop_names_library(checkpoint.plan.env_id);
    trop_options_free(options);
    trop_checkpoint_close(&checkpoint);
    return is;
}

static trop_status read_checkpoint(script *s)
{
    static const char *folder;
    folder = folder ? folder : scratch_path("run");
    size_t how = below(s, 32), i = how < 2 ? 0 : below(s, SEEDS);
    const char *log = how == 4 ? "progress.csv" : how == 8 ? "monitor.csv" : NULL;
    copy_run(s, (copying){seed(i), folder}, log ? log : how ? TROP_CHECKPOINT_NAME : REPLAY_FILE);
    if (!is_modest(folder))
        return TROP_BAD_INPUT;
    /* Resuming also writes, which takes several times as long. */
    const char *const *changes = TROP_WORDS("threads=1", "device=cpu", "eval_freq=0");
    trop_agent *agent;
    trop_status status =
        (how % 4 ? trop_agent_load : trop_agent_resume)(folder, NULL, changes, &agent);
    if (status != TROP_OK)
        return accepted_or_refused(status);
    learn_a_little(agent, agent->data.is_offline ? 2 : 8);
    trop_agent_free(agent);
    return TROP_OK;
}

const reader checkpoint_reader = {"checkpoint", read_checkpoint};
