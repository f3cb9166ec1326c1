#include "cli/finish.h"

#include <math.h>
#include <string.h>

#include "cli/host.h"
#include "cli/progress.h"
#include "format/file.h"

static bool counts_updates(const trop_options *options)
{
    const char *share = trop_options_get(options, "data_share");
    double value = 1;
    if (share)
        trop_parse_number(share, &value);
    return trop_is_named(trop_options_get(options, "data")) && value == 1;
}

static void put_held_out(trop_command *command, const trop_held_out_score *score)
{
    trop_put_count(command, "held_out_episodes", score->episodes);
    trop_put_number(command, "held_out_error", score->action_error);
    trop_put_number(command, "held_out_baseline_error", score->baseline_error);
    trop_put_number(command, "held_out_td_error", score->td_error);
    if (command->json)
        return;
    trop_print(command->out,
               "on %lld held-out episode%s: action error %.4g (a constant action has %.4g)",
               (long long)score->episodes, score->episodes == 1 ? "" : "s", score->action_error,
               score->baseline_error);
    if (!isnan(score->td_error))
        trop_print(command->out, ", TD error %.4g", score->td_error);
    fputc('\n', command->out);
}

static void report(trop_command *command, trop_agent *agent, const char *folder,
                   const trop_score *score, const trop_held_out_score *held_out)
{
    const trop_progress *p = trop_agent_progress(agent);
    double rate = p->seconds > 0 ? (double)p->steps / p->seconds : 0;
    trop_put_count(command, "steps", p->steps);
    trop_put_count(command, "updates", p->updates);
    trop_put_number(command, "seconds", p->seconds);
    trop_put_number(command, "steps_per_second", rate);
    trop_put_text(command, "run", folder);
    if (p->updates == 0)
        fprintf(stderr, "note: the run ended before its first update; it needs more --steps\n");
    if (!command->json && counts_updates(trop_agent_options(agent)))
        trop_print(command->out, "trained for %lld updates in %.2f s (%.0f a second)\n",
                   (long long)p->updates, p->seconds, rate);
    else if (!command->json)
        trop_print(command->out,
                   "trained for %lld steps and %lld updates in %.2f s (%.0f steps/s)\n",
                   (long long)p->steps, (long long)p->updates, p->seconds, rate);
    if (command->json || score->episodes > 0)
        trop_put_score(command, score);
    if (held_out->episodes > 0)
        put_held_out(command, held_out);
    if (!command->json)
        trop_print(command->out, "the run is in %s, and its curve is %s/curve.svg\n", folder,
                   folder);
}

/* Those that have not been shown yet. */
static void show_notes(const trop_agent *agent, size_t *shown)
{
    for (const char *line; *(line = trop_agent_notes(agent) + *shown);) {
        int length = (int)strcspn(line, "\n");
        fprintf(stderr, "note: %.*s\n", length, line);
        *shown += length + (line[length] == '\n');
    }
}

static bool has_file(trop_command *command, const char *folder, const char *name)
{
    const char *path = trop_arena_print(&command->arena, "%s/%s.safetensors", folder, name);
    return path && trop_path_exists(path);
}

static trop_status say_what_is_left(trop_command *command, trop_status status, const char *folder)
{
    if (has_file(command, folder, "checkpoint"))
        return trop_fail(status, "%s\nto go on from the last checkpoint: tropism resume %s",
                         trop_last_error(), trop_shell_word(&command->arena, folder));
    if (has_file(command, folder, "policy"))
        return trop_fail(status, "%s\nthe last good policy is in %s", trop_last_error(), folder);
    return status;
}

trop_status trop_finish_run(trop_command *command, trop_agent *agent, const char *folder,
                            bool is_quiet)
{
    size_t shown = 0;
    TROP_TRY(trop_lend_cluster(command, agent));
    show_notes(agent, &shown);
    trop_display display;
    trop_watcher watcher = trop_display_start(&display, is_quiet);
    display.agent = agent;
    trop_score score;
    trop_status status = trop_agent_finish(agent, &watcher, &score);
    trop_display_finish(&display, trop_agent_progress(agent));
    show_notes(agent, &shown);

    trop_held_out_score held_out;
    if (status == TROP_OK)
        status = trop_agent_score_held_out(agent, &held_out);
    if (status != TROP_OK)
        return status == TROP_BAD_INPUT ? status : say_what_is_left(command, status, folder);
    report(command, agent, folder, &score, &held_out);
    return TROP_OK;
}
