/* Hands the part of a command that lives in Python's world to the host. */
#ifndef TROP_CLI_HOST_H
#define TROP_CLI_HOST_H

#include "cli/command.h"

typedef struct {
    const char *name;  /* The module of python/tropism/jobs that does it. */
    const char *what;  /* For messages, such as "export --format onnx". */
    const char *extra; /* The package's extra that it needs, or NULL. */
} trop_job;

/* Frees the request, which is NULL if json_pack failed. Without a host, says what to install.
 * The reply's "text" is printed; or, under --json, its other members join the result. */
trop_status trop_ask_host(trop_command *command, const trop_job *job, json_t *request);

/* A list that ends with NULL, as a JSON array. */
json_t *trop_json_texts(const char *const *texts);

/* Whether a run whose option ray has this value, which may be NULL, must be trained elsewhere. */
bool trop_belongs_on_ray(const trop_command *command, const char *ray);
/* Has a learner on Ray run this whole command line, and print in its stead. folder may be NULL. */
trop_status trop_place_learner(trop_command *command, const char *ray, const char *folder);
/* To an agent with the option ray, if the host has a cluster. */
trop_status trop_lend_cluster(const trop_command *command, trop_agent *agent);

#endif
