#include "fit.h"

#include "base/option.h"
#include "base/text.h"

static trop_status set_all(trop_options *options, const char *const *pairs)
{
    for (; *pairs; pairs += 2)
        TROP_TRY(trop_options_set(options, pairs[0], pairs[1]));
    return TROP_OK;
}

static trop_status make_agent(const lesson *l, trop_options *options, fitted *out)
{
    trop_numeral seed = trop_double_text((double)(l->seed >> 24));
    TROP_TRY(set_all(options, TROP_WORDS("seed", seed.text, "threads", "1", "held_out", "0",
                                         "eval_freq", "0", "batch_size", "64")));
    TROP_TRY(set_all(options, l->options));
    return trop_agent_create_for_data(options, out->data, NULL, &out->agent);
}

trop_status fit(const lesson *l, fitted *out)
{
    const trop_space observation = {.size = l->observation_size};
    const trop_dataset_plan plan = {
        .observation_parts = &observation, .observation_part_count = 1, .action = l->action};
    TROP_TRY(trop_dataset_create(&plan, &out->data));
    TROP_TRY(trop_dataset_add(out->data, &l->steps));
    TROP_TRY(trop_dataset_finish(out->data));
    trop_options *options;
    TROP_TRY(trop_options_create(l->algorithm, &options));
    trop_status status = make_agent(l, options, out);
    trop_options_free(options);
    TROP_TRY(status);
    return trop_agent_learn(out->agent, l->updates, NULL);
}

trop_status fitted_act(fitted *f, const float *observation, float *action)
{
    return trop_policy_act(trop_agent_policy(f->agent), observation, 1, action);
}

void fitted_free(fitted *f)
{
    trop_agent_free(f->agent);
    trop_dataset_free(f->data);
    *f = (fitted){0};
}
