/* What an atlas's threads do when the host leaves them alone, or leaves. */
#include "groups.h"
#include "rig.h"
#include "support/image.h"
#include "thread_watch.h"

#include <pthread.h>
#include <unistd.h>

enum { SIDE = 30, QUIET_US = 300000 };

/* A thread that sleeps for good passes as soon as it has settled, however slow the machine. One
 * that wakes within every QUIET_US never does. */
static bool threads_fall_asleep(void)
{
    for (int tries = 0; tries < 100; tries++) {
        uint64_t before = thread_watch_cpu_ns();
        usleep(QUIET_US);
        if (thread_watch_cpu_ns() == before)
            return true;
    }
    return false;
}

static void all_threads_sleep_when_idle_and_wake_for_work(void **state)
{
    (void)state;
    ag_atlas_desc desc = {.page_width = 64};
    thread_watch_begin(0);
    REQUIRE_OK(ag_threads_create(NULL, &desc.threads));

    /* Idle does not mean done: a holder keeps a region, and a batch is never reported. */
    rig cpu, gpu;
    rig_start(&cpu, desc, NULL);
    ag_sprite sprite = rig_show(&cpu, (picture){.side = SIDE, .name = 1});
    const ag_snapshot *held = ag_snapshot_acquire(ag_atlas_mapping(cpu.atlas));
    REQUIRE_OK(rig_put(&cpu, (picture){.side = SIDE, .name = 2}, &sprite, NULL));
    ag_atlas_tick(cpu.atlas);
    rig_start(&gpu, desc, &(mock_desc){.on_drain = MOCK_HOLD});
    REQUIRE_OK(rig_put(&gpu, (picture){.side = SIDE}, &(ag_sprite){0}, NULL));
    REQUIRE_STATUS(ag_atlas_flush(gpu.atlas, NULL, NULL), AG_PENDING);
    REQUIRE(threads_fall_asleep());

    ag_serial serial;
    REQUIRE_OK(rig_put(&cpu, (picture){.side = SIDE, .name = 3}, &sprite, &serial));
    REQUIRE_OK(ag_atlas_wait(cpu.atlas, serial, PATIENCE_NS));
    REQUIRE(rig_draws_now(&cpu, sprite, 3));
    ag_snapshot_release(held);
    rig_finish(&cpu);
    rig_finish(&gpu);
    REQUIRE_OK(ag_threads_destroy(desc.threads));
    REQUIRE_EQUAL(thread_watch_running(), 0);
}

static void idle_check_sees_the_time_of_an_owner_that_spins(void **state)
{
    (void)state;
    ag_threads *threads;
    ag_threads_desc desc = {.struct_size = sizeof desc, .flags = AG_THREADS_SPIN};
    thread_watch_begin(0);
    REQUIRE_OK(ag_threads_create(&desc, &threads));
    for (uint64_t polls = 0; thread_watch_cpu_ns() < 20000000; polls++) {
        REQUIRE(polls < PATIENCE_NS / 1000000);
        usleep(1000);
    }
    REQUIRE_OK(ag_threads_destroy(threads));
}

/* A concurrent back end whose first upload stalls, on a worker, until the test lets it go on. */
typedef struct slow_backend {
    ag_atlas *atlas;
    pthread_barrier_t upload_begun, go_on;
    atomic_bool stalled, upload_ended;
    size_t wrong_texels;
    bool detached_after_upload;
} slow_backend;

static ag_status attach_slow(void *user, ag_atlas *atlas, const ag_page_spec *spec)
{
    (void)spec;
    ((slow_backend *)user)->atlas = atlas;
    return AG_OK;
}

static void upload_slowly(slow_backend *slow, const ag_op *op)
{
    pthread_barrier_wait(&slow->upload_begun);
    pthread_barrier_wait(&slow->go_on);
    uint8_t got[SIDE * SIDE], wanted[SIDE * SIDE];
    ag_op_write_pixels(op, 0, got, SIDE);
    image_write(AG_FORMAT_R8, 0, SIDE, SIDE, 1, wanted, SIDE);
    for (size_t i = 0; i < sizeof got; i++)
        slow->wrong_texels += got[i] != wanted[i];
    slow->upload_ended = true;
}

static void drain_slow(void *user)
{
    slow_backend *slow = user;
    for (ag_batch batch; ag_atlas_take_batch(slow->atlas, &batch);) {
        if (batch.ops->kind == AG_OP_UPLOAD && !atomic_exchange(&slow->stalled, true))
            upload_slowly(slow, batch.ops);
        ag_atlas_report(slow->atlas, batch.id, AG_REPORT_FINISHED);
    }
}

static void detach_slow(void *user)
{
    slow_backend *slow = user;
    slow->detached_after_upload = slow->upload_ended;
}

static void *let_upload_go_on(void *user)
{
    usleep(20000); /* only makes it likely that the destroy has begun: either order must pass */
    pthread_barrier_wait(&((slow_backend *)user)->go_on);
    return NULL;
}

static void destroy_during_an_upload(ag_threads *shared)
{
    slow_backend slow = {0};
    pthread_barrier_init(&slow.upload_begun, NULL, 2);
    pthread_barrier_init(&slow.go_on, NULL, 2);
    ag_backend backend = {.struct_size = sizeof backend,
                          .flags = AG_BACKEND_CONCURRENT,
                          .user = &slow,
                          .attach = attach_slow,
                          .drain = drain_slow,
                          .detach = detach_slow};
    rig r;
    rig_start(&r,
              (ag_atlas_desc){.flags = AG_ATLAS_NO_GUTTER, .backend = &backend, .threads = shared},
              NULL);
    REQUIRE_OK(rig_put(&r, (picture){.side = SIDE, .name = 1}, &(ag_sprite){0}, NULL));
    pthread_barrier_wait(&slow.upload_begun);

    pthread_t helper;
    REQUIRE_EQUAL(pthread_create(&helper, NULL, let_upload_go_on, &slow), 0);
    rig_finish(&r);
    pthread_join(helper, NULL);
    REQUIRE(slow.detached_after_upload && slow.wrong_texels == 0);
    pthread_barrier_destroy(&slow.upload_begun);
    pthread_barrier_destroy(&slow.go_on);
}

static void destroy_waits_for_a_copy_that_a_worker_has_begun(void **state)
{
    (void)state;
    ag_threads *shared;
    REQUIRE_OK(ag_threads_create(NULL, &shared));
    destroy_during_an_upload(shared);
    destroy_during_an_upload(NULL);
    REQUIRE_OK(ag_threads_destroy(shared));
}

static void destroy_is_clean_at_any_point_of_uploads_and_moves(void **state)
{
    (void)state;
    ag_threads *shared;
    REQUIRE_OK(ag_threads_create(NULL, &shared));
    for (size_t round = 0; round < 96; round++) {
        rig r;
        rig_start(&r, (ag_atlas_desc){.page_width = 128, .threads = round % 2 ? shared : NULL},
                  NULL);
        ag_sprite sprites[48] = {{0}};
        ag_serial serials[COUNT_OF(sprites)];
        for (size_t i = 0; i < COUNT_OF(sprites); i++)
            REQUIRE_OK(rig_put(&r, (picture){SIDE, i, .keyed = true}, &sprites[i], &serials[i]));
        REQUIRE_OK(ag_atlas_wait(r.atlas, serials[round / 2], PATIENCE_NS));
        for (size_t i = 0; i < COUNT_OF(sprites); i += 2)
            REQUIRE_OK(i % 8 ? ag_atlas_remove(r.atlas, sprites[i], &serials[0])
                             : rig_put(&r, (picture){.side = SIDE}, &sprites[i], NULL));
        REQUIRE_OK(ag_atlas_compact(r.atlas, NULL));
        if (round % 3)
            REQUIRE_OK(ag_atlas_wait(r.atlas, serials[0], PATIENCE_NS));
        rig_finish(&r);
    }
    REQUIRE_OK(ag_threads_destroy(shared));
    REQUIRE_EQUAL(thread_watch_running(), 0);
}

int test_atlas_threads(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_threads_sleep_when_idle_and_wake_for_work),
        cmocka_unit_test(idle_check_sees_the_time_of_an_owner_that_spins),
        cmocka_unit_test(destroy_waits_for_a_copy_that_a_worker_has_begun),
        cmocka_unit_test(destroy_is_clean_at_any_point_of_uploads_and_moves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
