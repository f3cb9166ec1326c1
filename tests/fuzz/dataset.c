/* A dataset's file, or a CSV log, is opened, inspected and learned from. */
#include "format/returns.h"
#include "format/table.h"
#include "fuzz/fuzz.h"
#include "tropism/offline.h"

static const char *const envs[] = {"Pendulum-v1",  "CartPole-v1", "ConnectFour-v0",
                                   "PixelPong-v0", "BitFlip-v0",  "TMaze-v0"};

static void ignore(void *user, const trop_finding *finding)
{
    (void)user;
    assert_true(*finding->problem);
}

static void read_episodes(const trop_dataset *data, trop_arena *arena)
{
    const trop_dataset_info *info = trop_dataset_describe(data);
    int64_t transitions = 0;
    for (int64_t e = 0; e < info->episodes; e++) {
        trop_logged_episode episode;
        assert_ok(trop_dataset_get_episode(data, e, &episode, NULL, NULL, NULL));
        int64_t steps = episode.transitions;
        assert_ok(trop_dataset_get_episode(
            data, e, NULL, TROP_NEW(arena, float, (steps + 1) * info->observation_size),
            TROP_NEW(arena, float, steps * info->plan.action.size), TROP_NEW(arena, float, steps)));
        transitions += steps;
    }
    assert_int_equal(transitions, info->transitions);
}

/* Each choice is an input or an output of the network. */
static bool has_few_choices(const trop_spaces *spaces)
{
    for (int p = 0; p <= spaces->part_count; p++) {
        const trop_space *space = p < spaces->part_count ? &spaces->parts[p] : &spaces->action;
        for (int i = 0; space->kind == TROP_DISCRETE && i < space->size; i++)
            if (trop_space_choices(space, i) > 300)
                return false;
    }
    return true;
}

static void learn_from(const trop_dataset *data, const char *words)
{
    char line[200];
    snprintf(line, sizeof line, "%s net_arch=4 cnn_features=2 batch_size=4 threads=1", words);
    trop_options *options = options_from(line);
    trop_agent *agent;
    if (accepted_or_refused(trop_agent_create_for_data(options, data, NULL, &agent)) == TROP_OK)
        learn_a_little(agent, 2);
    trop_agent_free(agent);
    trop_options_free(options);
}

static trop_status use(const trop_dataset_source *source, size_t learner, trop_arena *arena)
{
    static const char *const learners[] = {"bc held_out=0.3", "td3bc frame_stack=2",
                                           "bc " WINDOWS "recurrent=gru", "support"};
    trop_dataset *data;
    TROP_TRY(accepted_or_refused(trop_dataset_open(source, &data)));
    assert_ok(trop_dataset_inspect(data, (trop_finding_sink){ignore}));
    read_episodes(data, arena);
    if (learner < TROP_COUNT(learners) && has_few_choices(&data->spaces))
        learn_from(data, learners[learner]);
    trop_dataset_free(data);
    return TROP_OK;
}

static const char *seed(size_t i)
{
    static const char *paths[TROP_COUNT(envs)];
    if (paths[i])
        return paths[i];
    trop_dataset *data;
    trop_env_source env = {envs[i], TROP_WORDS("max_episode_steps=9")};
    assert_ok(trop_dataset_collect(NULL, &env, &(trop_collection){.steps = 25}, NULL, &data));
    assert_ok(trop_dataset_save(data, paths[i] = scratch_path(envs[i])));
    trop_dataset_free(data);
    return paths[i];
}

static trop_status read_dataset(script *s)
{
    static const char *path;
    path = path ? path : scratch_path("dataset.safetensors");
    size_t i = below(s, TROP_COUNT(envs)), how = below(s, 8), learner = below(s, 8);
    write_edited(s, seed(i), path);
    trop_dataset_source source = {TROP_WORDS(path, how & 1 ? seed(i) : NULL),
                                  TROP_WORDS(how == 2 ? "action_kind=discrete" : NULL),
                                  how >= 6 ? &(trop_env_source){envs[i]} : NULL};
    return use(&source, learner, s->arena);
}

const reader dataset_reader = {"dataset", read_dataset};

static void read_table(const char *path, trop_arena *arena)
{
    trop_table table;
    trop_returns returns;
    if (accepted_or_refused(trop_table_open(&table, path)) != TROP_OK)
        return;
    float *values = TROP_NEW(arena, float, table.rows *table.columns);
    accepted_or_refused(trop_table_numbers(
        &table, &(trop_table_query){NULL, table.columns, TROP_F32, true, values}));
    trop_table_close(&table);
    accepted_or_refused(trop_read_monitors(arena, TROP_WORDS(path, path), 2, &returns));
    accepted_or_refused(trop_read_evaluations(arena, path, &returns));
}

static trop_status read_csv(script *s)
{
    static const char *const args[][4] = {
        {NULL},
        {"observations=1:3", "actions=4", "reward=5"},
        {"action_low=-1", "action_high=1", "clip_actions=true"},
        {"observations=obs*", "action_kind=discrete", "time_limit=2"}};
    static const char *path;
    path = path ? path : scratch_path("log.csv");
    size_t how = below(s, 256);
    write_bytes(path, (trop_bytes){(const char *)s->at, s->left});
    if (how & 8)
        read_table(path, s->arena);
    trop_dataset_source source = {TROP_WORDS(path), args[how % 4],
                                  how % 8 == 4 ? &(trop_env_source){envs[0]} : NULL};
    return use(&source, how / 16, s->arena);
}

static const char *csv_seed(trop_arena *arena, int i)
{
    static const char *const seeds[] = {
        "\x08"
        "obs_0,obs_1,obs_2,action,reward,done\n1,0,.5,1,-1,0\n0,1,2e-1,0,1,0\n1,1,3,1,0,1\n",
        "\x14\xEF\xBB\xBFMy log\r\n\r\nstate x;state y;state z (m);Action;R;episode;t\r\n"
        "0,5;1.234,5;1;0,25;1;\"a;\"\"b\";0\r\n1;0;0;-1;2;\"a;\"\"b\";1\r\n0;0;1;1;3;c;0\r\n",
        "\x09# a b c d e\n1 2  3 0 1\n4 5 6 1 0.5\n7 8 9 0 1\n",
        "\x32sep=|\ns|a|r|s'|terminated|truncated|step\n1|2.5|1|2|FALSE|0|1\n2|-.5|1|3|0|TRUE|2\n",
        "\x43,obs,next_obs,action,action_prob,reward\n0,1,2,1,.5,1\n1,2,3,0,.5,1\n2,5,3,2,.5,1\n",
        "\x08#{\"t_start\": 1.5, \"env_id\": \"a\"}\nr,l,t\r\n1.5,20,0.1\r\n,3,0.05\r\n",
        "\x08time/total_timesteps\ttime/time_elapsed\teval/mean_reward\n1\t\t2\n5\t1\t\n"};
    (void)arena;
    return i < TROP_COUNT(seeds) ? seeds[i] : NULL;
}

const reader csv_reader = {"csv", read_csv, csv_seed,
                           TROP_WORDS(",", ";", "\t", "|", " ", "\n", "\r", "\"", "#", "\xC2\xA0",
                                      "\xFF\xFE", "\xFE\xFF", "#N/A", "n/a", "TRUE", "1,234",
                                      "1.234", "1'234", "\xE2\x88\x92", "%", "0,1,2\n", "obs",
                                      "obs_3", "next_obs_0", "action_1", "reward", "done",
                                      "timeout", "episode", "step")};
