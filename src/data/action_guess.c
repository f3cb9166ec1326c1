#include "data/action_guess.h"

enum { LARGEST_GUESSED_CHOICE = 63 };

trop_action_guess *trop_action_guess_new(trop_arena *arena, int size, bool guesses_kind)
{
    trop_action_guess *guess = TROP_NEW(arena, trop_action_guess, 1);
    float *low = TROP_NEW(arena, float, size), *high = TROP_NEW(arena, float, size);
    if (arena->status != TROP_OK)
        return NULL;
    for (int i = 0; i < size; i++) {
        low[i] = INFINITY;
        high[i] = -INFINITY;
    }
    *guess = (trop_action_guess){size, low, high, guesses_kind};
    return guess;
}

void trop_action_guess_see(trop_action_guess *guess, const float *action)
{
    for (int i = 0; i < guess->size; i++) {
        guess->low[i] = TROP_MIN(guess->low[i], action[i]);
        guess->high[i] = TROP_MAX(guess->high[i], action[i]);
        if (guess->may_be_discrete)
            guess->may_be_discrete =
                action[i] == floorf(action[i]) && fabsf(action[i]) <= LARGEST_GUESSED_CHOICE;
    }
}

/* The roundest number that is above `value` by at most a twentieth of `range`: true bounds are
 * mostly round, and a policy acts only in an environment whose bounds are its own. */
static float round_up(float value, double range)
{
    for (int exponent = (int)ceil(log10(range)), tries = 0; tries < 4; exponent--, tries++) {
        double unit = pow(10, exponent);
        float round = (float)(ceil(value / unit - 1e-6) * unit);
        if (round >= value && round - value <= range / 20)
            return round;
    }
    return value;
}

void trop_action_guess_settle(trop_action_guess *guess, trop_space *space)
{
    if (guess->may_be_discrete)
        space->kind = TROP_DISCRETE;
    for (int i = 0; i < guess->size; i++) {
        float low = guess->low[i], high = guess->high[i];
        if (space->kind == TROP_DISCRETE) {
            low = fminf(low, 0); /* Choices count from 0, unless some are negative. */
        } else if (low == high) {
            high = fmaxf(1, fabsf(high));
            low = -high;
        } else {
            low = 0 - round_up(-low, (double)high - low);
            high = 0 + round_up(high, (double)high - guess->low[i]);
        }
        guess->low[i] = low;
        guess->high[i] = high;
    }
    space->low = guess->low;
    space->high = guess->high;
}
