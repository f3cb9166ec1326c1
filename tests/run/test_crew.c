/* Workers, their messages and the learner's side, through a cluster that takes turns. */
#include "algo/priorities.h"
#include "run/crew/crew.h"
#include "run/crew/replay_service.h"
#include "support/agents.h"
#include "support/relay.h"

#define SMALL " net_arch=8 eval_freq=0 threads=1 "
#define REPLAY SMALL "batch_size=8 buffer_size=4000 learning_starts=40 chunk_steps=10 "
#define APEX "apex" REPLAY

static const trop_env_source cart_pole = {"CartPole-v1"};

static trop_agent *relayed(relay *r, trop_env_source env, const char *words)
{
    trop_agent *agent = agent_on(env, "%s", words);
    relay_lend(r, agent);
    return agent;
}

static void finish(relay *r, trop_agent *agent)
{
    relay_free(r);
    trop_agent_free(agent);
}

static float first_shown(const trop_agent *agent, int stream, int64_t row)
{
    float shown;
    memcpy(&shown, trop_replay_row(agent->learner->replay, (trop_row_id){stream, row}), 4);
    return shown;
}

TEST(eight_actors_have_their_own_starts_and_their_own_epsilons)
{
    static const double epsilons[] = {0.4,     0.16,     0.064,     0.0256,
                                      0.01024, 0.004096, 0.0016384, 0.00065536};
    relay r;
    trop_agent *agent = learn(relayed(&r, cart_pole, APEX "actors=8"), 80);
    const trop_crew_status *crew = trop_agent_crew_status(agent);
    for (int i = 0; i < 8; i++) {
        assert_near(crew->actors[i].epsilon, epsilons[i], 1e-12);
        for (int other = 0; other < i; other++)
            assert_true(first_shown(agent, i, 0) != first_shown(agent, other, 0));
    }
    finish(&r, agent);

    agent = learn(relayed(&r, cart_pole, APEX "actors=1"), 10);
    assert_near(trop_agent_crew_status(agent)->actors[0].epsilon, 0.4, 1e-12);
    finish(&r, agent);
    agent = learn(relayed(&r, cart_pole, APEX "actors=2 actor_eps_exponent=3"), 20);
    assert_near(trop_agent_crew_status(agent)->actors[1].epsilon, 0.0256, 1e-12);
    finish(&r, agent);
}

TEST(a_worker_that_returns_or_resumes_plays_anew_and_none_acts_without_weights)
{
    relay r;
    trop_agent *agent = relayed(&r, cart_pole, APEX "actors=1");
    float starts[3];
    for (int i = 0; i < 3; i++) {
        trop_worker *worker;
        trop_message chunk;
        if (i != 1)
            learn(agent, 10);
        assert_ok(trop_worker_create(r.briefing, NULL, 0, i == 1, &worker));
        starts[i] = worker->agent->env->observation[0];
        assert_fails(trop_worker_collect(worker, 1, &chunk), TROP_BAD_INPUT, "before it has taken");
        trop_worker_free(worker);
    }
    assert_true(starts[0] != starts[1] && starts[0] != starts[2] && starts[1] != starts[2]);
    finish(&r, agent);
}

TEST(updates_follow_inserts_and_weights_go_out_as_often_as_asked)
{
    static const struct {
        const char *words;
        int64_t updates;
        int weights_sent;
    } cases[] = {
        {APEX "samples_per_insert=3", 400 * 3 / 8, 1 + 22},
        {APEX "samples_per_insert=3 publish_interval=30", 150, 1 + 2 + 5},
        {"dqn" REPLAY "train_freq=4 gradient_steps=3", 400 / 2 / 4 * 3, 23},
        {"dqn" REPLAY "gradient_steps=-1", 400, 23},
    };
    for (int i = 0; i < TROP_COUNT(cases); i++) {
        relay r;
        trop_agent *agent = agent_on(cart_pole, "%s actors=2 n_envs=2", cases[i].words);
        relay_lend(&r, agent);
        learn(agent, 440);
        assert_int_equal(r.chunks, 22);
        assert_int_equal(agent->learner->updates, cases[i].updates);
        assert_int_equal(r.weights_sent, cases[i].weights_sent);
        assert_int_equal(trop_agent_crew_status(agent)->replay_steps, 440);
        assert_near(trop_agent_crew_status(agent)->samples_per_insert,
                    (double)cases[i].updates * 8 / 400, 1e-9);
        finish(&r, agent);
    }
}

static double priority_of(const trop_replay *replay, int stream, int64_t row)
{
    return trop_sum_tree_get(&replay->priorities, stream * replay->ring + row);
}

/* The learner's critics say 4 and -4, and the reward is 1. A worker's own would say otherwise. */
TEST(an_actor_gives_first_priorities_with_the_learners_critics)
{
    const char *const shapes[] = {"", "recurrent=gru recurrent_size=2 sequence_length=4 burn_in=0"};
    for (int is_recurrent = 0; is_recurrent < 2; is_recurrent++) {
        relay r;
        trop_agent *agent =
            agent_on(toy_env((toy_plan){.length = 1, .terminates = true}),
                     "td3" REPLAY "actors=2 prioritized_replay=true initial_priority=error "
                     "priority_alpha=0.5 priority_eps=1 %s",
                     shapes[is_recurrent]);
        relay_lend(&r, agent);
        memset((void *)stored(agent, "critic.output.weight")->data, 0, sizeof(float[2][8]));
        memcpy((void *)stored(agent, "critic.output.bias")->data, (float[]){4, -4}, 8);
        learn(agent, 20);
        for (int row = 0; row < 20; row++)
            assert_near(priority_of(agent->learner->replay, 1, row), row % 2 ? 0 : 3, 1e-6);
        finish(&r, agent);
    }
}

/* Before any update, the learner's own errors for the same rows must be those that it was sent. */
TEST(each_first_priority_lands_on_its_own_step)
{
    relay r;
    trop_agent *agent =
        learn(relayed(&r, cart_pole,
                      APEX "actors=2 n_envs=3 chunk_steps=40 learning_starts=1000 frame_stack=2"),
              240);
    trop_off_policy *learner = (trop_off_policy *)agent->learner;
    trop_transitions one = learner->newest;
    one.count = 1;
    int steps = 0;
    for (int stream = 0; stream < 6; stream++) {
        for (int64_t row = 0; row < learner->replay.written[stream]; row++) {
            *one.ids = (trop_row_id){stream, row};
            double expected = 0;
            if (trop_kind_of(&learner->replay.layout,
                             trop_replay_row(&learner->replay, *one.ids)) == TROP_ROW_STEP) {
                trop_replay_gather(&learner->replay, &one);
                assert_ok(trop_find_errors(learner, &one, &learner->windows));
                expected = pow(learner->errors[0] + 1e-6, 0.6);
                steps++;
            }
            assert_near(priority_of(&learner->replay, stream, row), expected, 1e-4);
        }
    }
    assert_int_equal(steps, 240);
    finish(&r, agent);
}

static void lose_the_second(relay *r, trop_draft *chunk)
{
    chunk->size *= r->chunks != 2;
}

/* The toy always shows the same, so only the chunks' numbers reveal the gap. */
TEST(no_step_joins_the_two_sides_of_a_lost_chunk)
{
    relay r;
    trop_agent *agent =
        relayed(&r, toy_env((toy_plan){.is_discrete = true}), APEX "actors=1 learning_starts=99");
    r.meddle = lose_the_second;
    learn(agent, 30);
    const trop_replay *replay = agent->learner->replay;
    assert_int_equal(replay->written[0], 32);
    for (int row = 0; row < 32; row++)
        assert_int_equal(
            trop_kind_of(&replay->layout, trop_replay_row(replay, (trop_row_id){0, row})),
            row == 10   ? TROP_ROW_TRUNCATED
            : row == 31 ? TROP_ROW_OPEN
                        : TROP_ROW_STEP);
    finish(&r, agent);
}

enum {
    REPORT = sizeof(trop_message_header),
    LENGTHS = REPORT + sizeof(trop_report), /* In a chunk in which no episode ends. */
    ROWS = LENGTHS + 4,
    ACTION = ROWS + 4,
    REWARD = ACTION + 4,
    KIND = REWARD + 4
};

static const struct damage {
    size_t at;
    uint8_t byte;
    bool is_resealed;
    int bytes_cut;
    const char *message;
} * damage, damages[] = {
                {0, 'X', .message = "not a message of tropism's"},
                {offsetof(trop_message_header, release), '7', .message = "from tropism 7."},
                {offsetof(trop_message_header, format), 2, .message = "install one version"},
                {offsetof(trop_message_header, kind), 0, .message = "another kind"},
                {offsetof(trop_message_header, shape), 0, .message = "other spaces or networks"},
                {REWARD, 1, .message = "checksum"},
                {0, 'T', false, 1, "but was sent with"},
                {0, 'T', true, 1, "ends too soon"},
                {REPORT, 1, true, .message = "from actor 1, but the run has 1"},
                {REPORT + offsetof(trop_report, episode_count), 11, true, .message = "11 episodes"},
                {REPORT + offsetof(trop_report, updates) + 7, 0x80, true, .message = "counters"},
                {LENGTHS, 21, true, .message = "21 rows"},
                {LENGTHS, 3, true, .message = "row 2 of its stream 0"},
                {ACTION + 3, 0x42, true, .message = "row 0 of its stream 0"},
                {REWARD + 3, 0x7f, true, .message = "row 0 of its stream 0"},
                {KIND, TROP_ROW_TERMINATED, true, .message = "row 0 of its stream 0"},
                {KIND, 9, true, .message = "row 0 of its stream 0"},
};

static void damage_the_third(relay *r, trop_draft *chunk)
{
    trop_message sealed;
    if (r->chunks != 3)
        return;
    chunk->bytes[damage->at] = damage->byte;
    chunk->size -= damage->bytes_cut;
    if (damage->is_resealed)
        assert_ok(trop_draft_seal(chunk, TROP_CHUNK_MESSAGE, r->workers[0]->link.shape, &sealed));
}

TEST(a_malformed_chunk_stops_the_run_and_names_its_host_and_the_cause)
{
    for (damage = damages; damage < damages + TROP_COUNT(damages); damage++) {
        relay r;
        trop_agent *agent = relayed(&r, toy_env((toy_plan){.is_discrete = true}), APEX "actors=1");
        r.meddle = damage_the_third;
        assert_fails(trop_agent_learn(agent, 100, NULL), TROP_FAILED, damage->message);
        assert_non_null(strstr(trop_last_error(), "the chunk from far-away"));
        assert_int_equal(agent->learner->replay->steps, 20);
        learn(agent, 100);
        finish(&r, agent);
    }
}

TEST(a_worker_refuses_another_version_and_names_a_missing_environment)
{
    relay r;
    trop_worker *worker;
    trop_agent *agent =
        learn(relayed(&r, toy_env((toy_plan){.is_discrete = true}), APEX "actors=1"), 10);
    assert_fails(trop_worker_create(r.briefing, NULL, 0, 0, &worker), TROP_BAD_INPUT, "toy");
    assert_fails(trop_worker_create(r.briefing, r.provider, 1, 0, &worker), TROP_BAD_INPUT,
                 "no actor 1");
    assert_fails(trop_worker_create("[]", NULL, 0, 0, &worker), TROP_BAD_INPUT, "briefing");
    *strstr(r.briefing, TROP_VERSION) = '7';
    assert_fails(trop_worker_create(r.briefing, r.provider, 0, 0, &worker), TROP_BAD_INPUT,
                 "this host has tropism " TROP_VERSION ", but the learner has 7.");
    assert_null(worker);
    finish(&r, agent);
}

#define VALUING \
    "actors=2 gamma=0.9 learning_rate=lin_0.03 samples_per_insert=32 batch_size=32 " \
    "prioritized_replay=true initial_priority=error "
#define REMEMBERING "recurrent=gru recurrent_size=4 sequence_length=5 burn_in=1 "

/* A reward of 1 for ever, cut off by a time limit, is worth 10. */
TEST(values_are_learned_from_workers_with_the_replay_here_or_apart)
{
    static const char *const learners[] = {
        APEX VALUING "target_update_interval=1 loss=squared",
        APEX VALUING "target_update_interval=1 loss=squared replay_service=true",
        APEX VALUING REMEMBERING "target_update_interval=1 loss=squared replay_service=true",
        "ddpg" REPLAY VALUING "tau=1",
        "sac" REPLAY VALUING "tau=1 ent_coef=0 replay_service=true",
    };
    for (int i = 0; i < TROP_COUNT(learners); i++) {
        relay r;
        toy_plan toy = {.first = 1, .length = 5, .truncates = true, .is_discrete = i < 3};
        trop_agent *agent = learn(relayed(&r, toy_env(toy), learners[i]), 1200);
        check_near(metric(agent, "train/q_mean"), 10, 0.2, learners[i], __FILE__, __LINE__);
        assert_int_equal(agent->learner->replay->steps, r.service ? 0 : 1200);
        assert_int_equal(trop_agent_crew_status(agent)->replay_steps, 1200);
        finish(&r, agent);
    }
}

TEST(a_replay_service_takes_the_learners_errors_as_priorities)
{
    relay r;
    trop_agent *agent = learn(
        relayed(&r, cart_pole, APEX "actors=2 replay_service=true initial_priority=highest"), 200);
    trop_off_policy *learner = (trop_off_policy *)agent->learner;
    trop_drawn drawn = trop_drawn_by(learner);
    const trop_replay *replay = r.service->agent->learner->replay;
    for (int i = 0; i < drawn.count; i++)
        assert_near(priority_of(replay, drawn.ids[i].stream, drawn.ids[i].number),
                    pow(drawn.errors[i] + 1e-6, 0.6), 1e-5);
    finish(&r, agent);
}

TEST(what_cannot_work_with_actors_is_refused_by_name)
{
    static const char *const refused[][2] = {
        {APEX "actors=0 ray=local", "--actors"},
        {APEX "actors=0 replay_service=true", "set that too"},
        {APEX "replay_service=true normalize=true", "normalize needs the replay beside"},
        {APEX "actors=4096 n_envs=17", "actors times n_envs"},
        {"dqn actors=2 data=random", "no use for actors"},
        {"impala samples_per_insert=0.5", "from 1 to batch_unrolls"},
    };
    trop_agent *agent;
    for (int i = 0; i < TROP_COUNT(refused); i++)
        assert_fails(try_agent(cart_pole, refused[i][0], &agent), TROP_BAD_INPUT, refused[i][1]);
    static const char *const need_a_cluster[] = {"ray=local", "replay_service=true"};
    for (int i = 0; i < TROP_COUNT(need_a_cluster); i++) {
        agent = agent_on(cart_pole, APEX "%s", need_a_cluster[i]);
        assert_fails(trop_agent_learn(agent, 10, NULL), TROP_BAD_INPUT, "ray");
        trop_agent_free(agent);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(eight_actors_have_their_own_starts_and_their_own_epsilons),
        cmocka_unit_test(a_worker_that_returns_or_resumes_plays_anew_and_none_acts_without_weights),
        cmocka_unit_test(updates_follow_inserts_and_weights_go_out_as_often_as_asked),
        cmocka_unit_test(an_actor_gives_first_priorities_with_the_learners_critics),
        cmocka_unit_test(each_first_priority_lands_on_its_own_step),
        cmocka_unit_test(no_step_joins_the_two_sides_of_a_lost_chunk),
        cmocka_unit_test(a_malformed_chunk_stops_the_run_and_names_its_host_and_the_cause),
        cmocka_unit_test(a_worker_refuses_another_version_and_names_a_missing_environment),
        cmocka_unit_test(values_are_learned_from_workers_with_the_replay_here_or_apart),
        cmocka_unit_test(a_replay_service_takes_the_learners_errors_as_priorities),
        cmocka_unit_test(what_cannot_work_with_actors_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
