#include "supervisor.h"

#include "watchdog.h"

#include <inttypes.h>
#include <unistd.h>

/* Memory is judged in runs long enough to have settled. The mean of their last tenth may exceed
 * that of their third by a tenth and a little. */
enum { LONG_RUN_SECONDS = 300, PERIODS = 10, SETTLED_PERIOD = 2, SLACK_BYTES = 256 << 10 };

#define TALLY_TEXT(name, text) text,
static const char *const tally_texts[] = {EACH_TALLY(TALLY_TEXT)};

typedef struct period {
    uint64_t samples, allocated, resident;
} period;

static uint64_t count_commits(subject *target)
{
    const ag_snapshot *snapshot = ag_read_begin(target->mapping);
    uint64_t commits = ag_snapshot_epoch(snapshot);
    ag_read_end(snapshot);
    POKE(target->tallies[TALLY_COMMITS], commits);
    return commits;
}

/* What the subject has yet to provoke, or NULL. */
static const char *lacking(subject *target, goal least)
{
    if (count_commits(target) < least.commits)
        return tally_texts[TALLY_COMMITS];
    for (int kind = 0; kind < TALLIES; kind++)
        if (target->expected >> kind & 1 && !PEEK(target->tallies[kind]))
            return tally_texts[kind];
    return NULL;
}

static size_t resident_bytes(void)
{
#if defined(__linux__)
    char line[128], *second;
    FILE *file = fopen("/proc/self/statm", "r");
    REQUIRE_THAT(file && fgets(line, sizeof line, file), "cannot read /proc/self/statm");
    fclose(file);
    strtoul(line, &second, 10);
    return strtoul(second, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE);
#else
    return 0; /* not measured */
#endif
}

static void sample_memory(period *sums, const counting_allocator *allocator)
{
    sums->samples++;
    sums->allocated += PEEK(allocator->live_bytes);
    sums->resident += resident_bytes();
}

static void require_flat(const char *what, uint64_t settled, uint64_t last)
{
    REQUIRE_THAT(last <= settled + settled / 10 + SLACK_BYTES,
                 "%s memory grew from %" PRIu64 " to %" PRIu64 " bytes", what, settled, last);
}

static void judge_memory(period *periods)
{
    printf("mean KiB in each tenth of the run, allocated by the library / resident:");
    for (period *sums = periods; sums < periods + PERIODS; sums++) {
        REQUIRE_THAT(sums->samples, "the machine stood still for a tenth of the run");
        sums->allocated /= sums->samples;
        sums->resident /= sums->samples;
        printf(" %" PRIu64 "/%" PRIu64, sums->allocated >> 10, sums->resident >> 10);
    }
    printf("\n");
    require_flat("allocated", periods[SETTLED_PERIOD].allocated, periods[PERIODS - 1].allocated);
    /* A sanitizer keeps freed memory, and a record of every thread. */
    if (!STRESS_SANITIZED)
        require_flat("resident", periods[SETTLED_PERIOD].resident, periods[PERIODS - 1].resident);
}

/* Returns after one of the subject's commits, so that no subject can hang unnoticed. */
static void await_commit(subject *target)
{
    uint64_t commits = count_commits(target);
    watchdog_await(target->name, "a commit");
    do
        sleep_up_to(20000);
    while (count_commits(target) == commits);
}

void supervise(subject *const *subjects, size_t count, goal least,
               const counting_allocator *allocator)
{
    period periods[PERIODS] = {0};
    double start = seconds_now(), elapsed = 0, length = (double)least.seconds;
    for (size_t turn = 0; elapsed < length; turn++) {
        sample_memory(&periods[(size_t)(elapsed / length * PERIODS)], allocator);
        await_commit(subjects[turn % count]);
        elapsed = seconds_now() - start;
    }
    for (size_t at = 0; at < count; at++) {
        const char *awaited = NULL, *lack;
        while ((lack = lacking(subjects[at], least))) {
            if (lack == tally_texts[TALLY_COMMITS]) {
                await_commit(subjects[at]);
                continue;
            }
            if (lack != awaited)
                watchdog_await(subjects[at]->name, awaited = lack);
            sleep_up_to(20000);
        }
    }
    if (least.seconds >= LONG_RUN_SECONDS)
        judge_memory(periods);
}

void print_tallies(subject *target)
{
    const char *separator = ":";
    printf("%s", target->name);
    for (int kind = 0; kind < TALLIES; kind++) {
        uint64_t count = PEEK(target->tallies[kind]);
        if (count) {
            printf("%s %" PRIu64 " %s", separator, count, tally_texts[kind]);
            separator = ",";
        }
    }
    printf("\n");
}
