/* The quadrotor's physics: a rigid body in a vacuum, pushed by four rotors in an X.
 *
 * The world's z points up, and the target is its origin. The body's x points forward, y left and
 * z along the thrust. Rotors 0 to 3 are front left, rear left, rear right and front right; seen
 * from above, 0 and 2 turn clockwise. */
#ifndef TROP_ENV_TASKS_QUADROTOR_H
#define TROP_ENV_TASKS_QUADROTOR_H

#define TROP_QUADROTOR_STEP_SECONDS 0.02

/* Where each quantity starts in the state, which is an array of doubles in SI units. */
enum {
    TROP_QUADROTOR_POSITION = 0,
    TROP_QUADROTOR_VELOCITY = 3, /* In the world's axes. */
    TROP_QUADROTOR_ATTITUDE = 6, /* A unit quaternion w, x, y, z from body to world. */
    TROP_QUADROTOR_SPIN = 10,    /* In the body's axes. */
    TROP_QUADROTOR_ROTORS = 13,  /* Speeds, in the units of an action. */
    TROP_QUADROTOR_STATE_SIZE = 17
};

/* Flies for one step. Each of four commands is from -1 (idle) through 0 (hover) to 1 (full). */
void trop_quadrotor_fly(double *state, const float *commands);

#endif
