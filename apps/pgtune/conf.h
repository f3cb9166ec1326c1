/* A setting as lines of postgresql.conf. */
#ifndef PGTUNE_CONF_H
#define PGTUNE_CONF_H

#include <stdio.h>

#include "knob.h"

/* Every line must set a knob that is being tuned. */
trop_status conf_read(trop_arena *arena, const char *file, const knob_set *knobs, setting *out);

void conf_print(FILE *out, const knob_set *knobs, const setting *s);

#endif
