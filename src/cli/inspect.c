#include <limits.h>
#include <math.h>

#include "base/text.h"
#include "cli/data.h"

typedef struct {
    double least, most, sum, squares;
} tally;

static void add(tally *t, double value)
{
    *t = (tally){fmin(t->least, value), fmax(t->most, value), t->sum + value,
                 t->squares + value * value};
}

static json_t *space_to_json(const trop_space *space, const trop_image *image)
{
    json_t *json = json_pack("{s:s, s:s, s:i}", "name", space->name, "kind",
                             image                          ? "image"
                             : space->kind == TROP_DISCRETE ? "discrete"
                                                            : "continuous",
                             "size", space->size);
    if (!image) {
        json_object_set_new(json, "low", trop_json_floats(space->low, space->size));
        json_object_set_new(json, "high", trop_json_floats(space->high, space->size));
    }
    return json;
}

static void print_space(FILE *out, const char *label, const trop_space *space,
                        const trop_image *image)
{
    float low = INFINITY, high = -INFINITY;
    bool is_uniform = true;
    for (int i = 0; i < space->size; i++) {
        is_uniform &= space->low[i] == space->low[0] && space->high[i] == space->high[0];
        low = fminf(low, space->low[i]);
        high = fmaxf(high, space->high[i]);
    }
    fprintf(out, "%-13s%s%s", label, space->name, *space->name ? ": " : "");
    if (image)
        fprintf(out, "an image of %d by %d by %d", image->height, image->width, image->channels);
    else
        fprintf(out, "%d %s%s", space->size, space->kind == TROP_DISCRETE ? "choice" : "number",
                space->size == 1 ? "" : "s");
    if (isfinite(low) || isfinite(high))
        fprintf(out, is_uniform ? " from %s to %s" : " within %s to %s", trop_float_text(low).text,
                trop_float_text(high).text);
    fputc('\n', out);
}

static void put_spaces(trop_command *command, const trop_dataset_plan *plan)
{
    json_t *parts = json_array();
    for (int p = 0, next_image = 0; p < plan->observation_part_count; p++) {
        const trop_image *image = NULL;
        if (next_image < plan->structure.image_count &&
            plan->structure.images[next_image].part == p)
            image = &plan->structure.images[next_image++];
        json_array_append_new(parts, space_to_json(&plan->observation_parts[p], image));
        if (!command->json)
            print_space(command->out, p ? "" : "observation", &plan->observation_parts[p], image);
    }
    json_object_set_new(command->json, "observation", parts);
    json_object_set_new(command->json, "action", space_to_json(&plan->action, NULL));
    json_object_set_new(command->json, "env",
                        *plan->env_id ? json_string(plan->env_id) : json_null());
    if (command->json)
        return;
    print_space(command->out, "action", &plan->action, NULL);
    fprintf(command->out, "environment  %s", *plan->env_id ? plan->env_id : "not known");
    for (const char *const *arg = plan->env_args; *arg; arg++)
        fprintf(command->out, " %s", *arg);
    fputc('\n', command->out);
}

static trop_status put_episodes(trop_command *command, const trop_dataset *dataset)
{
    const trop_dataset_info *info = trop_dataset_describe(dataset);
    tally returns = {INFINITY, -INFINITY}, lengths = returns;
    long long outcomes[TROP_TRUNCATED + 1] = {0};
    json_t *each_return = command->json ? json_array() : NULL;
    for (int64_t i = 0; i < info->episodes; i++) {
        trop_logged_episode episode;
        TROP_TRY(trop_dataset_get_episode(dataset, i, &episode, NULL, NULL, NULL));
        add(&returns, episode.total_reward - info->return_mean);
        add(&lengths, (double)episode.transitions);
        outcomes[episode.outcome]++;
        json_array_append_new(each_return, json_real(episode.total_reward));
    }
    double mean = info->return_mean, deviation = sqrt(returns.squares / (double)info->episodes);
    trop_put_count(command, "episodes", info->episodes);
    trop_put_count(command, "transitions", info->transitions);
    trop_put_count(command, "terminated", outcomes[TROP_TERMINATED]);
    trop_put_count(command, "truncated", outcomes[TROP_TRUNCATED]);
    trop_put_count(command, "unfinished", outcomes[0]);
    trop_put_count(command, "length_min", (int64_t)lengths.least);
    trop_put_count(command, "length_max", (int64_t)lengths.most);
    trop_put_number(command, "return_mean", mean);
    trop_put_number(command, "return_std", deviation);
    trop_put_number(command, "return_min", mean + returns.least);
    trop_put_number(command, "return_max", mean + returns.most);
    json_object_set_new(command->json, "returns", each_return);
    if (command->json)
        return TROP_OK;
    fprintf(command->out, "episodes     %lld: %lld terminated, %lld truncated, %lld unfinished\n",
            (long long)info->episodes, outcomes[TROP_TERMINATED], outcomes[TROP_TRUNCATED],
            outcomes[0]);
    fprintf(command->out, "transitions  %lld, from %.0f to %.0f in an episode\n",
            (long long)info->transitions, lengths.least, lengths.most);
    int decimals = trop_decimals(mean) + 1;
    if (info->has_rewards)
        trop_print(command->out, "return       %.*f +/- %.*f, from %.*f to %.*f\n", decimals, mean,
                   decimals, deviation, decimals, mean + returns.least, decimals,
                   mean + returns.most);
    return TROP_OK;
}

static trop_status inspect(trop_command *command, trop_dataset **dataset)
{
    TROP_TRY(trop_open_named_data(command, dataset));
    TROP_TRY(put_episodes(command, *dataset));
    put_spaces(command, &trop_dataset_describe(*dataset)->plan);
    json_object_set_new(command->json, "findings", json_array());
    return trop_dataset_inspect(*dataset, (trop_finding_sink){trop_put_finding, command});
}

static trop_status run_command(trop_command *command)
{
    trop_dataset *dataset = NULL;
    trop_status status = inspect(command, &dataset);
    trop_dataset_free(dataset);
    return status;
}

const trop_subcommand trop_inspect_command = {
    "inspect",
    "DATASET...",
    "Show the episodes, returns and spaces of logged data, and anything suspect",
    "  DATASET               Ours, a CSV log, an HDF5 or .npz file, or a Minari folder or "
    "id\n" TROP_DATA_FLAGS,
    1,
    INT_MAX,
    run_command};
