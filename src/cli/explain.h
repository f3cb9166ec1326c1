/* The picture of tropism explain. */
#ifndef TROP_CLI_EXPLAIN_H
#define TROP_CLI_EXPLAIN_H

#include "tropism/explain.h"

typedef struct {
    const trop_explanation *explanation;
    const char *title, *footnote;
    int axes[2];   /* Entries of a subgoal; -1 is time. */
    bool has_path; /* Else the plan starts elsewhere, and is drawn alone. */
} trop_plan_picture;

trop_status trop_draw_plan(const trop_plan_picture *picture, const char *path);

#endif
