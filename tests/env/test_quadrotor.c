/* The quadrotor against closed forms and conservation laws. */
#include <math.h>

#include "env/helpers.h"
#include "env/tasks/quadrotor.h"
#include "env/vectoriser.h"

#define G 9.81
#define DT TROP_QUADROTOR_STEP_SECONDS

typedef union {
    double all[TROP_QUADROTOR_STATE_SIZE];
    struct {
        double position[3], velocity[3], attitude[4], spin[3], rotors[4];
    };
} craft;

static const craft level = {.attitude = {1}};

/* Flies with the rotors already at these speeds. */
static craft fly(craft c, const float *commands, int steps)
{
    for (int i = 0; i < 4; i++)
        c.rotors[i] = commands[i];
    for (int step = 0; step < steps; step++)
        trop_quadrotor_fly(c.all, commands);
    return c;
}

/* Entry i of v + 2 u x (u x v + w v), which is v turned by the quaternion (w, u). */
static double turned(const double *quaternion, const double *v, int i)
{
    const double *u = quaternion + 1;
    double inner[3];
    for (int k = 0; k < 3; k++)
        inner[k] = u[(k + 1) % 3] * v[(k + 2) % 3] - u[(k + 2) % 3] * v[(k + 1) % 3] +
                   quaternion[0] * v[k];
    return v[i] + 2 * (u[(i + 1) % 3] * inner[(i + 2) % 3] - u[(i + 2) % 3] * inner[(i + 1) % 3]);
}

TEST(action_zero_hovers)
{
    craft c = fly(level, FLOATS(0, 0, 0, 0), 250);
    for (int i = 0; i < TROP_QUADROTOR_STATE_SIZE; i++)
        assert_near(c.all[i], level.all[i], 1e-12);
}

TEST(thrust_goes_with_the_square_of_speed)
{
    assert_near(fly(level, FLOATS(1, 1, 1, 1), 50).position[2], (1.6 * 1.6 - 1) * G / 2, 1e-9);
    assert_near(fly(level, FLOATS(-1, -1, -1, -1), 50).position[2], (0.4 * 0.4 - 1) * G / 2, 1e-9);
}

TEST(with_its_thrust_sideways_it_falls_freely)
{
    craft rolled = {.attitude = {M_SQRT1_2, M_SQRT1_2}, .velocity = {3}};
    craft c = fly(rolled, FLOATS(0, 0, 0, 0), 100);
    assert_near(c.position[0], 3 * 2, 1e-9);
    assert_near(c.position[1], -G * 2 * 2 / 2, 1e-9);
    assert_near(c.position[2], -G * 2 * 2 / 2, 1e-9);
}

TEST(rotors_lag_by_fifty_milliseconds_and_saturate)
{
    craft c = level;
    for (int step = 1; step <= 10; step++) {
        trop_quadrotor_fly(c.all, FLOATS(1, 9, -9, 0));
        assert_near(c.rotors[0], 1 - exp(-step * DT / 0.05), 2e-4);
        assert_true(c.rotors[1] == c.rotors[0] && c.rotors[2] == -c.rotors[0]);
    }
}

TEST(faster_rotors_turn_it_the_right_way)
{
    /* Left up is +x, nose down is +y, and clockwise rotors turn the body anticlockwise, +z. */
    const float *commands[] = {FLOATS(1, 1, 0, 0), FLOATS(0, 1, 1, 0), FLOATS(1, 0, 1, 0)};
    const double lever_over_inertia[] = {0.12 / 0.008, 0.12 / 0.008, 0.016 / 0.014};
    const double extra_thrust = 2 * (1.6 * 1.6 - 1) * G / 4;
    for (int axis = 0; axis < 3; axis++) {
        craft c = fly(level, commands[axis], 2);
        double acceleration = extra_thrust * lever_over_inertia[axis];
        for (int i = 0; i < 3; i++)
            assert_near(c.spin[i], i == axis ? acceleration * 2 * DT : 0, 1e-9);
        assert_near(2 * asin(c.attitude[1 + axis]), acceleration * 4 * DT * DT / 2, 1e-6);
    }
}

static double angular_momentum(const craft *c, int i)
{
    const double in_body[] = {0.008 * c->spin[0], 0.008 * c->spin[1], 0.014 * c->spin[2]};
    return turned(c->attitude, in_body, i);
}

TEST(a_tumble_keeps_its_angular_momentum)
{
    craft before = {.attitude = {0.5, -0.5, 0.5, 0.5}, .spin = {3, -2, 4}};
    craft after = fly(before, FLOATS(0, 0, 0, 0), 250);
    assert_true(fabs(after.spin[0] - before.spin[0]) > 0.1);
    for (int i = 0; i < 3; i++)
        assert_near(angular_momentum(&after, i), angular_momentum(&before, i), 1e-6);
}

static craft *craft_in(const trop_env *env, int copy)
{
    return trop_vectoriser_state(&env->vector, copy);
}

TEST(starts_fill_their_range_and_are_shown_in_body_axes)
{
    trop_env *env = start_env((trop_env_source){.id = "Quadrotor-v0"}, 2000, 0);
    double farthest = 0, steepest = 0;
    for (int copy = 0; copy < env->copies; copy++) {
        const craft *c = craft_in(env, copy);
        const float *seen = env->observation + copy * env->spaces.observation_size;
        const double offset[] = {seen[0], seen[1], seen[2]},
                     drift[] = {seen[12], seen[13], seen[14]};
        for (int i = 0; i < 3; i++) {
            assert_near(turned(c->attitude, offset, i), c->position[i], 1e-6);
            assert_near(turned(c->attitude, drift, i), c->velocity[i], 1e-6);
            assert_near(turned(c->attitude, (double[]){0, 0, 1}, i), seen[5 + 3 * i], 1e-6);
            assert_near(seen[15 + i], c->spin[i], 1e-6);
        }
        farthest = fmax(farthest, hypot(hypot(offset[0], offset[1]), offset[2]));
        steepest = fmax(steepest, acosf(seen[11]) * 180 / M_PI);
    }
    assert_near(farthest, 0.995, 0.005);
    assert_near(steepest, 59.8, 0.2);
    trop_env_close(env);
}

TEST(it_pays_for_nearness_and_ends_when_lost)
{
    const craft starts[] = {level,
                            {.attitude = {1}, .position = {0, 1}},
                            {.attitude = {1}, .position = {3.01}},
                            {.attitude = {1}, .spin = {0, 0, 36}}};
    trop_env *env = start_env((trop_env_source){.id = "Quadrotor-v0"}, 4, 0);
    for (int copy = 0; copy < 4; copy++)
        *craft_in(env, copy) = starts[copy];
    assert_ok(trop_env_step(env, (float[16]){0}));
    assert_near(env->results.reward[0], 1, 1e-6);
    assert_near(env->results.reward[1], 0.25, 1e-6);
    for (int copy = 0; copy < 4; copy++)
        assert_int_equal(env->results.outcome[copy] & TROP_TERMINATED, copy >= 2);
    trop_env_close(env);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(action_zero_hovers),
        cmocka_unit_test(thrust_goes_with_the_square_of_speed),
        cmocka_unit_test(with_its_thrust_sideways_it_falls_freely),
        cmocka_unit_test(rotors_lag_by_fifty_milliseconds_and_saturate),
        cmocka_unit_test(faster_rotors_turn_it_the_right_way),
        cmocka_unit_test(a_tumble_keeps_its_angular_momentum),
        cmocka_unit_test(starts_fill_their_range_and_are_shown_in_body_axes),
        cmocka_unit_test(it_pays_for_nearness_and_ends_when_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
