#include "walk.h"

#include <signal.h>
#include <unistd.h>

enum { STEPS_WITH_MEMORY = 40 };

static char running[80]; /* ready for a signal handler to write; empty between seeds */
static bool narrating;

/* 0 if the variable is not set. */
static uint64_t number_from_environment(const char *name)
{
    const char *text = getenv(name);
    if (!text)
        return 0;
    char *end;
    uint64_t number = strtoull(text, &end, 10);
    REQUIRE_THAT(!*end && *text >= '1' && *text <= '9', "%s must be a number from 1, not \"%s\"",
                 name, text);
    return number;
}

/* After a crash, an abort or a time-out. */
static void name_seed_and_die(int signal_number)
{
    signal(signal_number, SIG_DFL);
    if (write(STDERR_FILENO, running, strlen(running)) >= 0)
        raise(signal_number);
    _exit(1);
}

static void (*end_failed_test)(const char *message, const char *file, int line);

static void name_seed_and_fail(const char *message, const char *file, int line)
{
    fputs(running, stderr);
    end_failed_test(message, file, line);
}

static void fail_each_allocation(walk_series *series, bool later_ones_fail)
{
    series->later_ones_fail = later_ones_fail;
    series->any_failed = true;
    for (series->first_failure = 1; series->any_failed; series->first_failure++) {
        narrate("---- allocation %zu fails", series->first_failure);
        series->walk(series);
    }
}

bool run_walks(walk_series *series, uint64_t usual_count)
{
    uint64_t first = number_from_environment("ATLASGATE_SEED");
    uint64_t count = number_from_environment("ATLASGATE_SEEDS");
    narrating = first && !count;
    count = count ? count : first ? 1 : (usual_count + SLOWDOWN - 1) / SLOWDOWN;
    first = first ? first : 1;
    print_message("seeds %" PRIu64 " to %" PRIu64 "\n", first, first + count - 1);

    signal(SIGABRT, name_seed_and_die);
    signal(SIGTERM, name_seed_and_die);
    signal(SIGSEGV, name_seed_and_die);
    if (!end_failed_test)
        end_failed_test = on_broken_requirement;
    on_broken_requirement = name_seed_and_fail;
    for (uint64_t seed = first; seed - first < count; seed++) {
        snprintf(running, sizeof running, "to see this again: ATLASGATE_SEED=%" PRIu64 "\n", seed);
        series->seed = seed;
        if (series->fail_each_allocation) {
            fail_each_allocation(series, false);
            fail_each_allocation(series, true);
        } else {
            series->walk(series);
        }
    }
    running[0] = '\0';
    return count >= usual_count;
}

void narrate(const char *format, ...)
{
    if (!narrating)
        return;
    va_list arguments;
    va_start(arguments, format);
    vprint_message(format, arguments);
    va_end(arguments);
    print_message("\n");
}

void require_all_met(const walk_series *series, status_set statuses)
{
    for (ag_status status = 0; status < COUNT_OF(series->statuses); status++)
        REQUIRE_THAT(!(statuses & ONLY(status)) || series->statuses[status], "no walk met \"%s\"",
                     ag_status_text(status));
}

static void begin_shortage(counting_allocator *allocator, size_t nth, bool later_ones_fail)
{
    (later_ones_fail ? counting_allocator_fail_from : counting_allocator_fail_nth)(allocator, nth);
}

void watch_allocator(walk_series *series, counting_allocator *allocator)
{
    series->allocator = allocator;
    series->failures_before = 0;
    if (series->first_failure)
        begin_shortage(allocator, series->first_failure, series->later_ones_fail);
}

bool begin_step(walk_series *series, unsigned step, rng *random)
{
    uint32_t percent = series->shortage_percent;
    if (step < series->steps && percent && rng_chance(random, percent)) {
        size_t nth = rng_between(random, 1, 4);
        begin_shortage(series->allocator, nth, rng_chance(random, 50));
    } else if (step >= series->steps || (percent && rng_chance(random, 30))) {
        counting_allocator_stop_failing(series->allocator);
    }
    series->failures_before = series->allocator->failures;
    return step < series->steps + STEPS_WITH_MEMORY;
}

bool step_lacked_memory(const walk_series *series)
{
    return series->allocator->failures > series->failures_before;
}

void expect(walk_series *series, const char *call, ag_status status, status_set allowed)
{
    narrate("%s: %s", call, ag_status_text(status));
    series->statuses[status]++;
    require_one_of(status, allowed, call, __FILE__, __LINE__);
}

bool succeeded(walk_series *series, unsigned number, const char *call, ag_status status,
               status_set refusals, status_set allowed)
{
    allowed |= step_lacked_memory(series) ? ONLY(AG_OUT_OF_MEMORY) : 0;
    expect(series, call, status, (refusals ? refusals : ONLY(AG_OK)) | allowed);
    series->out_of_memory[number] += status == AG_OUT_OF_MEMORY;
    return status == AG_OK;
}

const ag_snapshot *newest_snapshot(const ag_mapping *mapping)
{
    const ag_snapshot *snapshot = ag_read_begin(mapping);
    ag_read_end(snapshot);
    return snapshot;
}

void check_held_snapshot(const ag_snapshot *snapshot, scene *shown, follower *cache)
{
    require_snapshot_shows(snapshot, shown);
    require_snapshot_pages(snapshot, shown);
    /* Snapshots are let go in any order, and a table refuses one that is older than itself. */
    if (cache->epoch <= ag_snapshot_epoch(snapshot))
        follower_catch_up(cache, snapshot);
    else
        REQUIRE_STATUS(ag_snapshot_update_table(snapshot, cache->rows, cache->slot_count,
                                                &cache->epoch, NULL, NULL),
                       AG_BAD_ARGUMENT);
}
