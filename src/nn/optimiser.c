#include "nn/optimiser.h"

#include <float.h>

#include "grad/ops.h"

enum { ADAM, RMSPROP };

#define TROP_OPTIONS_STRUCT trop_optimiser_options
const trop_option_group trop_optimiser_group = TROP_OPTION_GROUP(TROP_OPTIMISER_OPTIONS);

void trop_training_init(trop_training *training, trop_tape *tape)
{
    *training = (trop_training){0};
    trop_metrics_init(&training->metrics, tape);
    trop_metrics_declare(&training->metrics, "train/learning_rate");
}

trop_status trop_training_check(trop_training *training)
{
    const trop_tape *t = training->metrics.tape;
    float fault;
    TROP_TRY(trop_download(t->device, &fault, t->fault, sizeof fault));
    if (fault == 0)
        return TROP_OK;
    return trop_fail(TROP_FAILED,
                     "the %s loss, or its gradient, became NaN or infinite; look for huge rewards "
                     "or observations, or lower learning_rate",
                     training->names[(int)fault - 1]);
}

trop_status trop_optimiser_init(trop_optimiser *optimiser, trop_training *training,
                                const char *name, const trop_optimiser_options *options,
                                trop_weights *first, trop_weights *second)
{
    trop_store *store = training->metrics.tape->store;
    trop_arena *arena = &store->arena;
    training->names[training->count++] = name;
    *optimiser = (trop_optimiser){.training = training,
                                  .options = *options,
                                  .groups = {first, second},
                                  .number = training->count,
                                  .learning_rate = NAN};
    for (int g = 0; optimiser->groups[g]; g++) {
        trop_weights *group = optimiser->groups[g];
        TROP_TRY(trop_weights_make_trainable(group));
        optimiser->moments[g] = trop_store_allocate(store, 2 * sizeof(float) * group->size);
        const char *moments = trop_arena_print(arena, "optimiser.%s.moments", group->name);
        trop_store_add(store,
                       (trop_array){moments, TROP_F32, 2, {2, group->size}, optimiser->moments[g]},
                       true);
    }
    optimiser->plan = trop_store_allocate(store, sizeof(trop_adam_plan));
    TROP_TRY(arena->status);
    const char *masses = trop_arena_print(arena, "optimiser.%s.masses", name);
    trop_store_add(store, (trop_array){masses, TROP_F32, 1, {2}, &optimiser->plan->mean_mass},
                   true);
    TROP_KEEP(store, trop_arena_print(arena, "optimiser.%s.steps", name), &optimiser->steps, 1);
    optimiser->norm_metric = trop_arena_print(arena, "train/%s_grad_norm", name);
    trop_metrics_declare(&training->metrics, optimiser->norm_metric);
    return arena->status;
}

static void follow_schedule(trop_tape *t, trop_optimiser *optimiser)
{
    trop_training *training = optimiser->training;
    double rate =
        trop_schedule_at(&optimiser->options.learning_rate, training->progress, optimiser->steps++);
    if (optimiser->number == 1 && training->metrics.is_sampling)
        trop_metrics_set(&training->metrics, "train/learning_rate", rate);
    if ((float)rate == optimiser->learning_rate)
        return;
    optimiser->learning_rate = (float)rate;
    t->device->upload(t->device, &optimiser->plan->learning_rate, &optimiser->learning_rate,
                      sizeof(float));
}

/* Each group is summed apart, and a large one in slices, so that threads can share the work without
 * changing the result. A group is whole cache lines, so its slices are equal. */
static void find_squared_norm(trop_tape *t, trop_weights *const *groups, float *out)
{
    enum { LARGE = 1 << 16, SLICES = 16 };
    bool has_parts = groups[1] || groups[0]->size >= LARGE;
    float *parts = has_parts ? trop_tape_floats(t, (size_t)SLICES * TROP_MOST_GROUPS) : out;
    if (!parts)
        return;
    int count = 0;
    for (const trop_weights *group; (group = *groups); groups++) {
        int slices = group->size >= LARGE ? SLICES : 1;
        t->device->sum(t->device, &(trop_sum){group->gradients, group->gradients, parts + count,
                                              .outer = slices, .length = (int)group->size / slices,
                                              .inner = 1, .scale = 1});
        count += slices;
    }
    if (has_parts)
        t->device->sum(t->device, &(trop_sum){parts, .out = out, .outer = 1, .length = count,
                                              .inner = 1, .scale = 1});
}

static void step(trop_tape *t, trop_tensor loss, float sign, trop_optimiser *optimiser,
                 trop_weights *target, double tau)
{
    const trop_optimiser_options *o = &optimiser->options;
    trop_adam_plan *plan = optimiser->plan;
    float *fault = t->fault;
    trop_backward(t, loss, sign, optimiser->groups);
    if (t->status != TROP_OK)
        return;
    follow_schedule(t, optimiser);

    find_squared_norm(t, optimiser->groups, &plan->squared_norm);
    bool is_adam = o->optimizer == ADAM;
    double beta2 = o->beta2.is_set ? o->beta2.value : is_adam ? 0.999 : 0.99;
    float mean_rate = is_adam ? (float)(1 - o->beta1) : 1, square_rate = (float)(1 - beta2);
    TROP_MAP(t->device, adam_prepare, 1, 1, plan, loss->value, fault, (float)optimiser->number,
             mean_rate, square_rate,
             .max_norm = o->max_grad_norm.is_set ? (float)o->max_grad_norm.value : FLT_MAX,
             .corrects_bias = is_adam);

    for (int g = 0; optimiser->groups[g]; g++) {
        trop_weights *group = optimiser->groups[g];
        trop_adam_args args = {.weight = group->values,
                               .mean = optimiser->moments[g],
                               .square = optimiser->moments[g] + group->size,
                               .gradient = group->gradients,
                               .plan = plan,
                               .fault = fault,
                               .target = target && g == 0 ? target->values : NULL,
                               .mean_rate = mean_rate,
                               .square_rate = square_rate,
                               .epsilon = (float)o->optimizer_eps,
                               .weight_decay = (float)o->weight_decay,
                               .tau = (float)tau};
        t->device->map(t->device, args.target ? TROP_OP_adam_track : TROP_OP_adam, &args, 1,
                       (int)group->size);
    }
    trop_record(&optimiser->training->metrics, optimiser->norm_metric,
                trop_constant(t, &plan->norm, (trop_shape){1, 1, 1}));
}

void trop_minimise(trop_tape *t, trop_tensor loss, trop_optimiser *optimiser)
{
    step(t, loss, 1, optimiser, NULL, 0);
}

void trop_maximise(trop_tape *t, trop_tensor objective, trop_optimiser *optimiser)
{
    step(t, objective, -1, optimiser, NULL, 0);
}

void trop_minimise_and_track(trop_tape *t, trop_tensor loss, trop_optimiser *optimiser,
                             trop_weights *target, double tau)
{
    step(t, loss, 1, optimiser, target, tau);
}

void trop_track(trop_tape *t, trop_weights *target, const trop_weights *weights, double tau)
{
    if (t->status == TROP_OK)
        TROP_MAP(t->device, polyak, 1, (int)target->size, target->values, weights->values,
                 (float)tau);
}
