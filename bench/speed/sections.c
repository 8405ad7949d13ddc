/* An empty read section, in both implementations of src/sync. Linux lets a writer fence every
 * thread; other systems pay for a fence in each portable section, which is shown too. */
#include "benchmarks.h"

enum { TURNS = 12, BLOCK = 4096 };

void liburcu_enter(void), liburcu_leave(void);
void portable_enter(void), portable_leave(void), portable_prepare(void);

static inline void time_sections(const settings *run, void (*enter)(void), void (*leave)(void),
                                 series *times)
{
    FOR_SECONDS(run, 0.02) {
        uint64_t start = now_ns();
        for (int at = 0; at < BLOCK; at++) {
            enter();
            leave();
        }
        series_add(times, (double)(now_ns() - start) / BLOCK);
    }
}

void bench_sections(const settings *run)
{
    series liburcu = {0}, portable = {0}, fenced = {0};
    for (int turn = 0; turn < TURNS; turn++)
        time_sections(run, portable_enter, portable_leave, &fenced);
    portable_prepare(); /* from here on, writers fence */
    for (int turn = 0; turn < TURNS; turn++) {
        time_sections(run, liburcu_enter, liburcu_leave, &liburcu);
        time_sections(run, portable_enter, portable_leave, &portable);
    }
    report_series("sections", "empty", "liburcu", &liburcu);
    report_series("sections", "empty", "portable", &portable);
    report_series("sections", "empty", "portable, with its own fence", &fenced);
}
