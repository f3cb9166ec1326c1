#include "cli/explain.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "cli/command.h"
#include "cli/progress.h"
#include "format/file.h"

enum { MOST_DECIMALS = 6 };

static trop_status take_observation(trop_command *command, int size, const float **out)
{
    const char *text;
    TROP_TRY(trop_take_text(command, "observation", &text));
    if (!text)
        return TROP_OK;
    float *values = TROP_NEW(&command->arena, float, size);
    char *rest = trop_arena_print(&command->arena, "%s", text);
    TROP_TRY(command->arena.status);
    int count = 0;
    for (double value; rest && count < size && trop_parse_number(strsep(&rest, ","), &value);)
        values[count++] = (float)value;
    *out = values;
    if (rest || count < size)
        return trop_fail(TROP_BAD_INPUT,
                         "--observation is %s, but must be %d numbers with commas between", text,
                         size);
    return TROP_OK;
}

static trop_status choose_axes(const trop_explanation *e, trop_ints given, int axes[2])
{
    if (!given.count)
        given = (trop_ints){e->size > 1 ? 2 : 1, {e->entries[0], e->entries[e->size > 1]}};
    axes[0] = axes[1] = -1;
    for (int k = 0; k < given.count; k++) {
        int i = 0;
        while (i < e->size && e->entries[i] != given.values[k])
            i++;
        if (given.count > 2 || i == e->size)
            return trop_fail(TROP_BAD_INPUT,
                             "--axes must be one or two of the entries that a subgoal sets, such "
                             "as %d",
                             e->entries[0]);
        axes[2 - given.count + k] = i;
    }
    return TROP_OK;
}

static double share(int64_t part, int64_t whole)
{
    return (double)part / (double)whole;
}

/* Each entry is shown to a digit more than its threshold needs. */
static void print_values(FILE *out, const trop_explanation *e, const float *values, bool has_reward)
{
    for (int i = 0; i < e->size; i++) {
        double decimals = 1 - floor(log10(1.001 * e->thresholds[i]));
        trop_print(out, " %9.*f", (int)fmin(fmax(decimals, 0), MOST_DECIMALS), values[i]);
    }
    if (has_reward)
        trop_print(out, " %9.3g", values[e->size]);
    fputc('\n', out);
}

static void print_heading(FILE *out, const trop_explanation *e, const char *first, bool has_reward)
{
    fputs(first, out);
    for (int i = 0; i < e->size; i++) {
        char name[16];
        snprintf(name, sizeof name, "obs[%d]", e->entries[i]);
        fprintf(out, " %9s", name);
    }
    fputs(has_reward ? "    reward\n" : "\n", out);
}

static void print_tables(FILE *out, const trop_explanation *e, bool has_path)
{
    fputs("The plan, if each subgoal is reached exactly:\n", out);
    print_heading(out, e, "     ", false);
    for (int64_t row = 0; row < e->plan_rows; row++) {
        fprintf(out, "%5s", row ? trop_double_text((double)row).text : "start");
        print_values(out, e, e->plan + row * e->size, false);
    }
    if (!has_path)
        return;
    fprintf(out, "\nThe top's subgoals in the first episode, of %lld steps:\n",
            (long long)e->path_rows - 1);
    print_heading(out, e, " step  took  outcome", e->asks_reward);
    for (const trop_subgoal *s = e->subgoals; s < e->subgoals + e->subgoal_count; s++) {
        if (s->level != e->levels - 1)
            continue;
        fprintf(out, "%5lld %5lld  %-7s", (long long)s->step, (long long)s->steps,
                !s->is_reached ? "missed"
                : s->is_far    ? "reached"
                               : "stayed");
        print_values(out, e, s->values, e->asks_reward);
    }
}

static void print_summary(FILE *out, const trop_explanation *e)
{
    fputc('\n', out);
    for (int level = e->levels - 1; level > 0; level--) {
        const trop_subgoal_tally *t = &e->tallies[level];
        trop_print(out,
                   "level %d set %lld subgoals: %.0f%% were reached, %.0f%% were beyond the "
                   "threshold when set, and %.0f%% were both\n",
                   level, (long long)t->set, 100 * share(t->reached, t->set),
                   100 * share(t->far, t->set), 100 * share(t->far_and_reached, t->set));
    }
    if (!isnan(e->success_rate))
        trop_print(
            out,
            "the goal was met in %.0f%% of episodes; with the top's subgoals shuffled, in %.0f%%\n",
            100 * e->success_rate, 100 * e->shuffled_success_rate);
    int decimals = trop_decimals(e->return_mean);
    trop_print(out, "return %.*f; with the top's subgoals shuffled, %.*f\n", decimals,
               e->return_mean, decimals, e->shuffled_return_mean);
}

static json_t *json_of_rows(const float *rows, int64_t count, int size)
{
    json_t *list = json_array();
    for (int64_t row = 0; row < count; row++)
        json_array_append_new(list, trop_json_floats(rows + row * size, size));
    return list;
}

static void put_json(trop_command *command, const trop_explanation *e)
{
    json_t *entries = json_array(), *subgoals = json_array(), *levels = json_array();
    for (int i = 0; i < e->size; i++)
        json_array_append_new(entries, json_integer(e->entries[i]));
    for (const trop_subgoal *s = e->subgoals; s < e->subgoals + e->subgoal_count; s++)
        json_array_append_new(subgoals,
                              json_pack("{s:i, s:I, s:I, s:b, s:b, s:o}", "level", s->level, "step",
                                        (json_int_t)s->step, "steps", (json_int_t)s->steps, "far",
                                        s->is_far, "reached", s->is_reached, "values",
                                        trop_json_floats(s->values, e->size + e->asks_reward)));
    for (int level = 1; level < e->levels; level++) {
        const trop_subgoal_tally *t = &e->tallies[level];
        json_array_append_new(levels,
                              json_pack("{s:i, s:I, s:f, s:f, s:f}", "level", level, "subgoals",
                                        (json_int_t)t->set, "reached", share(t->reached, t->set),
                                        "far", share(t->far, t->set), "far_and_reached",
                                        share(t->far_and_reached, t->set)));
    }
    json_object_update_new(command->json,
                           json_pack("{s:o, s:o, s:o, s:o, s:o, s:o}", "entries", entries,
                                     "thresholds", trop_json_floats(e->thresholds, e->size), "plan",
                                     json_of_rows(e->plan, e->plan_rows, e->size), "path",
                                     json_of_rows(e->path, e->path_rows, e->size), "subgoals",
                                     subgoals, "levels", levels));
    trop_put_number(command, "return_mean", e->return_mean);
    trop_put_number(command, "shuffled_return_mean", e->shuffled_return_mean);
    if (isnan(e->success_rate))
        return;
    trop_put_number(command, "success_rate", e->success_rate);
    trop_put_number(command, "shuffled_success_rate", e->shuffled_success_rate);
}

static trop_status draw(trop_command *command, trop_plan_picture picture,
                        const trop_policy_info *info, const char *path)
{
    const trop_explanation *e = picture.explanation;
    const trop_subgoal_tally *top = &e->tallies[e->levels - 1];
    if (!path && trop_is_folder(command->words[0]))
        path = trop_arena_print(&command->arena, "%s/plan.svg", command->words[0]);
    else if (!path)
        path = "plan.svg";
    picture.title = trop_arena_print(&command->arena, "%s on %s", info->algorithm, info->env_id);
    picture.footnote = trop_arena_print(&command->arena,
                                        "%.0f%% of the top's %lld subgoals in all episodes were "
                                        "reached. A box is a subgoal with its thresholds.",
                                        100 * share(top->reached, top->set), (long long)top->set);
    TROP_TRY(command->arena.status);
    TROP_TRY(trop_draw_plan(&picture, path));
    trop_put_text(command, "picture", path);
    if (!command->json)
        fprintf(command->out, "the picture is %s\n", path);
    return TROP_OK;
}

static trop_status explain(trop_command *command, trop_policy **policy, trop_explanation **e)
{
    static const trop_option episodes_option = {TROP_OPTION_INT, "episodes", "10", 1, 1e6};
    static const trop_option axes_option = {TROP_OPTION_INTS, "axes", "auto", 0, 1e9};
    trop_explain_request request = {0};
    trop_env_source env;
    trop_ints axes;
    const char *path = NULL;
    TROP_TRY(trop_take_option(command, &episodes_option, &request.episodes));
    TROP_TRY(trop_take_seed(command, &request.seed));
    TROP_TRY(trop_take_option(command, &axes_option, &axes));
    TROP_TRY(trop_take_output(command, "out", ".svg", &path));
    TROP_TRY(trop_take_player(command, policy, &env));
    if (!*policy)
        return trop_fail(TROP_BAD_INPUT, "the random agent has no plan; name a hierarchy's run");
    const trop_policy_info *info = trop_policy_describe(*policy);
    TROP_TRY(take_observation(command, info->observation_size, &request.observation));
    TROP_TRY(trop_refuse_other_flags(command));

    trop_display display;
    trop_watcher watcher = trop_display_start(&display, true);
    TROP_TRY(trop_policy_explain(*policy, &env, &request, &watcher, e));
    trop_plan_picture picture = {*e, .has_path = !request.observation};
    TROP_TRY(choose_axes(*e, axes, picture.axes));
    if (command->json) {
        put_json(command, *e);
    } else {
        print_tables(command->out, *e, picture.has_path);
        print_summary(command->out, *e);
    }
    return draw(command, picture, info, path);
}

static trop_status run_command(trop_command *command)
{
    trop_policy *policy = NULL;
    trop_explanation *explanation = NULL;
    trop_status status = explain(command, &policy, &explanation);
    trop_explanation_free(explanation);
    trop_policy_free(policy);
    return status;
}

const trop_subcommand trop_explain_command = {
    "explain",
    "RUN [ENV] [--out FILE.svg]",
    "Show a hierarchy's plan of subgoals beside the path that it takes",
    "  --episodes N         Over how many the subgoals are counted; 10 by default\n"
    "  --seed S             Fixes how they start\n"
    "  --observation X,Y    Plan from this observation, not from the first episode's start\n"
    "  --axes I,J           Entries of the observation to draw; one alone is drawn against time\n"
    "  --out FILE.svg       The picture; plan.svg in the run's folder by default\n"
    "  --env-arg KEY=VALUE  An argument for the environment; may be repeated",
    1,
    2,
    run_command};
