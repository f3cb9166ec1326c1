/* What hierarchies learn by imitating a teacher. */
#ifndef TROP_ALGO_HDAGGER_H
#define TROP_ALGO_HDAGGER_H

#include "algo/dagger.h"
#include "algo/levels.h"

/* Where the teacher played, takes its outcome e for the subgoal: (s_t, e) -> a_t for level 0, and
 * s_0 -> e for the level above. */
trop_status trop_imitate_turn(trop_levels *self, const trop_played_turn *turn);

#endif
