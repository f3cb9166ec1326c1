/* The code of an exported hierarchy: rl/hierarchy.c, spelled out. Each level is a function with
 * constants of its own. */
#include "rl/hierarchy.h"
#include "run/export.h"

static const char way_code[] = //
    "/* Entry i of the way from an observation to a goal; for an angle, the short way round. */\n"
    "static float way(const float *observation, const float *goal, long i)\n"
    "{\n"
    "    float gap = goal[i] - observation[subgoal_entries[i]];\n"
    "    return %s;\n"
    "}\n\n";

static const char turn_code[] = //
    "static int is_within(const float *observation, const float *goal, const float *thresholds)\n"
    "{\n"
    "    for (long i = 0; i < SUBGOAL_SIZE; i++) {\n"
    "        float gap = way(observation, goal, i);\n"
    "        if (gap > thresholds[i] || gap < -thresholds[i])\n"
    "            return 0;\n"
    "    }\n"
    "    return 1;\n"
    "}\n\n"
    "/* What a level sees: the state, the way to its goal, and any reward that is asked for. */\n"
    "static void look(float *view, const float *observation, const float *goal)\n"
    "{\n"
    "    for (long i = 0; i < OBSERVATION_SIZE - DESIRED_SIZE; i++)\n"
    "        *view++ = observation[i < DESIRED_START ? i : i + DESIRED_SIZE];\n"
    "    for (long i = 0; i < GOAL_SIZE; i++)\n"
    "        *view++ = i < SUBGOAL_SIZE ? way(observation, goal, i) : goal[i];\n"
    "}\n\n";

static void put_constants(FILE *out, const trop_export *e)
{
    const trop_policy *policy = e->policy;
    const trop_hierarchy *h = policy->hierarchy;
    const trop_subgoals *s = &h->subgoals;
    fprintf(out,
            "enum { OBSERVATION_SIZE = %d, DESIRED_START = %d, DESIRED_SIZE = %d };\n"
            "enum { SUBGOAL_SIZE = %d, GOAL_SIZE = %d };\n"
            "static const long subgoal_entries[] = {",
            h->observation_size, s->desired_at, s->desired_size, s->size, h->goal_size);
    float periods[TROP_MOST_SUBGOAL_ENTRIES];
    bool has_angles = false;
    for (int i = 0; i < s->size; i++) {
        fprintf(out, "%s%d", i ? ", " : "", s->entries[i]);
        periods[i] = s->is_angle[i] ? 2 * (float)M_PI : 0;
        has_angles |= s->is_angle[i];
    }
    fputs("};\n", out);
    if (has_angles)
        trop_c_put_vector(out, "periods", periods, s->size);
    if (h->top > 0)
        trop_c_put_vector(out, "subgoal_thresholds", s->thresholds, s->size);
    if (h->has_end_goal)
        trop_c_put_vector(out, "goal_thresholds", s->goal_thresholds, s->size);
    if (s->has_fixed_goal)
        trop_c_put_vector(out, "fixed_goal", s->goal, s->size);
    int actions = policy->spaces.action.size;
    trop_c_put_vector(out, "task_centre", policy->centre, actions);
    trop_c_put_vector(out, "task_half_range", policy->half_range, actions);
    trop_c_put_vector(out, "task_low", policy->spaces.action.low, actions);
    trop_c_put_vector(out, "task_high", policy->spaces.action.high, actions);
    fputc('\n', out);
    fprintf(out, way_code,
            has_angles ? "periods[i] > 0.0f ? remainderf(gap, periods[i]) : gap" : "gap");
    fputs(turn_code, out);
}

static trop_status put_level(FILE *out, const trop_export *e, int level)
{
    const trop_hierarchy *h = e->policy->hierarchy;
    const trop_export own = {h->levels[level], .arena = e->arena};
    fprintf(out,
            "static void level%d(%s_state *state, const float *observation, float *action)\n{\n",
            level, e->name);
    TROP_TRY(trop_export_numbers(out, &own));
    fputs("    float *a = state->layers[0], *b = state->layers[1];\n", out);
    if (trop_has_goal(h, level))
        fprintf(out, "    look(a, observation, state->turns[%d].goal);\n", level);
    else
        fputs("    copy(a, observation, 0, OBSERVATION_SIZE);\n", out);
    for (int i = 0; level < h->top && i < h->subgoals.hidden_count; i++)
        fprintf(out, "    a[%d] = 0.0f;\n", h->subgoals.hidden[i]);
    if (own.policy->senses.moments)
        fprintf(out,
                "    for (long i = 0; i < %d; i++) {\n"
                "        float standard = (a[i] - observation_mean[i]) * observation_scale[i];\n"
                "        a[i] = clamp(standard, -observation_limit, observation_limit);\n    }\n",
                own.policy->senses.numbers);
    trop_export_network(out, own.policy, 'a');
    for (int i = 0; level > 0 && i < h->subgoals.size; i++)
        if (h->subgoals.is_angle[i])
            fprintf(out,
                    "    action[%d] = remainderf(observation[%d] + action[%d], periods[%d]);\n", i,
                    h->subgoals.entries[i], i, i);
    fputs("}\n\n", out);
    return TROP_OK;
}

static void put_turn_endings(FILE *out, const trop_hierarchy *h)
{
    fputs(
        "    /* So many levels, from 0 up, have reached their goals or have no attempts left. */\n"
        "    int ended = 0;\n",
        out);
    for (int level = 0; level <= h->top; level++) {
        fprintf(
            out,
            "    if (ended == %d && state->turns[%d].attempts_left == 0)\n        ended = %d;\n",
            level, level, level + 1);
        if (trop_has_goal(h, level))
            fprintf(out,
                    "    if (!state->turns[%d].is_timed &&\n        is_within(observation, "
                    "state->turns[%d].goal, %s_thresholds))\n        ended = %d;\n",
                    level, level, level == h->top ? "goal" : "subgoal", level + 1);
    }
    const char *goal =
        h->subgoals.has_fixed_goal ? "fixed_goal[i]" : "observation[DESIRED_START + i]";
    if (h->has_end_goal)
        fprintf(out,
                "    for (long i = 0; i < GOAL_SIZE; i++) {\n"
                "        if (state->turns[%d].goal[i] != %s)\n            ended = %d;\n"
                "        state->turns[%d].goal[i] = %s;\n    }\n",
                h->top, goal, h->top + 1, h->top, goal);
    fprintf(out, "    if (ended > %d) {\n        state->turns[%d].attempts_left = %d;\n", h->top,
            h->top, h->attempts[h->top]);
    if (h->has_end_goal)
        fprintf(out,
                "        state->turns[%d].is_timed =\n"
                "            is_within(observation, state->turns[%d].goal, goal_thresholds);\n",
                h->top, h->top);
    else
        fprintf(out, "        state->turns[%d].is_timed = 1;\n", h->top);
    fputs("    }\n\n", out);
}

static void put_choice(FILE *out, const trop_hierarchy *h, int level)
{
    int below = level - 1;
    fprintf(out,
            "    if (ended >= %d) {\n"
            "        level%d(state, observation, state->turns[%d].goal);\n"
            "        state->turns[%d].attempts_left--;\n"
            "        state->turns[%d].attempts_left = %d;\n",
            level, level, below, level, below, h->attempts[below]);
    fprintf(out,
            "        state->turns[%d].is_timed = state->turns[%d].is_timed &&\n"
            "            is_within(observation, state->turns[%d].goal, subgoal_thresholds);\n"
            "    }\n",
            below, h->top, below);
}

trop_status trop_export_levels(FILE *out, const trop_export *e)
{
    const trop_hierarchy *h = e->policy->hierarchy;
    put_constants(out, e);
    for (int level = 0; level <= h->top; level++)
        TROP_TRY(put_level(out, e, level));
    fprintf(out,
            "void %s_reset(%s_state *state)\n{\n    memset(state->turns, 0, sizeof "
            "state->turns);\n}\n\n"
            "void %s_act(%s_state *state, const float *observation, float *action)\n{\n",
            e->name, e->name, e->name, e->name);
    put_turn_endings(out, h);
    for (int level = h->top; level > 0; level--)
        put_choice(out, h, level);
    fprintf(
        out,
        "    level0(state, observation, action);\n"
        "    state->turns[0].attempts_left--;\n"
        "    for (long i = 0; i < %d; i++)\n"
        "        action[i] = clamp(task_centre[i] + task_half_range[i] * action[i], task_low[i], "
        "task_high[i]);\n}\n",
        e->policy->spaces.action.size);
    return TROP_OK;
}
