#include "watchdog.h"

#include "common/run.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_t thread;
static atomic_bool stopping;
static double limit, since;
static const char *awaited_from, *awaited;

static void *watch(void *unused)
{
    while (!PEEK(stopping)) {
        sleep_up_to(100000);
        pthread_mutex_lock(&lock);
        REQUIRE_THAT(seconds_now() - since < limit, "watchdog: %s: waited %.0f s for %s",
                     awaited_from, limit, awaited);
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

void watchdog_start(double limit_seconds)
{
    limit = limit_seconds;
    watchdog_await("the run", "its start");
    thread = start_thread(watch, NULL);
}

void watchdog_await(const char *who, const char *what)
{
    pthread_mutex_lock(&lock);
    since = seconds_now();
    awaited_from = who;
    awaited = what;
    pthread_mutex_unlock(&lock);
}

void watchdog_stop(void)
{
    POKE(stopping, true);
    pthread_join(thread, NULL);
}
