/* What ag_enable_fork() promises a child. */
#include "groups.h"
#include "parked_reader.h"
#include "rig.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static const picture icon = {.side = 6, .name = 1};

/* A grace period blocks signals, so a child that hangs has to be killed from outside. */
static void require_child_passes(void (*check)(rig *inherited, ag_sprite sprite), rig *r,
                                 ag_sprite sprite)
{
    pid_t child = fork();
    REQUIRE(child >= 0);
    if (child == 0) {
        if (setjmp(global_expect_assert_env) == 0) {
            global_expecting_assert = true; /* or a failure would go on to cmocka's next test */
            check(r, sprite);
            _exit(0);
        }
        print_error("in the child: %s\n", global_last_failed_assert);
        _exit(1);
    }
    int status = -1;
    for (uint64_t waited_ns = 0; waitpid(child, &status, WNOHANG) == 0; waited_ns += 1000000) {
        if (waited_ns >= PATIENCE_NS)
            kill(child, SIGKILL);
        usleep(1000);
    }
    REQUIRE_EQUAL(status, 0);
}

static void change_and_destroy(rig *inherited, ag_sprite sprite)
{
    REQUIRE(rig_draws_now(inherited, sprite, icon.name));
    REQUIRE_OK(rig_put(inherited, (picture){.side = 9, .name = 2}, &sprite, NULL));
    REQUIRE_OK(ag_atlas_flush(inherited->atlas, NULL, NULL));
    REQUIRE_OK(ag_atlas_reclaim(inherited->atlas));
    REQUIRE(rig_draws_now(inherited, sprite, 2));
    rig_finish(inherited);
}

static void child_does_not_wait_for_the_parents_readers(void **state)
{
    (void)state;
    rig r;
    rig_start(&r, (ag_atlas_desc){.flags = AG_ATLAS_NO_THREADS, .page_width = 64}, NULL);
    ag_sprite sprite = rig_show(&r, icon);
    parked_reader reader;
    park_reader(&reader, ag_atlas_mapping(r.atlas));
    require_child_passes(change_and_destroy, &r, sprite);
    unpark_reader(&reader);
    change_and_destroy(&r, sprite);
}

static void read_and_make_another(rig *inherited, ag_sprite sprite)
{
    REQUIRE(rig_draws_now(inherited, sprite, icon.name));
    rig own;
    rig_start(&own, (ag_atlas_desc){.page_width = 64}, NULL);
    change_and_destroy(&own, rig_show(&own, icon));
}

typedef struct churn {
    rig *rig;
    atomic_bool stop;
    ag_status status;
} churn;

static void *update_and_reclaim(void *argument)
{
    churn *c = argument;
    ag_sprite sprite = {0};
    while (!c->stop && c->status == AG_OK) {
        ag_serial serial;
        c->status = rig_put(c->rig, icon, &sprite, &serial);
        if (c->status == AG_OK)
            c->status = ag_atlas_wait(c->rig->atlas, serial, PATIENCE_NS);
        if (c->status == AG_OK)
            c->status = ag_atlas_reclaim(c->rig->atlas);
    }
    return NULL;
}

static void child_of_a_busy_parent_reads_its_atlas_and_makes_another(void **state)
{
    (void)state;
    rig r;
    rig_start(&r, (ag_atlas_desc){.page_width = 256}, NULL);
    ag_sprite sprite = rig_show(&r, icon);
    churn c = {.rig = &r};
    pthread_t thread;
    REQUIRE_EQUAL(pthread_create(&thread, NULL, update_and_reclaim, &c), 0);
    for (int i = 0; i < 30; i++)
        require_child_passes(read_and_make_another, &r, sprite);
    c.stop = true;
    pthread_join(thread, NULL);
    REQUIRE_OK(c.status);
    change_and_destroy(&r, sprite);
}

/* Twice, as two libraries in one program might. */
static int enable_fork(void **state)
{
    (void)state;
    ag_status first = ag_enable_fork(), second = ag_enable_fork();
    return first != AG_OK || second != AG_OK;
}

int test_fork(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(child_does_not_wait_for_the_parents_readers),
        cmocka_unit_test(child_of_a_busy_parent_reads_its_atlas_and_makes_another),
    };
    return cmocka_run_group_tests(tests, enable_fork, NULL);
}
