/* The cores that threads run on. A new thread inherits its creator's cores. */
#ifndef BENCH_COMMON_CORES_H
#define BENCH_COMMON_CORES_H

#include <sched.h>

/* Those that the calling thread may run on. */
cpu_set_t current_cores(void);
void run_on(cpu_set_t cores);

/* One core of `cores`, counting round and round. */
cpu_set_t nth_core(cpu_set_t cores, unsigned n);
/* All but the first, unless there is no other. */
cpu_set_t other_cores(cpu_set_t cores);

#endif
