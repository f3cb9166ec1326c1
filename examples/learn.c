/* Trains SAC on a built-in task, scores it, and exports it as C.
 *
 *     cc learn.c $(pkg-config --cflags --libs tropism) -o learn && ./learn
 */
#include <stdio.h>

#include <tropism/tropism.h>

int main(void)
{
    const trop_env_source env = {.id = "Pendulum-v1"};
    trop_options *options = NULL;
    trop_agent *agent = NULL;
    trop_score score;

    /* TROP_OK is 0, so the first failure ends the chain. */
    bool failed =
        trop_options_create("sac", &options) || trop_options_use_preset(options, env.id, NULL) ||
        trop_options_set(options, "seed", "1") || trop_agent_create(options, &env, &agent) ||
        trop_agent_keep_run(agent, "runs/learn", false) || trop_agent_learn(agent, 10000, NULL) ||
        trop_agent_evaluate(agent, NULL, &score) ||
        trop_policy_export_c(trop_agent_policy(agent), "runs/learn/policy.c", NULL);
    if (failed)
        fprintf(stderr, "%s\n", trop_last_error());
    else
        printf("return %.1f\n", score.return_mean);

    trop_agent_free(agent);
    trop_options_free(options);
    return failed;
}
