/* What ag_enable_fork() promises a child. */
#include "support/parked_reader.h"
#include "support/testing.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static const host_square icon = {.side = 6, .name = 1};

/* Twice, as two libraries in one program might. */
static void enable_fork(void)
{
    REQUIRE_OK(ag_enable_fork());
    REQUIRE_OK(ag_enable_fork());
}

/* A grace period blocks signals, so a child that hangs has to be killed from outside. */
static void require_child_passes(void (*check)(host *h, ag_sprite sprite), host *h,
                                 ag_sprite sprite)
{
    pid_t child = fork();
    REQUIRE(child >= 0);
    if (child == 0) {
        on_broken_requirement = NULL; /* or a failure would go on to the next test */
        check(h, sprite);
        _exit(0);
    }
    int status = -1;
    for (uint64_t waited_ns = 0; waitpid(child, &status, WNOHANG) == 0; waited_ns += 1000000) {
        if (waited_ns >= HANG_NS)
            kill(child, SIGKILL);
        usleep(1000);
    }
    REQUIRE_EQUAL(status, 0);
}

static void change_and_destroy(host *h, ag_sprite sprite)
{
    REQUIRE(host_draws(h, NULL, sprite, icon.name));
    REQUIRE_OK(host_lend(h, (host_square){.side = 9, .name = 2}, &sprite, NULL));
    REQUIRE_OK(host_flush(h));
    REQUIRE_OK(ag_atlas_reclaim(h->atlas));
    REQUIRE(host_draws(h, NULL, sprite, 2));
    host_stop(h);
}

HOST_TEST(child_does_not_wait_for_the_parents_readers, .cpu = true)
{
    enable_fork();
    HOST_START(h, .page_width = 64);
    ag_sprite sprite = host_show_square(h, icon.side, icon.name);
    parked_reader reader;
    park_reader(&reader, h->mapping);
    require_child_passes(change_and_destroy, h, sprite);
    unpark_reader(&reader);
    change_and_destroy(h, sprite);
}

static void read_and_make_another(host *h, ag_sprite sprite)
{
    REQUIRE(host_draws(h, NULL, sprite, icon.name));
    host *own = host_create(h->options);
    HOST_START(own, .page_width = 64);
    change_and_destroy(own, host_show_square(own, icon.side, icon.name));
}

typedef struct churn {
    host *host;
    atomic_bool stop;
    ag_status status;
} churn;

static void *update_and_reclaim(void *argument)
{
    churn *c = argument;
    ag_sprite sprite = {0};
    while (!c->stop && c->status == AG_OK) {
        ag_serial serial;
        c->status = host_lend(c->host, icon, &sprite, &serial);
        if (c->status == AG_OK)
            c->status = ag_atlas_wait(c->host->atlas, serial, HANG_NS);
        if (c->status == AG_OK)
            c->status = ag_atlas_reclaim(c->host->atlas);
    }
    return NULL;
}

HOST_TEST(child_of_a_busy_parent_reads_its_atlas_and_makes_another, .cpu = true, .threads = true)
{
    enable_fork();
    HOST_START(h, .page_width = 256);
    ag_sprite sprite = host_show_square(h, icon.side, icon.name);
    churn c = {.host = h};
    pthread_t thread = start_thread(update_and_reclaim, &c);
    for (int i = 0; i < 30; i++)
        require_child_passes(read_and_make_another, h, sprite);
    c.stop = true;
    pthread_join(thread, NULL);
    REQUIRE_OK(c.status);
    change_and_destroy(h, sprite);
}
