/* A setting that is being tuned, and the way from an action to its value. */
#ifndef PGTUNE_KNOB_H
#define PGTUNE_KNOB_H

#include "catalogue.h"

/* A value is a number in the unit of pg_settings, or the position of a choice. */
typedef struct {
    const char *name;
    bool needs_restart, is_whole, is_linear;
    quantity unit;
    double least, most;
    const char **choices; /* NULL for a number. */
    double original;      /* NaN if it is none of the choices. */
    const char *original_text;
} knob;

typedef struct {
    knob list[MOST_KNOBS];
    int count;
    bool needs_restart; /* Any of them. */
} knob_set;

/* A value for each knob; NaN leaves it as it was found. */
typedef struct {
    double values[MOST_KNOBS];
} setting;

/* An action is from -1 to 1. The value is a round number within the knob's range. */
double knob_value(const knob *k, float action);
float knob_action(const knob *k, double value);

trop_numeral knob_text(const knob *k, double value);
/* NaN if it is no value of this knob. It may be outside the range. */
double knob_parse(const knob *k, const char *text);

/* "on" or "off" for any of PostgreSQL's words for those, else the word itself. */
const char *plain_word(const char *word);

setting setting_as_found(void);
setting setting_for(const knob_set *knobs, const float *action);

#endif
