#include "common/cores.h"

#include "common/measure.h"

cpu_set_t current_cores(void)
{
    cpu_set_t cores;
    REQUIRE_THAT(sched_getaffinity(0, sizeof cores, &cores) == 0, "expected to be told the cores");
    return cores;
}

void run_on(cpu_set_t cores)
{
    REQUIRE_THAT(sched_setaffinity(0, sizeof cores, &cores) == 0,
                 "expected to choose among the cores");
}

cpu_set_t nth_core(cpu_set_t cores, unsigned n)
{
    cpu_set_t chosen;
    CPU_ZERO(&chosen);
    n %= (unsigned)CPU_COUNT(&cores);
    for (int core = 0; CPU_COUNT(&chosen) == 0; core++)
        if (CPU_ISSET(core, &cores) && n-- == 0)
            CPU_SET(core, &chosen);
    return chosen;
}

cpu_set_t other_cores(cpu_set_t cores)
{
    cpu_set_t first = nth_core(cores, 0);
    if (CPU_COUNT(&cores) > 1)
        CPU_XOR(&cores, &cores, &first);
    return cores;
}
