/* Checks the NEON kernels. It is built for aarch64 without cmocka, to run under an emulator. */
#include <stdio.h>
#include <string.h>

#include "backend/check.h"
#include "backend/cpu/cpu.h"

static int complain(const char *message)
{
    fprintf(stderr, "%s\n", message);
    return 1;
}

int main(void)
{
    trop_device *device;
    if (strcmp(trop_cpu_kernels(0)->name, "cpu:neon") != 0)
        return complain("the fastest kernels are not NEON's");
    if (trop_cpu_open(trop_cpu_kernels(0), &device) != TROP_OK ||
        trop_device_check(device, TROP_CHECK_FULL) != TROP_OK)
        return complain(trop_last_error());

    volatile float tiny = 1e-30F, during, after;
    device->begin(device);
    during = tiny * 1e-10F;
    device->end(device);
    after = tiny * 1e-10F;
    device->close(device);
    return during == 0 && after != 0 ? 0 : complain("denormals are not flushed in passes alone");
}
