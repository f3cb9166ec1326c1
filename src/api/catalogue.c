/* The lists of algorithms, tasks and devices. */
#include "tropism/catalogue.h"

#include "algo/algorithms.h"
#include "backend/check.h"
#include "env/env.h"

const char *trop_version(void)
{
    return TROP_VERSION;
}

static bool describe(trop_item *item, const char *name, const char *summary)
{
    item->name = name;
    snprintf(item->summary, sizeof item->summary, "%s", name ? summary : "");
    return name != NULL;
}

static bool describe_device(trop_item *item, const char *name)
{
    trop_device *device = NULL;
    if (!name || trop_device_open(name, &device) != TROP_OK) {
        item->name = name;
        snprintf(item->summary, sizeof item->summary, "not available: %.200s", trop_last_error());
        return name != NULL;
    }
    describe(item, name, device->description);
    item->is_available = true;
    trop_device_close(device);
    return true;
}

bool trop_list(trop_catalogue catalogue, size_t i, trop_item *out)
{
    const trop_algorithm *algorithm = trop_algorithm_at(i);
    *out = (trop_item){.is_available = catalogue != TROP_DEVICES};
    if (catalogue == TROP_ALGORITHMS)
        return algorithm && describe(out, algorithm->name, algorithm->summary);
    if (catalogue == TROP_ENVIRONMENTS)
        return describe(out, trop_builtin_id(i), trop_builtin_summary(i));
    return describe_device(out, trop_device_name(i));
}

trop_status trop_check_device(const char *name)
{
    trop_device *device;
    TROP_TRY(trop_device_open(name, &device));
    trop_status status = trop_device_check(device, TROP_CHECK_FULL);
    trop_device_close(device);
    return status;
}
