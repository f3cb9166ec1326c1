/* Prints the FLOPs and the seconds of short bursts of multiply-adds, a burst a line. */
#include <stdio.h>

#include "backend/cpu/cpu.h"
#include "base/clock.h"

/* A burst lasts a few milliseconds, so some escape interruption even on a busy machine. */
enum { BURSTS = 50, ROUNDS = 1000000 };

int main(void)
{
    const trop_kernels *fastest = trop_cpu_kernels(0);
    for (int burst = 0; burst < BURSTS; burst++) {
        double start = trop_seconds();
        double flops = fastest->burn(ROUNDS);
        printf("%.0f %.9f\n", flops, trop_seconds() - start);
    }
    return 0;
}
