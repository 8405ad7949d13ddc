/* What an atlas's threads do when the host leaves them alone, or leaves. */
#include "support/testing.h"
#include "thread_watch.h"

#include <unistd.h>

enum { SIDE = 30, QUIET_US = 300000 };

/* Emscripten has no clock for the time that a thread has used. */
#if !defined(__EMSCRIPTEN__)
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

HOST_TEST(all_threads_sleep_when_idle_and_wake_for_work, .cpu = true, .threads = true)
{
    ag_atlas_desc desc = {.page_width = 64};
    thread_watch_begin(0);
    REQUIRE_OK(ag_threads_create(NULL, &desc.threads));

    /* Idle does not mean done: a holder keeps a region, and a batch is never reported. */
    host_start(h, desc);
    ag_sprite sprite = host_show_square(h, SIDE, 1);
    const ag_snapshot *held = ag_snapshot_acquire(h->mapping);
    REQUIRE_OK(host_lend(h, (host_square){.side = SIDE, .name = 2}, &sprite, NULL));
    ag_atlas_tick(h->atlas);
    host *gpu = host_create((host_options){.gpu.on_drain = MOCK_HOLD, .threads = true});
    host_start(gpu, desc);
    REQUIRE_OK(host_lend(gpu, (host_square){.side = SIDE}, NULL, NULL));
    REQUIRE_STATUS(host_flush(gpu), AG_PENDING);
    REQUIRE(threads_fall_asleep());

    ag_serial serial;
    REQUIRE_OK(host_lend(h, (host_square){.side = SIDE, .name = 3}, &sprite, &serial));
    REQUIRE_OK(ag_atlas_wait(h->atlas, serial, HANG_NS));
    REQUIRE(host_draws(h, NULL, sprite, 3));
    ag_snapshot_release(held);
    host_stop(h);
    host_destroy(gpu);
    REQUIRE_OK(ag_threads_destroy(desc.threads));
    REQUIRE_EQUAL(thread_watch_running(), 0);
}

TEST(idle_check_sees_the_time_of_an_owner_that_spins)
{
    ag_threads *threads;
    ag_threads_desc desc = {.struct_size = sizeof desc, .flags = AG_THREADS_SPIN};
    thread_watch_begin(0);
    REQUIRE_OK(ag_threads_create(&desc, &threads));
    for (uint64_t polls = 0; thread_watch_cpu_ns() < 20000000; polls++) {
        REQUIRE(polls < HANG_NS / 1000000);
        usleep(1000);
    }
    REQUIRE_OK(ag_threads_destroy(threads));
}
#endif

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

static void destroy_during_an_upload(host *h, ag_threads *shared)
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
    HOST_START(h, .flags = AG_ATLAS_NO_GUTTER, .format = AG_FORMAT_R8, .backend = &backend,
               .threads = shared);
    REQUIRE_OK(host_lend(h, (host_square){.side = SIDE, .name = 1}, NULL, NULL));
    pthread_barrier_wait(&slow.upload_begun);

    pthread_t helper = start_thread(let_upload_go_on, &slow);
    host_stop(h);
    pthread_join(helper, NULL);
    REQUIRE(slow.detached_after_upload && slow.wrong_texels == 0);
    pthread_barrier_destroy(&slow.upload_begun);
    pthread_barrier_destroy(&slow.go_on);
}

HOST_TEST(destroy_waits_for_a_copy_that_a_worker_has_begun, .threads = true)
{
    ag_threads *shared;
    REQUIRE_OK(ag_threads_create(NULL, &shared));
    destroy_during_an_upload(h, shared);
    destroy_during_an_upload(h, NULL);
    REQUIRE_OK(ag_threads_destroy(shared));
}

HOST_TEST(destroy_is_clean_at_any_point_of_uploads_and_moves, .cpu = true, .threads = true)
{
    ag_threads *shared;
    REQUIRE_OK(ag_threads_create(NULL, &shared));
    for (size_t round = 0; round < 96; round++) {
        HOST_START(h, .page_width = 128, .threads = round % 2 ? shared : NULL);
        ag_sprite sprites[48] = {{0}};
        ag_serial serials[COUNT_OF(sprites)];
        for (size_t i = 0; i < COUNT_OF(sprites); i++)
            REQUIRE_OK(
                host_lend(h, (host_square){SIDE, i, .keyed = true}, &sprites[i], &serials[i]));
        REQUIRE_OK(host_wait(h, serials[round / 2]));
        for (size_t i = 0; i < COUNT_OF(sprites); i += 2)
            REQUIRE_OK(i % 8 ? ag_atlas_remove(h->atlas, sprites[i], &serials[0])
                             : host_lend(h, (host_square){.side = SIDE}, &sprites[i], NULL));
        REQUIRE_OK(ag_atlas_compact(h->atlas, NULL));
        if (round % 3)
            REQUIRE_OK(host_wait(h, serials[0]));
        host_stop(h);
    }
    REQUIRE_OK(ag_threads_destroy(shared));
    REQUIRE_EQUAL(thread_watch_running(), 0);
}
