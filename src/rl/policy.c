#include "rl/policy.h"

#include "base/text.h"
#include "rl/decide.h"
#include "rl/hierarchy.h"

#define TROP_OPTIONS_STRUCT trop_policy_options
const trop_option_group trop_policy_group = TROP_OPTION_GROUP(TROP_POLICY_OPTIONS);

enum { MOST_CHOICES = 1 << 24 };

static trop_status copy_plan(trop_policy *policy, const trop_policy_plan *plan)
{
    trop_arena *arena = &policy->store.arena;
    int count = 0;
    while (plan->env_args && plan->env_args[count])
        count++;
    const char **args = TROP_NEW(arena, const char *, count + 1);
    for (int i = 0; args && i < count; i++)
        args[i] = trop_arena_print(arena, "%s", plan->env_args[i]);
    policy->plan = (trop_policy_plan){plan->kind,
                                      &policy->settings,
                                      &policy->spaces,
                                      trop_arena_print(arena, "%s", plan->algorithm),
                                      trop_arena_print(arena, "%s", plan->env_id),
                                      args};
    const trop_option_group *const groups[] = {
        &trop_policy_group, trop_is_hierarchy(plan->kind) ? &trop_hierarchy_group : NULL, NULL};
    TROP_TRY(trop_settings_init(&policy->settings, arena, "a policy", groups, NULL));
    for (int i = 0; i < policy->settings.count; i++) {
        const char *name = policy->settings.list[i].option->name;
        const trop_setting *given = trop_settings_find(plan->settings, name);
        if (given)
            TROP_TRY(trop_settings_set(&policy->settings, name, given->text));
    }
    trop_settings_read(&policy->settings, &trop_policy_group, &policy->options);
    TROP_TRY(trop_spaces_copy(&policy->spaces, arena, plan->spaces));
    const trop_spaces *spaces = &policy->spaces;
    policy->info = (trop_policy_info){
        policy->plan.algorithm, policy->plan.env_id,      args,           spaces->parts,
        spaces->part_count,     spaces->observation_size, spaces->action, spaces->structure};
    policy->info.entry_names = spaces->entry_names;
    return arena->status;
}

static trop_status make_senses(trop_policy *policy)
{
    const trop_policy_options *o = &policy->options;
    const trop_spaces *spaces = &policy->spaces;
    /* A hierarchy's levels each do so for themselves. */
    bool normalises =
        o->normalize & TROP_NORMALISE_OBSERVATIONS && !trop_is_hierarchy(policy->plan.kind);
    trop_senses_plan plan = {
        .parts = spaces->parts,
        .part_count = spaces->part_count,
        .has_mask = spaces->structure.has_mask,
        .actions = trop_action_shape_of(&spaces->action, trop_continuous_actions(spaces)),
        .frames = (int)o->frame_stack,
        .is_recurrent = o->recurrent != TROP_NO_CELL,
        .limit = normalises ? (float)o->clip_obs : 0};
    if ((int64_t)plan.actions.discrete * plan.actions.choices > MOST_CHOICES)
        return trop_fail(TROP_BAD_INPUT,
                         "an action of %s has %d discrete entries of up to %d choices, but their "
                         "product may be %d at most; use fewer",
                         policy->plan.env_id, plan.actions.discrete, plan.actions.choices,
                         MOST_CHOICES);
    for (int i = 0; i < spaces->structure.image_count; i++) {
        const trop_image *image = &spaces->structure.images[i];
        if (trop_cnn_for(o->cnn, image) == TROP_NO_CNN)
            continue;
        if (plan.image_count == TROP_MOST_IMAGES)
            return trop_fail(TROP_BAD_INPUT,
                             "%s shows more than %d images, the limit; join some as the channels "
                             "of one, or set cnn to none",
                             policy->plan.env_id, TROP_MOST_IMAGES);
        plan.images[plan.image_count++] = *image;
    }
    if (!spaces->structure.image_count && o->cnn > TROP_NO_CNN)
        return trop_fail(
            TROP_BAD_INPUT,
            "cnn, like CnnPolicy, is for images of bytes, but %s shows none; leave it out",
            policy->plan.env_id);
    return trop_senses_init(&policy->senses, &policy->store, &plan);
}

static trop_network_plan plan_network(const trop_policy *policy)
{
    const trop_policy_options *o = &policy->options;
    const trop_action_shape *actions = &policy->senses.plan.actions;
    trop_policy_kind kind = policy->plan.kind;
    int choices = actions->discrete * actions->choices;
    int outputs = actions->continuous ? actions->continuous : choices;
    trop_network_plan plan = {.name = "policy",
                              .members = 1,
                              .inputs = policy->senses.width,
                              .encoder = {&policy->senses, o->cnn, (int)o->cnn_features,
                                          o->recurrent, (int)o->recurrent_size},
                              .hidden = o->net_arch,
                              .activation = o->activation,
                              .is_orthogonal = o->ortho_init,
                              .norm = o->batch_norm ? TROP_BATCH_NORM : TROP_NO_NORM,
                              .heads = {{"output", outputs, 0.01F}},
                              .first_log_std = (float)o->log_std_init};
    if (o->use_sde)
        plan.log_std = TROP_LOG_STD_PER_FEATURE;
    else if (kind == TROP_GAUSSIAN)
        plan.log_std = TROP_SHARED_LOG_STD;
    else if (kind == TROP_SQUASHED_GAUSSIAN)
        plan.heads[1] = (trop_head_plan){"log_std", outputs, 0.01F};
    else if (o->dueling)
        plan.heads[1] = (trop_head_plan){"value", 1, 1};
    if (actions->continuous && actions->discrete)
        plan.heads[1] = (trop_head_plan){"choices", choices, 0.01F};
    return plan;
}

static trop_status add_behaviour(trop_policy *policy, trop_network_plan plan)
{
    if (policy->plan.kind != TROP_DETERMINISTIC && policy->plan.kind != TROP_SQUASHED_GAUSSIAN)
        return trop_fail(TROP_BAD_INPUT, "support_width is for a policy that ends in a tanh");
    if (policy->network.encoder.key)
        return trop_fail(TROP_BAD_INPUT,
                         "%s has no CNN for the images of %s; use td3bc or iql, or set cnn to none",
                         policy->plan.algorithm,
                         *policy->plan.env_id ? policy->plan.env_id : "the data");
    plan.name = "behaviour";
    plan.heads[1] = (trop_head_plan){"log_std", plan.heads[0].size, 0.01F};
    return trop_network_lay_out(&policy->behaviour, &policy->store, &plan);
}

static trop_status lay_out_networks(trop_policy *policy)
{
    trop_network_plan plan = plan_network(policy);
    TROP_TRY(trop_network_lay_out(&policy->network, &policy->store, &plan));
    policy->state_size = policy->network.encoder.state_size;
    return policy->options.support_width > 0 ? add_behaviour(policy, plan) : TROP_OK;
}

static trop_status build(trop_policy *policy, const trop_policy_plan *given, const char *device)
{
    const trop_policy_options *o = &policy->options;
    TROP_TRY(copy_plan(policy, given));
    if (o->use_sde && policy->spaces.action.kind == TROP_DISCRETE)
        return trop_fail(TROP_BAD_INPUT,
                         "use_sde is for continuous actions, but those of %s are discrete; leave "
                         "it out",
                         given->env_id);
    TROP_TRY(trop_find_action_scale(policy));
    if (!policy->borrows_device)
        TROP_TRY(trop_device_open(device, &policy->store.device));
    TROP_TRY(make_senses(policy));
    TROP_TRY(trop_is_hierarchy(given->kind) ? trop_hierarchy_lay_out(policy)
                                            : lay_out_networks(policy));
    policy->scratch.device = policy->store.device;
    policy->tape = trop_tape_create(&policy->scratch, "unused", 0);
    return trop_prepare_to_decide(policy);
}

static trop_status keep_if_ok(trop_status status, trop_policy **policy)
{
    if (status != TROP_OK) {
        trop_policy_destroy(*policy);
        *policy = NULL;
    }
    return status;
}

static trop_status create(const trop_policy_plan *plan, const char *device, trop_device *borrowed,
                          trop_policy **out)
{
    trop_arena arena = {0};
    *out = TROP_NEW(&arena, trop_policy, 1);
    if (!*out)
        return TROP_FAILED;
    (*out)->store.arena = arena;
    (*out)->store.device = borrowed;
    (*out)->store.file_bytes = plan->file_bytes;
    (*out)->borrows_device = borrowed != NULL;
    return keep_if_ok(build(*out, plan, device), out);
}

trop_status trop_policy_create_blank(const trop_policy_plan *plan, const char *device,
                                     trop_policy **out)
{
    return create(plan, device, NULL, out);
}

trop_status trop_policy_create_beside(const trop_policy_plan *plan, const trop_policy *other,
                                      trop_policy **out)
{
    return create(plan, NULL, other->store.device, out);
}

trop_status trop_policy_create(const trop_policy_plan *plan, const char *device, uint64_t seed,
                               trop_policy **out)
{
    TROP_TRY(trop_policy_create_blank(plan, device, out));
    if ((*out)->hierarchy)
        return keep_if_ok(trop_hierarchy_randomise((*out)->hierarchy, seed), out);
    trop_status status = trop_network_randomise(&(*out)->network, seed);
    if (status == TROP_OK && (*out)->behaviour.weights)
        status = trop_network_randomise(&(*out)->behaviour, seed);
    return keep_if_ok(status, out);
}

/* An option that makes their weights mean different things, or NULL. */
static const char *first_difference(const trop_policy *a, const trop_policy *b)
{
    const trop_policy_options *x = &a->options, *y = &b->options;
    const trop_encoder *e = &a->network.encoder, *f = &b->network.encoder;
    const struct {
        const char *option;
        bool differs;
    } checks[] = {
        {"net_arch", memcmp(&x->net_arch, &y->net_arch, sizeof x->net_arch) != 0},
        {"activation", x->activation != y->activation},
        {"normalize", !a->senses.moments != !b->senses.moments},
        {"use_sde", x->use_sde != y->use_sde},
        {"dueling", x->dueling != y->dueling},
        {"batch_norm", x->batch_norm != y->batch_norm},
        {"support_width", !a->behaviour.weights != !b->behaviour.weights},
        {"frame_stack", x->frame_stack != y->frame_stack},
        {"recurrent", x->recurrent != y->recurrent},
        {"recurrent_size", e->state_size != f->state_size},
        {"cnn", e->cnns[0].depth != f->cnns[0].depth},
        {"cnn_features", e->added_width != f->added_width},
    };
    for (int i = 0; i < TROP_COUNT(checks); i++)
        if (checks[i].differs)
            return checks[i].option;
    return a->hierarchy ? trop_hierarchy_unlike(a->hierarchy, b->hierarchy) : NULL;
}

trop_status trop_policy_take_weights(trop_policy *policy, const trop_policy *source)
{
    if (policy->plan.kind != source->plan.kind)
        return trop_fail(
            TROP_BAD_INPUT,
            "%s's policy is of another kind than %s's; go on with %s, or an algorithm whose "
            "policy is alike, as td3's is to td3bc's",
            source->plan.algorithm, policy->plan.algorithm, source->plan.algorithm);
    const char *unlike = first_difference(policy, source);
    if (unlike)
        return trop_fail(TROP_BAD_INPUT, "its %s is %s, not %s; use the same", unlike,
                         trop_settings_find(&source->settings, unlike)->text,
                         trop_settings_find(&policy->settings, unlike)->text);
    return trop_store_copy(&policy->store, &source->store);
}

void trop_policy_destroy(trop_policy *policy)
{
    if (!policy)
        return;
    trop_device *device = policy->borrows_device ? NULL : policy->store.device;
    trop_hierarchy_free(policy->hierarchy);
    trop_store_free(&policy->scratch);
    trop_store_free(&policy->store);
    trop_device_close(device);
}

/* A policy that has seen only a log knows no more of the bounds than what the log reached. */
trop_status trop_policy_suits(const trop_policy *policy, const trop_spaces *spaces,
                              const char *env_id)
{
    if (!*policy->plan.env_id && trop_spaces_lie_within(&policy->spaces, spaces))
        return TROP_OK;
    return trop_spaces_match(&policy->spaces, spaces, env_id);
}
