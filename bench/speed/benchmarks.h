/* The benchmarks. Each file opens with what it measures and how. */
#ifndef BENCH_BENCHMARKS_H
#define BENCH_BENCHMARKS_H

#include "common/measure.h"

void bench_purity(const settings *run);
void bench_frames(const settings *run);
void bench_stalls(const settings *run);
void bench_cache(const settings *run);
void bench_producers(const settings *run);
void bench_commit(const settings *run);
void bench_lookup(const settings *run);
void bench_sections(const settings *run);
void bench_scaling(const settings *run);
void bench_publish(const settings *run);
void bench_disturbance(const settings *run);
void bench_copies(const settings *run);
void bench_adds(const settings *run);
void bench_memory(const settings *run);
void bench_mips(const settings *run);

#endif
