#include "seeds.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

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
    if (*end || *text < '1' || *text > '9')
        fail_msg("%s must be a number from 1, not \"%s\"", name, text);
    return number;
}

static void name_seed(void)
{
    if (write(STDERR_FILENO, running, strlen(running)) < 0)
        return;
}

static void (*end_failed_test)(const char *message, const char *file, int line);

static void name_seed_and_fail(const char *message, const char *file, int line)
{
    name_seed();
    end_failed_test(message, file, line);
}

/* For a crash, an abort or a time-out. */
static void name_seed_and_die(int signal_number)
{
    name_seed();
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

bool run_seeds(uint64_t usual_count, void (*run)(uint64_t seed, void *context), void *context)
{
    uint64_t first = number_from_environment("ATLASGATE_SEED");
    uint64_t count = number_from_environment("ATLASGATE_SEEDS");
    narrating = first && !count;
    count = count ? count : first ? 1 : (usual_count + SLOWDOWN - 1) / SLOWDOWN;
    first = first ? first : 1;
    print_message("seeds %" PRIu64 " to %" PRIu64 "\n", first, first + count - 1);

    struct sigaction action = {.sa_handler = name_seed_and_die};
    sigaction(SIGABRT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGSEGV, &action, NULL);
    if (!end_failed_test)
        end_failed_test = on_broken_requirement;
    on_broken_requirement = name_seed_and_fail;
    for (uint64_t seed = first; seed - first < count; seed++) {
        snprintf(running, sizeof running, "to see this again: ATLASGATE_SEED=%" PRIu64 "\n", seed);
        run(seed, context);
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
