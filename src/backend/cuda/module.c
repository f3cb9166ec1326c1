#include "backend/cuda/module.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "backend/cuda/gpu.h"

static const char module_name[] = "libtropism-cuda.so";

typedef struct {
    char text[PATH_MAX + sizeof module_name];
} module_path;

static module_path find_module(void)
{
    Dl_info info;
    struct link_map *holder;
    bool in_library =
        dladdr1(module_name, &info, (void **)&holder, RTLD_DL_LINKMAP) && holder->l_name[0];
    module_path path;
    if (!realpath(in_library ? holder->l_name : "/proc/self/exe", path.text))
        memcpy(path.text, "/", sizeof "/");
    memcpy(strrchr(path.text, '/') + 1, module_name, sizeof module_name);
    return path;
}

bool trop_cuda_is_installed(void)
{
    return access(find_module().text, F_OK) == 0;
}

trop_status trop_cuda_open(int ordinal, trop_device **out)
{
    return trop_cuda_open_from(find_module().text, ordinal, out);
}

/* The module is never unloaded: the CUDA runtime within it keeps threads of its own. */
trop_status trop_cuda_open_from(const char *path, int ordinal, trop_device **out)
{
    *out = NULL;
    if (access(path, F_OK) != 0)
        return trop_fail(TROP_BAD_INPUT,
                         "this build has no CUDA module (%s); install the CUDA toolkit, put nvcc "
                         "on the PATH and build again, or use the device cpu",
                         path);
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!module)
        return trop_fail(TROP_BAD_INPUT,
                         "the CUDA module does not load: %s; it needs the cuBLAS that it was built "
                         "with, so install that or name its folder in LD_LIBRARY_PATH",
                         dlerror());
    trop_driver_stamp_function *stamp = dlsym(module, "trop_cuda_driver_stamp");
    trop_driver_open_function *open_driver = dlsym(module, "trop_cuda_driver_open");
    if (!stamp || !open_driver || strcmp(stamp(), TROP_DRIVER_STAMP) != 0)
        return trop_fail(TROP_BAD_INPUT, "%s belongs to another version of tropism; build it again",
                         path);

    char name[32], failure[TROP_DRIVER_MESSAGE_BYTES];
    snprintf(name, sizeof name, "cuda:%d", ordinal);
    trop_driver *driver;
    trop_status status = open_driver(ordinal, &driver, failure);
    if (status != TROP_OK)
        return trop_fail(status, "%s: %s", name, failure);
    return trop_gpu_open(name, driver, out);
}
