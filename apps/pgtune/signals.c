#include "signals.h"

#include <signal.h>
#include <stdbool.h>
#include <time.h>

static volatile sig_atomic_t is_stop_requested;

static void note(int signal_number)
{
    if (signal_number != SIGCHLD)
        is_stop_requested = true;
}

void take_signals(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGQUIT, SIGHUP, SIGCHLD};
    for (int i = 0; i < TROP_COUNT(signals); i++) {
        struct sigaction before;
        sigaction(signals[i], NULL, &before);
        if (signals[i] != SIGHUP || before.sa_handler != SIG_IGN) /* As under nohup. */
            sigaction(signals[i], &(struct sigaction){.sa_handler = note, .sa_flags = SA_RESTART},
                      NULL);
    }
    signal(SIGPIPE, SIG_IGN);
}

trop_status check_for_stop(void)
{
    return is_stop_requested ? trop_fail(TROP_INTERRUPTED, "interrupted") : TROP_OK;
}

void pause_for(double seconds)
{
    time_t whole = (time_t)seconds;
    nanosleep(&(struct timespec){whole, (long)(1e9 * (seconds - (double)whole))}, NULL);
}
