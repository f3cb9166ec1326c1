/* A signal only asks the run to stop, however often it comes: the settings must still go back. */
#ifndef PGTUNE_SIGNALS_H
#define PGTUNE_SIGNALS_H

#include "base/status.h"

void take_signals(void);

/* TROP_INTERRUPTED once a stop has been asked for. */
trop_status check_for_stop(void);

/* Returns early at a signal, or when a child ends. */
void pause_for(double seconds);

#endif
