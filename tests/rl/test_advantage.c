#include "base/random.h"
#include "rl/advantage.h"
#include "support/check.h"

enum { STEP = TROP_ROW_STEP, TRUNCATED = TROP_ROW_TRUNCATED, OPEN = TROP_ROW_OPEN };

TEST(an_advantage_does_not_reach_into_the_next_episode)
{
    const uint8_t kind[] = {STEP, STEP, TRUNCATED, STEP, STEP, OPEN};
    const float reward[6] = {0}, value[] = {1, 1, 1, 100, 100, 100};
    float advantage[6];
    trop_gae(&(trop_trajectory){6, kind, reward, value}, 1, 1, advantage);
    assert_near(advantage[0], 0, 0);
    assert_near(advantage[1], 0, 0);
}

TEST(a_rollout_gives_the_numbers_of_its_episodes_taken_alone)
{
    enum { EPISODES = 12, ROWS = 4, ALL = EPISODES * ROWS };
    trop_random random = trop_random_stream(0, "rollout");
    uint8_t kind[ALL];
    float reward[ALL], value[ALL], together[ALL], alone[ROWS];
    for (int i = 0; i < ALL; i++) {
        kind[i] = i % ROWS < ROWS - 1 ? STEP : 1 + i / ROWS % 3;
        reward[i] = trop_random_normal(&random);
        value[i] = trop_random_normal(&random);
    }
    trop_gae(&(trop_trajectory){ALL, kind, reward, value}, 0.9, 0.8, together);
    for (int i = 0; i < ALL; i += ROWS) {
        trop_gae(&(trop_trajectory){ROWS, kind + i, reward + i, value + i}, 0.9, 0.8, alone);
        assert_memory_equal(alone, together + i, sizeof alone);
    }
}

TEST(standardising_one_number_or_equal_ones_stays_finite)
{
    float one[] = {3}, equal[] = {5, 5, 5}, far[] = {1e6F - 1, 1e6F, 1e6F + 1};
    trop_standardise(one, 1);
    trop_standardise(equal, 3);
    trop_standardise(far, 3);
    assert_near(one[0], 3, 0);
    assert_near(equal[1], 0, 0);
    assert_near(far[0], -1, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_advantage_does_not_reach_into_the_next_episode),
        cmocka_unit_test(a_rollout_gives_the_numbers_of_its_episodes_taken_alone),
        cmocka_unit_test(standardising_one_number_or_equal_ones_stays_finite),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
