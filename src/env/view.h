/* Shows an environment's first copy to a viewer: its own frames, or bars of its observation. */
#ifndef TROP_ENV_VIEW_H
#define TROP_ENV_VIEW_H

#include "env/env.h"

enum { TROP_LONGEST_FRAME_SIDE = 8192 };

/* Call it before the first reset. Copies the viewer. */
trop_status trop_view_start(trop_env *env, const trop_viewer *viewer);

/* trop_env_step calls these. */
trop_status trop_view_before_step(const trop_env *env);
trop_status trop_view_after_step(const trop_env *env);

#endif
