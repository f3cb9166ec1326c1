/* Signals ask a command to save and stop. */
#include <signal.h>

#include "base/clock.h"
#include "cli/command.h"

enum { STOP_SIGNALS = 3 };
static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
static struct sigaction callers[TROP_COUNT(signals)];

static volatile sig_atomic_t requested_at; /* In tenths of a second, modulo a day; 0 if never. */

/* A later signal ends a run that is stuck in its environment. One that comes at once does not:
 * timeout, for one, signals both the process and its group. */
static void request_stop(int signal_number)
{
    enum { TENTHS_IN_A_DAY = 864000, SAME_REQUEST_TENTHS = 5 };
    int now = 1 + (int)((int64_t)(trop_seconds() * 10) % TENTHS_IN_A_DAY);
    if (!requested_at) {
        requested_at = now;
    } else if ((now - requested_at + TENTHS_IN_A_DAY) % TENTHS_IN_A_DAY >= SAME_REQUEST_TENTHS) {
        signal(signal_number, SIG_DFL);
        raise(signal_number);
    }
}

bool trop_is_stop_requested(void)
{
    return requested_at != 0;
}

/* A closed pipe must not end a run before it has saved. A hang-up that nohup ignores stays so. */
void trop_take_signals(void)
{
    requested_at = 0;
    for (int i = 0; i < TROP_COUNT(signals); i++) {
        sigaction(signals[i], NULL, &callers[i]);
        bool stops =
            i < STOP_SIGNALS && !(signals[i] == SIGHUP && callers[i].sa_handler == SIG_IGN);
        struct sigaction action = {.sa_handler = stops ? request_stop : SIG_IGN,
                                   .sa_flags = SA_RESTART};
        sigaction(signals[i], &action, NULL);
    }
}

trop_status trop_serve_keeping_signals(void *host, const char *job, const char *request,
                                       const char **reply)
{
    const trop_host *real = host;
    struct sigaction ours[STOP_SIGNALS];
    for (int i = 0; i < STOP_SIGNALS; i++)
        sigaction(signals[i], NULL, &ours[i]);
    trop_status status = real->serve(real->self, job, request, reply);
    for (int i = 0; i < STOP_SIGNALS; i++)
        sigaction(signals[i], &ours[i], NULL);
    return status;
}

void trop_give_back_signals(void)
{
    for (int i = 0; i < TROP_COUNT(signals); i++)
        sigaction(signals[i], &callers[i], NULL);
}
