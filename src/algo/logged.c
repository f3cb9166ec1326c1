#include "algo/logged.h"

#include "base/text.h"

#define TROP_OPTIONS_STRUCT trop_data_options
static const trop_option_group group = TROP_OPTION_GROUP(TROP_DATA_OPTIONS);

trop_data_options trop_data_options_of(const trop_settings *settings)
{
    trop_data_options options;
    trop_settings_read(settings, &group, &options);
    return options;
}

bool trop_has_data(const trop_data_options *options)
{
    return !trop_same_name(options->data, "none");
}

typedef struct {
    trop_learner *learner;
    const trop_dataset *data;
    trop_arena arena;
    int64_t *trained_steps; /* Of each episode; its later steps are held out. */
    trop_dataset_reader reader;
    trop_actor actor; /* Takes the logged steps, so that their rows are just like its own. */
    trop_normalisers normalisers;
    double *totals; /* Of each continuous entry, and of how often each choice was made. */
} loader;

/* Episodes are held out at even distances, so that a log whose quality drifts is judged fairly. A
 * single episode gives up its end. */
static void split(loader *l, double share)
{
    const trop_dataset_episode *episodes = l->data->episodes;
    int64_t count = 0;
    for (int64_t e = 0; e < l->data->info.episodes; e++)
        count += episodes[e].steps > 0;
    int64_t units = count > 1 ? count : l->data->info.transitions;
    int64_t held = TROP_MIN(TROP_MAX(llround(share * (double)units), share > 0), units - 1);
    for (int64_t e = 0, owed = 0; e < l->data->info.episodes; e++) {
        if (!episodes[e].steps)
            continue;
        owed += held;
        if (count == 1)
            l->trained_steps[e] = episodes[e].steps - held;
        else if (owed < count)
            l->trained_steps[e] = episodes[e].steps;
        else
            owed -= count;
    }
}

static trop_status make_replay(trop_learner *learner, trop_replay *replay, int64_t rows,
                               const char *stream)
{
    trop_replay_plan plan = learner->replay->plan;
    plan.streams = 1;
    plan.capacity = TROP_MAX(TROP_MAX(rows, 1), plan.length);
    if (trop_replay_init(replay, learner->wants.layout, &plan, learner->seed) != TROP_OK)
        return trop_fail(TROP_BAD_INPUT,
                         "the dataset's %lld rows take %.1f GiB to learn from, which is more "
                         "memory than there is; use fewer episodes",
                         (long long)rows,
                         (double)rows * (double)learner->wants.layout.row_bytes / 0x1p30);
    /* The rows are loaded again on resuming, so this is all that a checkpoint needs. */
    trop_store_random(&learner->store, stream, learner->seed, &replay->random);
    return learner->store.arena.status;
}

static trop_status make_replays(loader *l, trop_logged *logged)
{
    int64_t training_rows = 0, held_out_rows = 0;
    for (int64_t e = 0; e < l->data->info.episodes; e++) {
        int64_t trained = l->trained_steps[e], held = l->data->episodes[e].steps - trained;
        training_rows += trained + (trained > 0);
        held_out_rows += held + (held > 0);
        logged->held_out_episodes += held > 0;
    }
    TROP_TRY(make_replay(l->learner, &logged->training, training_rows, "data.random"));
    return make_replay(l->learner, &logged->held_out, held_out_rows, "held_out.random");
}

static void tally(loader *l, const float *action)
{
    const trop_action_shape *shape = &l->learner->policy->senses.plan.actions;
    for (int i = 0; i < shape->continuous; i++)
        l->totals[i] += action[i];
    for (int i = 0; i < shape->discrete; i++)
        l->totals[shape->continuous + i * shape->choices + (int)action[shape->continuous + i]]++;
}

static void find_usual_action(const loader *l, trop_logged *logged)
{
    const trop_action_shape *shape = &l->learner->policy->senses.plan.actions;
    for (int i = 0; i < shape->continuous; i++)
        logged->usual_action[i] = (float)(l->totals[i] / (double)logged->training.steps);
    const double *counts = l->totals + shape->continuous;
    for (int i = 0; i < shape->discrete; i++, counts += shape->choices) {
        int commonest = 0;
        for (int choice = 1; choice < shape->choices; choice++)
            commonest = counts[choice] > counts[commonest] ? choice : commonest;
        logged->usual_action[shape->continuous + i] = (float)commonest;
    }
}

static trop_status load_episode(loader *l, trop_logged *logged, int64_t episode)
{
    const trop_spaces *spaces = &l->learner->policy->spaces;
    int64_t trained = l->trained_steps[episode];
    trop_step step;
    trop_dataset_seek(&l->reader, episode);
    for (int64_t i = 0; trop_dataset_next(&l->reader, &step); i++) {
        int illegal = trop_illegal_entry(spaces, step.observation, step.action);
        if (illegal >= 0)
            return trop_fail(TROP_BAD_INPUT,
                             "in step %lld of the data's episode %lld, counting from 0, the mask "
                             "forbids the action that was taken, %s",
                             (long long)i, (long long)episode,
                             trop_float_text(step.action[illegal]).text);
        if (i + 1 == trained && step.next_kind == TROP_ROW_OPEN)
            step.next_kind = TROP_ROW_TRUNCATED;
        trop_actor_repeat(&l->actor, &step);
        trop_replay_add(i < trained ? &logged->training : &logged->held_out, &l->actor.chunk);
        if (i < trained) {
            trop_normalisers_observe(&l->normalisers, &l->actor.chunk);
            tally(l, l->actor.action);
        }
        trop_actor_clear_chunk(&l->actor);
    }
    return TROP_OK;
}

static trop_status load(loader *l, trop_logged *logged)
{
    trop_learner *learner = l->learner;
    trop_policy *policy = learner->policy;
    trop_chunk_plan one_step = {learner->wants.layout, .streams = 1, .steps = 1};
    l->trained_steps = TROP_NEW(&l->arena, int64_t, l->data->info.episodes);
    l->totals = TROP_NEW(&l->arena, double, trop_action_width(&policy->senses.plan.actions));
    TROP_TRY(trop_dataset_reader_init(&l->reader, &l->arena, l->data));
    TROP_TRY(trop_actor_init(&l->actor, policy, learner->settings, &one_step, learner->seed));
    split(l, trop_data_options_of(learner->settings).held_out.value);
    TROP_TRY(make_replays(l, logged));

    /* Inherited weights go with the statistics that they were trained on. */
    l->normalisers = learner->normalisers;
    if (policy->senses.moments && policy->senses.moments->count > 0)
        l->normalisers.observations = NULL;
    for (int64_t e = 0; e < l->data->info.episodes; e++)
        TROP_TRY(load_episode(l, logged, e));
    trop_dataset_release(l->data);
    if (l->normalisers.observations)
        trop_senses_adapt(&policy->senses);
    find_usual_action(l, logged);
    return TROP_OK;
}

trop_status trop_learner_take_data(trop_learner *learner, const trop_dataset *data)
{
    trop_store *store = &learner->store;
    trop_logged *logged = learner->logged = TROP_NEW(&store->arena, trop_logged, 1);
    TROP_TRY(store->arena.status);
    logged->usual_action = TROP_NEW(&store->arena, float, learner->policy->spaces.action.size);
    logged->tape = trop_tape_create(store, "held_out.noise", learner->seed);
    TROP_TRY(store->arena.status);
    loader l = {learner, data};
    trop_status status = load(&l, logged);
    trop_actor_free(&l.actor);
    trop_arena_free(&l.arena);
    return status;
}
