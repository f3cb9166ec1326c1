/* All that a program needs in order to train a policy and to use it. */
#ifndef TROPISM_TROPISM_H
#define TROPISM_TROPISM_H

#include "tropism/agent.h"
#include "tropism/catalogue.h"
#include "tropism/cluster.h"
#include "tropism/dataset.h"
#include "tropism/explain.h"
#include "tropism/export.h"
#include "tropism/import.h"
#include "tropism/offline.h"

#endif
