/* Prints the FLOPs and the seconds of short bursts of multiply-adds, a burst a line. It
 * takes the name of a set of kernels, such as cpu:avx2; with any other it uses the fastest. */
#include <stdio.h>
#include <string.h>

#include "backend/cpu/cpu.h"
#include "base/clock.h"

/* A burst lasts a few milliseconds, so some escape interruption even on a busy machine. */
enum { BURSTS = 50, ROUNDS = 1000000 };

int main(int count, char **words)
{
    const trop_kernels *kernels = trop_cpu_kernels(0);
    for (size_t i = 0; count > 1 && trop_cpu_kernels(i)->burn; i++)
        if (strcmp(trop_cpu_kernels(i)->name, words[1]) == 0)
            kernels = trop_cpu_kernels(i);
    for (int burst = 0; burst < BURSTS; burst++) {
        double start = trop_seconds();
        double flops = kernels->burn(ROUNDS);
        printf("%.0f %.9f\n", flops, trop_seconds() - start);
    }
    return 0;
}
