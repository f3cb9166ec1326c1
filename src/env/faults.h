/* Finds the number that an observation or an action must not hold. */
#ifndef TROP_ENV_FAULTS_H
#define TROP_ENV_FAULTS_H

#include "env/spaces.h"

typedef struct {
    const trop_space *space; /* One of the spaces; NULL if there is no fault. */
    const float *values;     /* Of that space. */
    int entry;
} trop_fault;

/* The first entry that is not finite, nor a choice, a pixel or a mask's 0 or 1 where it must be. */
trop_fault trop_observation_fault(const trop_spaces *spaces, const float *observation);
trop_fault trop_action_fault(const trop_spaces *spaces, const float *action);

/* Such as "is 0.5, but must be a whole number from 0 to 2". */
trop_space_phrase trop_fault_describe(const trop_spaces *spaces, trop_fault fault);

/* Refuses an observation whose mask allows no choice for some entry of the action. */
trop_status trop_check_mask(const trop_spaces *spaces, const float *observation);

/* Makes every choice of such entries legal. */
void trop_unblock_actions(const trop_spaces *spaces, float *observation);

#endif
