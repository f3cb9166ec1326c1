#include "machine.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "files.h"

/* The file's first number, over its second if it has one. Infinity if it sets no limit. */
static double limit_in(const char *folder, const char *name)
{
    char line[64] = "", *rest;
    FILE *in = fopen(path_in(folder, name).text, "re");
    if (!in)
        return INFINITY;
    double limit = strtod(fgets(line, sizeof line, in) ? line : "", &rest);
    double period = strtod(rest, NULL);
    fclose(in);
    return limit > 0 ? limit / fmax(period, 1) : INFINITY;
}

/* The tightest limit of this process's control group and of those around it. */
static double group_limit(const char *name)
{
    char line[PATH_MAX], *group = "";
    FILE *in = fopen("/proc/self/cgroup", "re");
    while (in && !*group && fgets(line, sizeof line, in))
        if (strncmp(line, "0::", 3) == 0)
            group = strtok(line + 3, "\n");
    if (in)
        fclose(in);
    double limit = limit_in("/sys/fs/cgroup", name);
    for (char *slash; (slash = strrchr(group, '/')); *slash = '\0')
        limit = fmin(limit, limit_in(path_in("/sys/fs/cgroup", group).text, name));
    return limit;
}

double usable_memory(void)
{
    double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    double old_style = limit_in("/sys/fs/cgroup/memory", "memory.limit_in_bytes");
    return floor(fmin(installed, fmin(old_style, group_limit("memory.max"))) / 0x1p20) * 0x1p20;
}

int usable_cores(void)
{
    cpu_set_t set;
    long cores = sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set)
                                                             : sysconf(_SC_NPROCESSORS_ONLN);
    return (int)fmin((double)cores, ceil(group_limit("cpu.max")));
}
