/* The options of algorithms that can learn from many actors at once. run/crew runs those. */
#ifndef TROP_ALGO_CREW_OPTIONS_H
#define TROP_ALGO_CREW_OPTIONS_H

#include "base/settings.h"

#define TROP_CREW_OPTIONS(X) \
    X(INT, actors, "0", 0, 4096, \
      "Actors that play while the learner learns, each in n_envs copies; 0 takes turns with it") \
    X(TEXT, ray, "none", 0, 0, "Put them on Ray, not on threads: local, or a cluster's address") \
    X(INT, publish_interval, "1", 1, 1e9, "Least updates between new weights for the actors") \
    X(AUTO_REAL, samples_per_insert, "auto", 1e-3, 1e6, \
      "How often a step is learned from, on average; auto follows train_freq, or is once")

#define TROP_REPLAY_CREW_OPTIONS(X) \
    TROP_CREW_OPTIONS(X) \
    X(INT, chunk_steps, "100", 1, 1e5, "Steps of each environment that an actor sends at once") \
    X(BOOL, replay_service, "false", 0, 0, "On a cluster, keep the replay apart from the learner")

typedef struct {
    TROP_REPLAY_CREW_OPTIONS(TROP_OPTION_FIELD)
} trop_crew_options;

trop_crew_options trop_crew_options_of(const trop_settings *settings);

#endif
