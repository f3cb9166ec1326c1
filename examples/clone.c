/* Clones a controller from arrays of what it saw and did, with no environment. */
#include <stdio.h>
#include <stdlib.h>

#include <tropism/tropism.h>

enum { STEPS = 2000 };

static void check(trop_status status)
{
    if (status == TROP_OK)
        return;
    fprintf(stderr, "%s\n", trop_last_error());
    exit(status);
}

int main(void)
{
    /* A thermostat's log: the heater makes up for the cold. */
    static float temperatures[STEPS], powers[STEPS];
    for (int i = 0; i < STEPS; i++) {
        temperatures[i] = 10 + (float)(i * 37 % 100) / 10;
        powers[i] = 80 * (21 - temperatures[i]);
    }

    const trop_space temperature = {.size = 1};
    const trop_space power = {.size = 1, .low = (float[]){0}, .high = (float[]){1000}};
    const trop_dataset_plan plan = {
        .observation_parts = &temperature, .observation_part_count = 1, .action = power};
    trop_dataset *data;
    check(trop_dataset_create(&plan, &data));
    check(trop_dataset_add(data, &(trop_logged_steps){STEPS, temperatures, powers}));
    check(trop_dataset_finish(data));

    trop_options *options;
    trop_agent *agent;
    check(trop_options_create("bc", &options));
    check(trop_options_use_preset(options, NULL, NULL));
    check(trop_agent_create_for_data(options, data, NULL, &agent));
    check(trop_agent_learn(agent, 2000, NULL));

    trop_held_out_score score;
    float chosen;
    check(trop_agent_score_held_out(agent, &score));
    check(trop_policy_act(trop_agent_policy(agent), (float[]){16}, 1, &chosen));
    printf("held-out error %.1f, against %.1f for the mean action\n", score.action_error,
           score.baseline_error);
    printf("at 16 degrees: %.0f W\n", chosen);

    trop_agent_free(agent);
    trop_options_free(options);
    trop_dataset_free(data);
    return 0;
}
