/* The tropism command, for a program that adds what the library cannot do alone. */
#ifndef TROPISM_CLI_H
#define TROPISM_CLI_H

#include "tropism/cluster.h"
#include "tropism/env.h"

#define TROP_HOST_VERSION 2

/* What the program around the command supplies. The Python package's script is such a host. */
typedef struct {
    int32_t version; /* TROP_HOST_VERSION; a host of version 1 ends after `serve`. */
    void *self;
    const trop_env_provider *provider; /* May be NULL. */
    /* May be NULL. Does a job that needs another language's libraries, such as "export_onnx", once
     * the command has checked its flags. The request and the reply are JSON objects; the reply
     * lasts until the next call. On failure it calls trop_set_error first, with "" if the user has
     * been told already. */
    trop_status (*serve)(void *self, const char *job, const char *request, const char **reply);
    /* May be NULL. A run with the option ray trains on it. Without one, `serve` is asked to have
     * the command run by a host that has one. */
    const trop_cluster *cluster;
} trop_host;

/* Returns the exit status. Unlike the rest of the library it prints, and while it runs it handles
 * signals, and sends what others write on standard output to standard error.
 * host may be NULL. */
TROP_API int trop_main(int argc, char **argv, const trop_host *host);

#endif
