#include "backend/device.h"

#include <stdlib.h>
#include <strings.h>

#include "backend/cpu/cpu.h"
#include "backend/cuda/module.h"
#include "base/text.h"

const char *trop_device_name(size_t i)
{
    if (i == 0)
        return "cpu";
    if (trop_cpu_kernels(i - 1))
        return trop_cpu_kernels(i - 1)->name;
    return trop_cpu_kernels(i - 2) && trop_cuda_is_installed() ? "cuda" : NULL;
}

/* The N of "cuda:N"; 0 for "cuda"; -1 for any other name. */
static int gpu_ordinal(const char *name)
{
    if (strncasecmp(name, "cuda:", strlen("cuda:")) != 0)
        return trop_same_name(name, "cuda") ? 0 : -1;
    const char *number = name + strlen("cuda:");
    size_t digits = strspn(number, "0123456789");
    return digits >= 1 && digits <= 4 && !number[digits] ? (int)strtol(number, NULL, 10) : -1;
}

trop_status trop_device_open(const char *name, trop_device **out)
{
    *out = NULL;
    if (trop_same_name(name, "cpu"))
        return trop_cpu_open(trop_cpu_kernels(0), out);
    for (size_t i = 0; trop_cpu_kernels(i); i++)
        if (trop_same_name(name, trop_cpu_kernels(i)->name))
            return trop_cpu_open(trop_cpu_kernels(i), out);
    if (gpu_ordinal(name) >= 0)
        return trop_cuda_open(gpu_ordinal(name), out);

    char known[200] = "";
    for (size_t i = 0; trop_device_name(i); i++)
        trop_append(known, sizeof known, "%s%s", i ? ", " : "", trop_device_name(i));
    return trop_fail(TROP_BAD_INPUT, "there is no device \"%s\" here; use one of %s", name, known);
}

void trop_device_close(trop_device *device)
{
    if (device)
        device->close(device);
}

void *trop_device_allocate(trop_device *device, size_t bytes)
{
    void *memory = device->allocate(device, bytes);
    if (!memory)
        trop_format_error("%s: %s", device->name, device->failure);
    return memory;
}

trop_status trop_download(trop_device *device, void *to, const void *from, size_t bytes)
{
    if (device->download(device, to, from, bytes) != TROP_OK)
        return trop_fail(TROP_FAILED, "%s: %s", device->name, device->failure);
    return TROP_OK;
}
