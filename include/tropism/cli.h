/* The tropism command, for a program that supplies environments of its own. */
#ifndef TROPISM_CLI_H
#define TROPISM_CLI_H

#include "tropism/env.h"

/* Returns the exit status. Unlike the rest of the library it prints, and while it runs it handles
 * SIGINT and SIGTERM, and sends what others write on standard output to standard error.
 * provider may be NULL. */
TROP_API int trop_main(int argc, char **argv, const trop_env_provider *provider);

#endif
