/* Hosts that hold on or stall. The test's own thread decides when they let go, so a call that
 * waited for them would never return. */
#include "groups.h"
#include "parked_reader.h"
#include "rig.h"

enum { SIDE = 6, REGION_AREA = (SIDE + 2) * (SIDE + 2) };

static void snapshot_held_through_100000_commits_leaves_memory_flat(void **state)
{
    (void)state;
    enum { SPRITES = 100 };
    rig r;
    rig_start(&r, (ag_atlas_desc){.flags = AG_ATLAS_NO_THREADS, .page_width = 256, .max_pages = 1},
              NULL);
    ag_sprite first[SPRITES], sprites[SPRITES];
    for (size_t i = 0; i < SPRITES; i++)
        sprites[i] = first[i] = rig_show(&r, (picture){.side = SIDE, .name = i});
    const ag_snapshot *held = ag_snapshot_acquire(ag_atlas_mapping(r.atlas));

    size_t warm_bytes = 0;
    for (uint64_t name = SPRITES, round = 0; rig_stats(&r).commits < 100000 / SLOWDOWN + SPRITES;
         round++) {
        for (size_t i = 0; i < SPRITES; i++) {
            if ((i + round) % 2) {
                REQUIRE_OK(ag_atlas_remove(r.atlas, sprites[i], NULL));
                sprites[i].bits = 0;
            }
            picture image = {.side = SIDE, .name = name++, .keyed = !sprites[i].bits};
            REQUIRE_OK(rig_put(&r, image, &sprites[i], NULL));
            REQUIRE_OK(ag_atlas_flush(r.atlas, NULL, NULL));
        }
        ag_atlas_tick(r.atlas);
        REQUIRE_OK(ag_atlas_reclaim(r.atlas));
        if (round == 50 / SLOWDOWN)
            warm_bytes = r.allocator.peak_bytes;
    }
    /* Under a byte for each commit: the free space takes ever different shapes. */
    REQUIRE(r.allocator.peak_bytes - warm_bytes < 32768);
    ag_atlas_set_move_budget(r.atlas, 0);
    for (int i = 0; i < 2; i++)
        REQUIRE(ag_atlas_reclaim(r.atlas) == AG_OK && ag_atlas_step(r.atlas) == AG_OK);
    REQUIRE_EQUAL(rig_stats(&r).waiting_area, SPRITES * REGION_AREA);
    REQUIRE_EQUAL(rig_stats(&r).waiting_for, AG_WAITING_FOR_HOLDERS);
    for (size_t i = 0; i < SPRITES; i++)
        REQUIRE(rig_draws(&r, held, first[i], i));
    REQUIRE_STATUS(ag_atlas_destroy(r.atlas), AG_BUSY);

    ag_snapshot_release(held);
    REQUIRE_OK(ag_atlas_step(r.atlas));
    REQUIRE_EQUAL(rig_stats(&r).waiting_area, 0);
    rig_finish(&r);
}

typedef struct producer {
    rig *rig;
    picture image;
    ag_sprite sprite;
    ag_status status;
    pthread_t thread;
} producer;

static void *add_and_wait(void *argument)
{
    producer *p = argument;
    ag_serial serial;
    p->status = rig_put(p->rig, p->image, &p->sprite, &serial);
    if (p->status == AG_OK)
        p->status = ag_atlas_wait(p->rig->atlas, serial, PATIENCE_NS);
    return NULL;
}

static void start_producer(producer *p, rig *r, picture image)
{
    *p = (producer){.rig = r, .image = image};
    REQUIRE_EQUAL(pthread_create(&p->thread, NULL, add_and_wait, p), 0);
}

static void require_produced(producer *p)
{
    pthread_join(p->thread, NULL);
    REQUIRE_OK(p->status);
    REQUIRE(rig_draws_now(p->rig, p->sprite, p->image.name));
}

/* Returns how many commits it took. */
static unsigned commit_until_pushed_back(rig *r)
{
    for (unsigned commits = 0;; commits++) {
        REQUIRE(commits < 10000);
        uint64_t retired_bytes = rig_stats(r).retired_bytes;
        ag_serial serial;
        ag_status status = rig_put(r, (picture){.side = SIDE}, &(ag_sprite){0}, &serial);
        if (status == AG_BACKLOG) {
            REQUIRE(retired_bytes >= r->desc.max_retired_bytes);
            return commits;
        }
        REQUIRE_OK(status);
        REQUIRE(retired_bytes <= r->desc.max_retired_bytes);
        REQUIRE_OK(ag_atlas_wait(r->atlas, serial, PATIENCE_NS));
    }
}

static void parked_reader_stalls_no_commit_until_the_limit_and_never_a_remove(void **state)
{
    (void)state;
    rig r;
    rig_start(&r, (ag_atlas_desc){.page_width = 512, .max_retired_bytes = 256 << 10}, NULL);
    ag_sprite seen = rig_show(&r, (picture){.side = SIDE, .name = 1});
    parked_reader reader;
    park_reader(&reader, ag_atlas_mapping(r.atlas));

    REQUIRE(commit_until_pushed_back(&r) > 10);
    REQUIRE(rig_stats(&r).waiting_for & AG_WAITING_FOR_READERS);
    producer patient;
    start_producer(&patient, &r, (picture){.side = SIDE, .name = 2, .timeout_ns = AG_FOREVER});
    REQUIRE_STATUS(rig_put(&r, (picture){.side = SIDE, .timeout_ns = 1000000}, &seen, NULL),
                   AG_BACKLOG);
    ag_serial serial;
    REQUIRE_OK(ag_atlas_remove(r.atlas, seen, &serial));
    REQUIRE_OK(ag_atlas_wait(r.atlas, serial, PATIENCE_NS));
    REQUIRE_OK(ag_atlas_flush(r.atlas, NULL, NULL));
    REQUIRE(!rig_draws_now(&r, seen, 1) && rig_draws(&r, reader.snapshot, seen, 1));

    unpark_reader(&reader);
    require_produced(&patient);
    rig_finish(&r);
}

static void full_queue_holds_producers_back_and_drops_nothing(void **state)
{
    (void)state;
    rig r;
    rig_start(&r, (ag_atlas_desc){.page_width = 64, .max_queued_changes = 1}, &(mock_desc){0});
    ag_sprite first = {0};
    REQUIRE_OK(rig_put(&r, (picture){.side = SIDE, .name = 100}, &first, NULL));
    producer producers[8];
    for (size_t i = 0; i < COUNT_OF(producers); i++)
        start_producer(&producers[i], &r,
                       (picture){.side = SIDE, .name = i, .timeout_ns = AG_FOREVER});
    picture hasty = {.side = SIDE, .timeout_ns = 1000000};
    REQUIRE_STATUS(rig_put(&r, hasty, &(ag_sprite){0}, NULL), AG_QUEUE_FULL);
    REQUIRE_OK(ag_atlas_step(r.atlas));
    REQUIRE(rig_stats(&r).waiting_for & AG_WAITING_FOR_BACKEND);

    for (ag_atlas_stats stats; (stats = rig_stats(&r)).sprites <= COUNT_OF(producers);
         sched_yield()) {
        REQUIRE(stats.queued_changes <= 1);
        REQUIRE_OK(ag_atlas_flush(r.atlas, NULL, NULL));
    }
    for (size_t i = 0; i < COUNT_OF(producers); i++)
        require_produced(&producers[i]);
    REQUIRE(rig_draws_now(&r, first, 100));
    rig_finish(&r);
}

enum { FRAMES_IN_FLIGHT = 3, GLYPHS_A_FRAME = 4 };

typedef struct frame {
    const ag_snapshot *snapshot;
    mock_frame *drawing;
    size_t batch_count;
    mock_batch batches[64]; /* which finish when its fence has passed */
} frame;

static void draw_new_glyphs(rig *r, frame *f, uint64_t first_name)
{
    ag_sprite glyphs[GLYPHS_A_FRAME] = {{0}};
    for (size_t i = 0; i < GLYPHS_A_FRAME; i++) {
        picture glyph = {SIDE, first_name + i, AG_SPRITE_EVICTABLE, .keyed = true};
        REQUIRE_OK(rig_put(r, glyph, &glyphs[i], NULL));
    }
    REQUIRE_OK(ag_atlas_flush(r->atlas, NULL, NULL));
    f->snapshot = ag_snapshot_acquire(ag_atlas_mapping(r->atlas));
    f->drawing = mock_frame_begin(r->mock, f->snapshot);
    for (size_t i = 0; i < GLYPHS_A_FRAME; i++)
        REQUIRE(rig_draws(r, f->snapshot, glyphs[i], first_name + i));
    f->batch_count = mock_unfinished(r->mock, f->batches, COUNT_OF(f->batches));
    REQUIRE(f->batch_count > 0 && f->batch_count <= COUNT_OF(f->batches));
}

static void pass_fence(rig *r, frame *f)
{
    if (!f->snapshot)
        return;
    REQUIRE_EQUAL(mock_count_wrong(r->mock, f->snapshot), 0);
    for (size_t i = 0; i < f->batch_count; i++)
        mock_settle(r->mock, f->batches[i].id, MOCK_FINISH);
    mock_frame_end(r->mock, f->drawing);
    ag_snapshot_release(f->snapshot);
    f->snapshot = NULL;
}

static void play_frames_at_the_cap(uint32_t flags)
{
    rig r;
    rig_start(&r, (ag_atlas_desc){.flags = flags, .page_width = 80, .max_pages = 2},
              &(mock_desc){.on_drain = MOCK_ORDER});
    frame frames[FRAMES_IN_FLIGHT + 1] = {{0}};
    for (size_t number = 0; number < 300; number++) {
        parked_reader reader; /* so that no grace period can end either */
        park_reader(&reader, ag_atlas_mapping(r.atlas));
        draw_new_glyphs(&r, &frames[number % COUNT_OF(frames)], number * GLYPHS_A_FRAME);
        REQUIRE(number < FRAMES_IN_FLIGHT || rig_stats(&r).held_snapshots == COUNT_OF(frames));
        ag_atlas_tick(r.atlas);
        unpark_reader(&reader);
        pass_fence(&r, &frames[(number + 1) % COUNT_OF(frames)]);
        REQUIRE_OK(ag_atlas_reclaim(r.atlas));
    }
    ag_atlas_stats stats = rig_stats(&r);
    REQUIRE(stats.pages == 2 && stats.sprites_evicted >= 1000 && stats.sprites_refused == 0);
    for (size_t i = 0; i < COUNT_OF(frames); i++)
        pass_fence(&r, &frames[i]);
    rig_finish(&r);
}

static void add_flush_and_draw_never_block_at_the_cap_with_three_frames_held(void **state)
{
    (void)state;
    play_frames_at_the_cap(AG_ATLAS_NO_THREADS);
    play_frames_at_the_cap(0);
}

int test_atlas_stalls(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(snapshot_held_through_100000_commits_leaves_memory_flat),
        cmocka_unit_test(parked_reader_stalls_no_commit_until_the_limit_and_never_a_remove),
        cmocka_unit_test(full_queue_holds_producers_back_and_drops_nothing),
        cmocka_unit_test(add_flush_and_draw_never_block_at_the_cap_with_three_frames_held),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
