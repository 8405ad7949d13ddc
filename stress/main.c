/* Hunts races: many more threads than cores, on pages so small that space is reused constantly. */
#include "atlas/atlas_subject.h"
#include "gate/gate_subject.h"
#include "readers.h"
#include "supervisor.h"
#include "watchdog.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <time.h>

#ifdef STRESS_JEMALLOC
#include "atlasgate/jemalloc.h"
#endif

enum { ALLOCATIONS_PER_REFUSAL = 2000 };

static counting_allocator allocator;

static const char usage[] =
    "Usage: atlasgate-stress [OPTION...] [SUBJECT...]\n"
    "\n"
    "Runs the subjects at once, or all of them if none is named. Atlases share their threads.\n"
    "  gate        the gate alone, with a packer and copy workers of the test's own\n"
    "  cpu         the CPU back end, with mips and poison\n"
    "  workers     a concurrent back end whose copies fail, stall and repeat, with fitted pages\n"
    "  growing     the same, on one growing page\n"
    "  gpu         a mock GPU that holds frames back, copies through scratch, and gets lost\n"
    "  threadless  an atlas without threads, on a mock GPU that only copies between pages\n"
    "\n"
    "  --seed N      of the random choices (default: the time)\n"
    "  --seconds N   run at least this long; from 300 on, memory must stay flat (default: 0)\n"
    "  --commits N   and until each subject has made this many commits (default: 500)\n"
    "  --watchdog N  give up after this many seconds without progress (default: 60)\n";

typedef struct settings {
    uint64_t seed, watchdog;
    goal least;
    const char *names[MOST_SUBJECTS];
    size_t count;
} settings;

static _Noreturn void refuse(const char *problem, const char *text)
{
    fprintf(stderr, "stress: %s: %s\n\n%s", problem, text, usage);
    exit(2);
}

static uint64_t number(const char *text)
{
    char *end;
    errno = 0;
    uint64_t value = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || errno)
        refuse("not a whole number", text);
    return value;
}

static void add_subject(settings *chosen, const char *name)
{
    if (strcmp(name, "gate") != 0 && !atlas_subject_exists(name))
        refuse("no such subject", name);
    if (chosen->count == MOST_SUBJECTS)
        refuse("too many subjects at", name);
    chosen->names[chosen->count++] = name;
}

static settings parse(int argc, char **argv)
{
    static const struct option options[] = {
        {"seed", required_argument, NULL, 'r'},    {"seconds", required_argument, NULL, 's'},
        {"commits", required_argument, NULL, 'c'}, {"watchdog", required_argument, NULL, 'w'},
        {"help", no_argument, NULL, 'h'},          {0}};
    settings chosen = {.seed = (uint64_t)time(NULL), .watchdog = 60, .least.commits = 500};
    for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        switch (option) {
        case 'r':
            chosen.seed = number(optarg);
            break;
        case 's':
            chosen.least.seconds = number(optarg);
            break;
        case 'c':
            chosen.least.commits = number(optarg);
            break;
        case 'w':
            chosen.watchdog = number(optarg);
            break;
        case 'h':
            fputs(usage, stdout);
            exit(0);
        default:
            refuse(option == ':' ? "needs a number" : "no such option", argv[optind - 1]);
        }
    }
    for (int at = optind; at < argc; at++)
        add_subject(&chosen, argv[at]);
    if (!chosen.count) {
        add_subject(&chosen, "gate");
        for (size_t at = 0; atlas_subject_name(at); at++)
            add_subject(&chosen, atlas_subject_name(at));
    }
    return chosen;
}

static void print_summary(subject *const *subjects, size_t count, uint64_t reader_threads,
                          double seconds)
{
    uint64_t commits = 0, texels = 0;
    for (size_t at = 0; at < count; at++) {
        print_tallies(subjects[at]);
        commits += PEEK(subjects[at]->tallies[TALLY_COMMITS]);
        texels += PEEK(subjects[at]->tallies[TALLY_TEXELS]);
    }
    printf("%.1f s: %" PRIu64 " commits, %" PRIu64 " reader threads, %" PRIu64
           " refused allocations, %" PRIu64 " texels checked and none wrong\n",
           seconds, commits, reader_threads, (uint64_t)allocator.failures, texels);
}

int main(int argc, char **argv)
{
    settings chosen = parse(argc, argv);
    setvbuf(stdout, NULL, _IOLBF, 0);

    seed_run(chosen.seed);
    watchdog_start((double)chosen.watchdog);
    double start = seconds_now();

    counting_allocator_init(&allocator);
#ifdef STRESS_JEMALLOC
    ag_jemalloc *arena;
    REQUIRE_OK(ag_jemalloc_create(&arena));
    allocator.source = ag_jemalloc_allocator(arena);
#endif
    printf("seed %" PRIu64 ", memory from %s\n", chosen.seed,
           allocator.source ? "jemalloc" : "malloc");
    ag_threads *threads;
    ag_threads_desc desc = {
        .struct_size = sizeof desc, .workers = WORKERS, .allocator = &allocator.hooks};
    REQUIRE_OK(ag_threads_create(&desc, &threads));
    subject *subjects[MOST_SUBJECTS];
    for (size_t at = 0; at < chosen.count; at++)
        subjects[at] = atlas_subject_exists(chosen.names[at])
                           ? atlas_subject_start(chosen.names[at], threads, &allocator.hooks)
                           : gate_subject_start(&allocator.hooks);
    readers *all_readers = readers_start(subjects, chosen.count);

    POKE(allocator.fail_one_in, ALLOCATIONS_PER_REFUSAL);
    supervise(subjects, chosen.count, chosen.least, &allocator);
    POKE(allocator.fail_one_in, 0);

    watchdog_await("the readers", "their end");
    uint64_t reader_threads = readers_stop(all_readers);
    for (size_t at = 0; at < chosen.count; at++) {
        watchdog_await(subjects[at]->name, "all its space to come back");
        subjects[at]->calls->finish(subjects[at]);
    }
    REQUIRE_OK(ag_threads_destroy(threads));
    REQUIRE(counting_allocator_is_clean(&allocator));
#ifdef STRESS_JEMALLOC
    REQUIRE_OK(ag_jemalloc_destroy(arena));
#endif
    watchdog_stop();
    print_summary(subjects, chosen.count, reader_threads, seconds_now() - start);
    for (size_t at = 0; at < chosen.count; at++)
        free(subjects[at]);
    return 0;
}
