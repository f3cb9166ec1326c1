#include "cli/actors_table.h"

#include <math.h>

#include "cli/command.h"

enum { OTHER_LINES = 3, LONG_SILENCE = 10 };

static trop_numeral figure(double value, int decimals)
{
    trop_numeral numeral = {""};
    trop_append(numeral.text, sizeof numeral.text, isnan(value) ? "-" : "%.*f", decimals, value);
    return numeral;
}

static void print_actor(int index, const trop_actor_status *actor)
{
    fprintf(stderr, "\n%5d  %-15.15s %8s %7s %9s %8s %7s %6s ", index, actor->host,
            trop_short_count((double)actor->episodes).text,
            trop_short_count((double)actor->steps).text,
            figure(actor->recent_return, trop_decimals(actor->recent_return)).text,
            isnan(actor->steps_per_second) ? "-" : trop_short_count(actor->steps_per_second).text,
            figure(actor->epsilon > 0 ? actor->epsilon : NAN, 4).text,
            figure(actor->policy_lag, 1).text);
    /* An actor that is slow is not yet silent. */
    if (actor->silent_seconds > LONG_SILENCE && !(actor->steps_per_second < LONG_SILENCE))
        fprintf(stderr, " silent for %.0f s", actor->silent_seconds);
    else
        for (int i = 0; i < actor->action_share_count; i++)
            fprintf(stderr, " %2s", figure(100 * actor->action_shares[i], 0).text);
}

int trop_print_actors(trop_agent *agent, int most_lines)
{
    const trop_crew_status *crew = agent ? trop_agent_crew_status(agent) : NULL;
    if (!crew || most_lines <= OTHER_LINES)
        return 0;
    int shown =
        crew->actor_count < most_lines - OTHER_LINES ? crew->actor_count : most_lines - OTHER_LINES;
    fprintf(stderr, "\nactor  host            episodes   steps    return  steps/s epsilon    lag  "
                    "actions %%");
    for (int i = 0; i < shown; i++)
        print_actor(i, &crew->actors[i]);
    if (shown < crew->actor_count)
        fprintf(stderr, "\n       and %d more, in actors.csv", crew->actor_count - shown);
    fprintf(stderr, "\nlearner: %s updates, %s%% busy; replay: %s steps, %s samples per insert",
            trop_short_count((double)trop_agent_progress(agent)->updates).text,
            figure(100 * crew->learner_busy, 0).text,
            trop_short_count((double)crew->replay_steps).text,
            figure(crew->samples_per_insert, 1).text);
    return shown + 2 + (shown < crew->actor_count);
}
