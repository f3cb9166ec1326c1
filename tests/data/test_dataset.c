#include "base/text.h"
#include "data/dataset.h"
#include "format/helpers.h"

static const trop_space one_number = {.size = 1};
static const trop_dataset_plan plain = {
    .observation_parts = &one_number, .observation_part_count = 1, .action = {.size = 1}};

static const float seen[] = {0, 1, 2, 10, 11, 12}, led_to[] = {1, 2, 3, 11, 12, 13};
static const float done[] = {-1, 1, -1, 1, -1, 1}, earned[] = {1, 2, 4, 8, 16, 32};
static const bool at_2[6] = {[2] = true}, at_5[6] = {[5] = true};

/* Each transition as "FROM>TO", with "!" where it terminates and "|" where it is truncated. */
static const char *story_of(trop_dataset *dataset)
{
    static char story[400];
    story[0] = '\0';
    trop_arena arena = {0};
    trop_dataset_reader reader;
    trop_step step;
    assert_ok(trop_dataset_reader_init(&reader, &arena, dataset));
    for (int64_t e = 0; e < dataset->info.episodes; e++)
        for (trop_dataset_seek(&reader, e); trop_dataset_next(&reader, &step);)
            trop_append(story, sizeof story, "%s%g>%g%s", *story ? " " : "", *step.observation,
                        *step.next_observation,
                        step.next_kind == TROP_ROW_TERMINATED  ? "!"
                        : step.next_kind == TROP_ROW_TRUNCATED ? "|"
                                                               : "");
    trop_arena_free(&arena);
    trop_dataset_free(dataset);
    return story;
}

#define FROM(array, first) ((array) ? (array) + (first) : NULL)

static trop_dataset *made_in_pieces(trop_dataset_plan plan, trop_logged_steps all, int piece)
{
    trop_dataset *dataset;
    assert_ok(trop_dataset_create(&plan, &dataset));
    for (int at = 0; at < 6; at += piece)
        assert_ok(trop_dataset_add(
            dataset, &(trop_logged_steps){piece, seen + at, done + at, earned + at,
                                          FROM(all.next_observations, at), FROM(all.terminated, at),
                                          FROM(all.truncated, at), FROM(all.episode_ids, at)}));
    assert_ok(trop_dataset_finish(dataset));
    return dataset;
}

static void assert_story(trop_dataset_plan plan, trop_logged_steps steps, const char *story)
{
    for (int piece = 1; piece <= 6; piece += piece == 3 ? 3 : 1) {
        trop_dataset *dataset = made_in_pieces(plan, steps, piece);
        assert_int_equal(dataset->info.episodes, 2);
        assert_near(dataset->episodes[0].total_reward, 7, 0);
        assert_near(dataset->episodes[1].total_reward, 56, 0);
        assert_string_equal(story_of(dataset), story);
    }
}

TEST(flat_rows_are_never_joined_across_episodes_and_keep_their_tail)
{
    assert_story(plain, (trop_logged_steps){0, .next_observations = led_to, at_5, at_2},
                 "0>1 1>2 2>3| 10>11 11>12 12>13!");
    assert_story(plain, (trop_logged_steps){0, .terminated = at_5, at_2},
                 "0>1 1>2| 10>11 11>12 12>12!");
    assert_story(plain, (trop_logged_steps){0, .truncated = at_2}, "0>1 1>2| 10>11 11>12|");
    assert_story(plain, (trop_logged_steps){0, .next_observations = led_to},
                 "0>1 1>2 2>3| 10>11 11>12 12>13|");
    assert_story(plain, (trop_logged_steps){0, .episode_ids = (int64_t[]){7, 7, 7, 0, 0, 0}},
                 "0>1 1>2| 10>11 11>12|");
    assert_story(plain, (trop_logged_steps){0, .terminated = at_2, at_2},
                 "0>1 1>2 2>2! 10>11 11>12|");
}

TEST(a_flag_at_the_time_limit_is_no_final_state)
{
    trop_dataset_plan limited = plain;
    limited.time_limit = 3;
    assert_story(limited, (trop_logged_steps){0, .next_observations = led_to, at_2},
                 "0>1 1>2 2>3| 10>11 11>12 12>13|");
}

TEST(a_refused_piece_names_its_row_and_adds_nothing)
{
    trop_dataset_plan bounded = plain;
    bounded.action = (trop_space){.size = 1, .low = (float[]){-1}, .high = (float[]){1}};
    trop_dataset *dataset;
    assert_ok(trop_dataset_create(&bounded, &dataset));
    assert_ok(trop_dataset_add(dataset, &(trop_logged_steps){2, seen, done}));
    assert_fails(trop_dataset_add(dataset, &(trop_logged_steps){2, seen, (float[]){0, 1.5F}}),
                 TROP_BAD_INPUT, "actions[3, 0] is 1.5, outside the bounds -1 to 1");
    assert_fails(trop_dataset_add(dataset, &(trop_logged_steps){2, seen, done, (float[]){NAN, 0}}),
                 TROP_BAD_INPUT, "rewards[2, 0] is nan");
    assert_fails(trop_dataset_save(dataset, scratch_path("early")), TROP_BAD_INPUT, "not finished");
    assert_ok(trop_dataset_finish(dataset));
    assert_false(trop_dataset_describe(dataset)->has_rewards);
    assert_fails(trop_dataset_add(dataset, &(trop_logged_steps){2, seen, done}), TROP_BAD_INPUT,
                 "already finished");
    assert_string_equal(story_of(dataset), "0>1|");

    assert_ok(trop_dataset_create(&bounded, &dataset));
    assert_fails(trop_dataset_finish(dataset), TROP_BAD_INPUT, "no transitions");
    trop_dataset_free(dataset);
}

static trop_status open_paths(const char *const *paths, const char *const *args, trop_dataset **out)
{
    return trop_dataset_open(&(trop_dataset_source){paths, args}, out);
}

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

TEST(pictures_are_saved_as_bytes_and_come_back_in_their_place)
{
    const float zeros[4] = {0}, whites[] = {255, 255, 255, 255};
    const trop_space parts[] = {{"eye", TROP_CONTINUOUS, 4, zeros, whites}, {"speed", .size = 1}};
    const float rows[] = {0, 1, 128, 255, -0.5F, 9, 8, 7, 6, 1e9F}, action[] = {2};
    trop_dataset *made, *loaded;
    assert_ok(trop_dataset_create(&(trop_dataset_plan){"Task-v0",
                                                       LIST("g=2"),
                                                       parts,
                                                       2,
                                                       {NULL, TROP_DISCRETE, 1},
                                                       {&(trop_image){0, 2, 2, 1}, 1}},
                                  &made));
    assert_ok(trop_dataset_add(made, &(trop_logged_steps){1, rows, action, earned, rows + 5}));
    assert_ok(trop_dataset_finish(made));
    const char *path = scratch_path("pictures");
    assert_ok(trop_dataset_save(made, path));
    assert_ok(open_paths(LIST(path), NULL, &loaded));

    assert_int_equal(trop_array_bytes(&loaded->columns[TROP_PIXELS]), 8);
    assert_int_equal(trop_dataset_checksum(loaded), trop_dataset_checksum(made));
    const trop_dataset_plan *plan = &trop_dataset_describe(loaded)->plan;
    assert_string_equal(plan->env_id, "Task-v0");
    assert_string_equal(plan->env_args[0], "g=2");
    assert_int_equal(plan->structure.images[0].width, 2);
    assert_int_equal(trop_space_choices(&plan->action, 0), 3);
    float observations[10];
    assert_ok(trop_dataset_get_episode(loaded, 0, NULL, observations, NULL, NULL));
    assert_memory_equal(observations, rows, sizeof rows);
    assert_fails(trop_dataset_get_episode(loaded, 1, NULL, NULL, NULL, NULL), TROP_BAD_INPUT,
                 "no episode 1");
    trop_dataset_free(made);
    trop_dataset_free(loaded);

    trop_bytes whole = contents_of(path);
    ((char *)whole.data)[whole.size - 3] ^= 1;
    assert_fails(open_paths(LIST(scratch_bytes("flipped", whole.data, whole.size)), NULL, &loaded),
                 TROP_BAD_INPUT, "damaged");
    assert_fails(open_paths(LIST(scratch_bytes("cut", whole.data, whole.size - 3)), NULL, &loaded),
                 TROP_BAD_INPUT, "truncated");
    assert_null(loaded);
}

TEST(a_full_disk_is_reported)
{
    static const float many[4096];
    trop_dataset *dataset;
    assert_ok(trop_dataset_create(&plain, &dataset));
    limit_file_size(100);
    trop_status status = trop_dataset_add(dataset, &(trop_logged_steps){4096, many, many});
    trop_status finished = trop_dataset_finish(dataset);
    limit_file_size(RLIM_INFINITY);
    assert_int_equal(status, TROP_FAILED);
    assert_fails(finished, TROP_FAILED, "set TMPDIR");
    trop_dataset_free(dataset);
}

static trop_dataset *from_csv(const char *text, const char *const *args)
{
    trop_dataset *dataset;
    assert_ok(open_paths(LIST(scratch_file("log.csv", text)), args, &dataset));
    return dataset;
}

TEST(csv_columns_are_found_under_their_usual_names)
{
    static const char *const both_ends = "0>1 1>2| 10>11!";
    static const struct {
        const char *text, *story;
    } logs[] = {
        {"obs,action,reward,next_obs,terminal,timeout\n0,0,1,1,0,0\n1,1,1,2,0,1\n10,0,1,11,1,0"},
        {"Run 3\n\nState[0];Reward;A0;Done;Truncated;State_next[0]\n"
         "0,0;1;0;FALSE;FALSE;1,0\n;;;;;\n1,0;1;1;TRUE;TRUE;2,0\n10,0;1;0;TRUE;FALSE;11,0\n"},
        {"s,a,r,s',terminated,done\n0,0,1,1,0,0\n1,1,1,2,0,1\n10,0,1,11,1,1"},
        {"obsSpeed (m/s),obstacle,act,action_prob,rew,nextObsSpeed,done\n"
         "0,5,0,.5,1,1,0\n1,5,1,.5,1,2,0\n10,5,0,.5,1,11,1"},
        {"step,obs,action,reward\n0,0,0,1\n1,1,1,1\n0,10,0,1\n1,11,0,1", "0>1| 10>11|"},
        {"step,obs,action,reward\n0,0,0,1\n1,1,1,1\n5,10,0,1\n6,11,0,1", "0>1| 10>11|"},
        {"episode,obs,action,reward\nb,0,0,1\nb,1,1,1\na,10,0,1\na,11,0,1", "0>1| 10>11|"},
        {"state;obs;action;reward;terminal\nidle;0;0;1;FALSCH\nidle;1;1;1;WAHR", "0>1 1>1!"},
        {"No,obs,action,reward,terminal\n1,0,0,1,no\n2,1,1,1,Yes", "0>1 1>1!"},
        {"obs_1,obs_0,action,reward\n5,0,0,1\n5,1,1,1", "0>1|"}};
    for (int i = 0; i < TROP_COUNT(logs); i++)
        assert_string_equal(story_of(from_csv(logs[i].text, NULL)),
                            logs[i].story ? logs[i].story : both_ends);
}

TEST(csv_columns_can_be_named_or_numbered)
{
    const char *named = "x,y,next_y,next_x,push,gain,end\n0,5,6,1,0.5,1,0\n1,6,7,2,1,1,1";
    assert_string_equal(story_of(from_csv(named, LIST("observations=x:y", "actions=pu*",
                                                      "reward=Gain", "truncated=end"))),
                        "0>1 1>2|");
    assert_string_equal(story_of(from_csv("9,0,0.5\n9,1,1\n",
                                          LIST("observations=2,1", "actions=3", "reward=none"))),
                        "0>1|");
    assert_string_equal(
        story_of(from_csv("LT.PV (m),FV.OP [%]\n0,0.5\n1,1\n",
                          LIST("observations=lt.pv", "actions=FV.OP", "reward=none"))),
        "0>1|");
}

TEST(a_csv_fault_is_told_with_its_line_and_column)
{
    static const struct {
        const char *text, *words, *args[3];
    } logs[] = {
        {"obs,action\n0,0", "no column for the reward"},
        {"x,action,reward\n0,0,0", "the columns left are x"},
        {"0,0,0\n1,1,1", "has no header"},
        {"obs,action,reward\n", "no transitions"},
        {"obs,action,reward\n0,0,0\n\n1,,0", "line 4, column 2 (action) is empty"},
        {"obs,action,reward\n0,0,0\nNaN,0,0", "line 3, column 1 (obs) is \"NaN\""},
        {"obs,action,reward\n0,0,0\n1,0", "line 3 has 2 cells"},
        {"obs,action,reward\n\"[0, 1]\",0,0", "give each number a column"},
        {"obs,action,reward,done\n0,0,0,2", "line 2, column 4 (done) is 2"},
        {"obs_0,obs_2,action,reward\n0,0,0,0", "numbered 1 is missing"},
        {"obs_0,obs_1,next_obs_0,action,reward\n0,0,0,0,0", "next_obs_1 is missing"},
        {"obs_0,next_obs_0,next_obs_1,action,reward\n0,0,0,0,0", "\"next_obs_1\", but"},
        {"obs,action,reward,rew\n0,0,0,0", "could mean the same"},
        {"obs,action,reward,episode\n0,0,0,a\n0,0,0,b\n0,0,0,a", "line 4, column 4 (episode) goes"},
        {"obs,action,reward,episode,t\n0,0,0,a,1\n0,0,0,a,1", "line 3, column 5 (t) is 1, after 1"},
        {"obs,action,reward,T\n0,0,0,20\n0,0,0,22\n0,0,0,21",
         "line 4, column 4 (T) is 21, after 22"},
        {"obs,action,reward\n0,0,0\n1,3,0",
         "line 3, column 2 (action) is 3, outside the bounds -2 to 2",
         {"action_low=-2", "action_high=2"}},
        {"obs,action,reward\n0,0.5,0",
         "line 2, column 2 (action) is 0.5, which is not a whole",
         {"action_kind=discrete"}},
        {"obs,action,reward\n0,0,0", "no column \"gain\"", {"reward=gain"}},
        {"obs,action,reward\n0,0,0", "did you mean \"actions\"", {"action=action"}}};
    for (int i = 0; i < TROP_COUNT(logs); i++) {
        trop_dataset *dataset;
        assert_fails(
            open_paths(LIST(scratch_file("bad.csv", logs[i].text)), logs[i].args, &dataset),
            TROP_BAD_INPUT, logs[i].words);
    }
}

static void assert_action(trop_dataset *dataset, trop_space_kind kind, float low, float high)
{
    const trop_space *action = &trop_dataset_describe(dataset)->plan.action;
    assert_int_equal(action->kind, kind);
    assert_near(action->low[0], low, 0);
    assert_near(action->high[0], high, 0);
    trop_dataset_free(dataset);
}

TEST(actions_without_a_stated_space_get_a_round_one)
{
    const char *whole = "obs,action,reward\n0,1,0\n1,3,0";
    const char *real = "obs,action,reward\n0,-1.93,0\n1,2.5,0";
    assert_action(from_csv(whole, NULL), TROP_DISCRETE, 0, 3);
    assert_action(from_csv(whole, LIST("action_kind=continuous")), TROP_CONTINUOUS, 1, 3);
    assert_action(from_csv(real, NULL), TROP_CONTINUOUS, -2, 2.5F);
    assert_action(from_csv("obs,action,reward\n0,-0.4,0\n1,0.391,0", NULL), TROP_CONTINUOUS, -0.4F,
                  0.4F);

    trop_dataset *dataset =
        from_csv(real, LIST("action_low=-1", "action_high=1", "clip_actions=true"));
    float action;
    assert_ok(trop_dataset_get_episode(dataset, 0, NULL, NULL, &action, NULL));
    assert_near(action, -1, 0);
    assert_non_null(strstr(dataset->info.notes, "2 of the actions' numbers were moved"));
    assert_action(dataset, TROP_CONTINUOUS, -1, 1);
}

TEST(joined_logs_keep_their_episodes_apart_and_share_a_space)
{
    const char *a = scratch_file("a.csv", "obs,action,reward\n0,1,0\n1,3,0");
    const char *b = scratch_file("b.csv", "obs,action,reward\n2,-0.5,0\n3,0,0");
    const char *wide = scratch_file("c.csv", "obs_0,obs_1,action,reward\n0,0,0,0\n1,1,0,0");
    trop_dataset *dataset;
    assert_ok(open_paths(LIST(a, b), NULL, &dataset));
    assert_string_equal(story_of(dataset), "0>1| 2>3|");
    assert_ok(open_paths(LIST(a, b), NULL, &dataset));
    assert_action(dataset, TROP_CONTINUOUS, -0.5F, 3);
    assert_fails(open_paths(LIST(a, wide), NULL, &dataset), TROP_BAD_INPUT,
                 "have 2 entries, and not 1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flat_rows_are_never_joined_across_episodes_and_keep_their_tail),
        cmocka_unit_test(a_flag_at_the_time_limit_is_no_final_state),
        cmocka_unit_test(a_refused_piece_names_its_row_and_adds_nothing),
        cmocka_unit_test(pictures_are_saved_as_bytes_and_come_back_in_their_place),
        cmocka_unit_test(a_full_disk_is_reported),
        cmocka_unit_test(csv_columns_are_found_under_their_usual_names),
        cmocka_unit_test(csv_columns_can_be_named_or_numbered),
        cmocka_unit_test(a_csv_fault_is_told_with_its_line_and_column),
        cmocka_unit_test(actions_without_a_stated_space_get_a_round_one),
        cmocka_unit_test(joined_logs_keep_their_episodes_apart_and_share_a_space),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
