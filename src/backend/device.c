#include "backend/device.h"

#include "backend/cpu/cpu.h"
#include "base/text.h"

const char *trop_device_name(size_t i)
{
    if (i == 0)
        return "cpu";
    const trop_kernels *kernels = trop_cpu_kernels(i - 1);
    return kernels ? kernels->name : NULL;
}

trop_status trop_device_open(const char *name, trop_device **out)
{
    *out = NULL;
    if (trop_same_name(name, "cpu"))
        return trop_cpu_open(trop_cpu_kernels(0), out);
    for (size_t i = 0; trop_cpu_kernels(i); i++)
        if (trop_same_name(name, trop_cpu_kernels(i)->name))
            return trop_cpu_open(trop_cpu_kernels(i), out);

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
