/* A program that owns its loop, as a game or a controller does. It learns to push a puck to a stop
 * at the centre of a track. Run it again, and it goes on from where it stopped.
 *
 *     cc own_loop.c $(pkg-config --cflags --libs tropism) -lm -o own_loop && ./own_loop
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <tropism/tropism.h>

#define RUN "runs/own-loop"
enum { EPISODES = 60, STEPS_IN_AN_EPISODE = 50 };
enum { POSITION, VELOCITY };

static trop_status open_agent(trop_agent **agent)
{
    if (access(RUN "/checkpoint.safetensors", F_OK) == 0)
        return trop_agent_resume(RUN, NULL, NULL, agent);

    static const float least_force[] = {-4}, most_force[] = {4};
    const trop_loop loop = {.name = "puck",
                            .observation_parts = &(trop_space){.size = 2},
                            .observation_part_count = 1,
                            .action = {.size = 1, .low = least_force, .high = most_force}};
    trop_options *options = NULL;
    bool failed = trop_options_create("sac", &options) ||
                  trop_options_set(options, "net_arch", "32,32") ||
                  trop_options_set(options, "learning_rate", "3e-3") ||
                  trop_agent_create_for_loop(options, &loop, agent) ||
                  trop_agent_keep_run(*agent, RUN, false);
    trop_options_free(options);
    return failed ? TROP_FAILED : TROP_OK;
}

static trop_status play_episode(trop_agent *agent)
{
    float puck[2] = {[POSITION] = 2 * (float)rand() / (float)RAND_MAX - 1};
    uint8_t outcome = 0;
    trop_status status = TROP_OK;
    for (int step = 1; !outcome && status == TROP_OK; step++) {
        float force;
        if ((status = trop_agent_act(agent, puck, &force)) != TROP_OK)
            break;

        puck[VELOCITY] += 0.1F * force;
        puck[POSITION] += 0.1F * puck[VELOCITY];
        float reward = expf(-4 * fabsf(puck[POSITION]));

        /* Falling off the track ends all reward; running out of time only ends the episode. */
        if (fabsf(puck[POSITION]) > 2)
            outcome = TROP_TERMINATED;
        else if (step == STEPS_IN_AN_EPISODE)
            outcome = TROP_TRUNCATED;
        status = trop_agent_observe(agent, puck, &reward, &outcome);
    }
    return status;
}

int main(void)
{
    trop_agent *agent = NULL;
    trop_status status = open_agent(&agent);
    for (int episode = 0; episode < EPISODES && status == TROP_OK; episode++)
        status = play_episode(agent);
    if (status == TROP_OK)
        status = trop_agent_save(agent, NULL, false);

    if (status == TROP_OK) {
        const trop_progress *progress = trop_agent_progress(agent);
        printf("episodes %lld return %.1f\n", (long long)progress->episodes,
               progress->recent_return);
    } else {
        fprintf(stderr, "%s\n", trop_last_error());
    }
    trop_agent_free(agent);
    return status != TROP_OK;
}
