#include "algo/pace.h"

enum { IN_STEPS, IN_EPISODES };

#define ROWS(X) TROP_PACE_OPTIONS(X) TROP_BURST_OPTION(X) TROP_WARM_UP_OPTIONS(X)
#define TROP_OPTIONS_STRUCT trop_pace_options
static const trop_option_group group = TROP_OPTION_GROUP(ROWS);

static bool has_rate(const trop_pace *pace)
{
    return pace->crew.actors || pace->crew.samples_per_insert.is_set;
}

void trop_pace_init(trop_pace *pace, trop_learner *learner)
{
    trop_store *store = &learner->store;
    *pace = (trop_pace){.crew = trop_crew_options_of(learner->settings), .learner = learner};
    trop_settings_read(learner->settings, &group, &pace->options);
    TROP_KEEP(store, "learner.steps", &pace->steps, 1);
    TROP_KEEP(store, "learner.waited", &pace->waited, 1);
    TROP_KEEP(store, "learner.new_steps", &pace->new_steps, 1);
    if (has_rate(pace))
        TROP_KEEP(store, "learner.owed", &pace->owed, 1);
}

trop_inserts trop_inserts_in(const trop_chunk *chunk)
{
    trop_inserts inserts = {0};
    for (int stream = 0; stream < chunk->streams; stream++) {
        for (int time = 0; time < chunk->lengths[stream]; time++) {
            trop_row_kind kind = trop_kind_of(&chunk->layout, trop_chunk_row(chunk, time, stream));
            inserts.steps += kind == TROP_ROW_STEP;
            inserts.episodes += kind == TROP_ROW_TERMINATED || kind == TROP_ROW_TRUNCATED;
        }
    }
    return inserts;
}

static double updates_worth(const trop_pace *pace, trop_inserts inserts)
{
    const trop_pace_options *o = &pace->options;
    const trop_optional *samples_per_insert = &pace->crew.samples_per_insert;
    double steps = (double)inserts.steps;
    if (samples_per_insert->is_set)
        return steps * samples_per_insert->value / (double)pace->learner->samples_per_update;
    if (o->gradient_steps < 0)
        return steps;
    double turns = o->train_freq_unit == IN_EPISODES
                       ? (double)inserts.episodes
                       : steps * (double)pace->crew.actors / pace->learner->wants.streams;
    return turns * (double)o->gradient_steps / (double)o->train_freq;
}

static int64_t updates_earned(trop_pace *pace, trop_inserts inserts)
{
    if (!has_rate(pace))
        return pace->options.gradient_steps < 0 ? pace->new_steps : pace->options.gradient_steps;
    pace->owed += updates_worth(pace, inserts);
    int64_t whole = (int64_t)pace->owed;
    pace->owed -= (double)whole;
    return whole;
}

bool trop_pace_count(trop_pace *pace, trop_inserts inserts, bool has_enough)
{
    const trop_pace_options *o = &pace->options;
    pace->steps += inserts.steps;
    pace->new_steps += inserts.steps;
    pace->waited += o->train_freq_unit == IN_EPISODES ? inserts.episodes : inserts.steps > 0;
    if (!has_rate(pace) && pace->waited < o->train_freq)
        return false;

    if (pace->steps > o->learning_starts && has_enough) {
        int64_t burst = o->warmup_burst && !pace->has_started ? o->learning_starts : 0;
        pace->learner->due = updates_earned(pace, inserts) + burst;
        pace->has_started = true;
    }
    pace->learner->rounds++;
    pace->waited = pace->new_steps = 0;
    return true;
}
