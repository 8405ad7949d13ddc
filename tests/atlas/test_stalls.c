/* Hosts that hold on or stall. The test's own thread decides when they let go, so a call that
 * waited for them would never return. */
#include "api/api.h"
#include "support/parked_reader.h"
#include "support/testing.h"

enum { SIDE = 6, REGION_AREA = (SIDE + 2) * (SIDE + 2) };

HOST_TEST(snapshot_held_through_100000_commits_leaves_memory_flat, .cpu = true)
{
    enum { SPRITES = 100 };
    HOST_START(h, .page_width = 256, .max_pages = 1);
    ag_sprite first[SPRITES], sprites[SPRITES];
    for (size_t i = 0; i < SPRITES; i++)
        sprites[i] = first[i] = host_show_square(h, SIDE, i);
    const ag_snapshot *held = ag_snapshot_acquire(h->mapping);

    size_t warm_bytes = 0;
    for (uint64_t name = SPRITES, round = 0; host_stats(h).commits < 100000 / SLOWDOWN + SPRITES;
         round++) {
        for (size_t i = 0; i < SPRITES; i++) {
            if ((i + round) % 2) {
                REQUIRE_OK(ag_atlas_remove(h->atlas, sprites[i], NULL));
                sprites[i].bits = 0;
            }
            host_square image = {.side = SIDE, .name = name++, .keyed = !sprites[i].bits};
            REQUIRE_OK(host_lend(h, image, &sprites[i], NULL));
            REQUIRE_OK(host_flush(h));
        }
        ag_atlas_tick(h->atlas);
        REQUIRE_OK(ag_atlas_reclaim(h->atlas));
        if (round == 50 / SLOWDOWN)
            warm_bytes = h->allocator.peak_bytes;
    }
    /* Under a byte for each commit: the free space takes ever different shapes. */
    REQUIRE(h->allocator.peak_bytes - warm_bytes < 32768);
    ag_atlas_set_move_budget(h->atlas, 0);
    for (int i = 0; i < 2; i++)
        REQUIRE(ag_atlas_reclaim(h->atlas) == AG_OK && ag_atlas_step(h->atlas) == AG_OK);
    REQUIRE_EQUAL(host_stats(h).waiting_area, SPRITES * REGION_AREA);
    REQUIRE_EQUAL(host_stats(h).waiting_for, AG_WAITING_FOR_HOLDERS);
    for (size_t i = 0; i < SPRITES; i++)
        REQUIRE(host_draws(h, held, first[i], i));
    REQUIRE_STATUS(ag_atlas_destroy(h->atlas), AG_BUSY);

    ag_snapshot_release(held);
    REQUIRE_OK(ag_atlas_step(h->atlas));
    REQUIRE_EQUAL(host_stats(h).waiting_area, 0);
}

typedef struct producer {
    host *host;
    host_square image;
    ag_sprite sprite;
    ag_status status;
    pthread_t thread;
} producer;

static void *add_and_wait(void *argument)
{
    producer *p = argument;
    ag_serial serial;
    p->status = host_lend(p->host, p->image, &p->sprite, &serial);
    if (p->status == AG_OK)
        p->status = host_wait(p->host, serial);
    return NULL;
}

static void start_producer(producer *p, host *h, host_square image)
{
    *p = (producer){.host = h, .image = image};
    p->thread = start_thread(add_and_wait, p);
}

static void require_produced(producer *p)
{
    pthread_join(p->thread, NULL);
    REQUIRE_OK(p->status);
    REQUIRE(host_draws(p->host, NULL, p->sprite, p->image.name));
}

/* Returns how many commits it took. */
static unsigned commit_until_pushed_back(host *h)
{
    for (unsigned commits = 0;; commits++) {
        REQUIRE(commits < 10000);
        uint64_t retired_bytes = host_stats(h).retired_bytes;
        ag_serial serial;
        ag_status status = host_lend(h, (host_square){.side = SIDE}, NULL, &serial);
        if (status == AG_BACKLOG) {
            REQUIRE(retired_bytes >= h->desc.max_retired_bytes);
            return commits;
        }
        REQUIRE_OK(status);
        REQUIRE(retired_bytes <= h->desc.max_retired_bytes);
        REQUIRE_OK(host_wait(h, serial));
    }
}

HOST_TEST(parked_reader_stalls_no_commit_until_the_limit_and_never_a_remove, .cpu = true,
          .threads = true)
{
    HOST_START(h, .page_width = 512, .max_retired_bytes = 256 << 10);
    ag_sprite seen = host_show_square(h, SIDE, 1);
    parked_reader reader;
    park_reader(&reader, h->mapping);

    REQUIRE(commit_until_pushed_back(h) > 10);
    REQUIRE(host_stats(h).waiting_for & AG_WAITING_FOR_READERS);
    producer waiting;
    start_producer(&waiting, h, (host_square){.side = SIDE, .name = 2, .timeout_ns = AG_FOREVER});
    REQUIRE_STATUS(host_lend(h, (host_square){.side = SIDE, .timeout_ns = 1000000}, &seen, NULL),
                   AG_BACKLOG);
    ag_serial serial;
    REQUIRE_OK(ag_atlas_remove(h->atlas, seen, &serial));
    REQUIRE_OK(host_wait(h, serial));
    REQUIRE_OK(host_flush(h));
    REQUIRE(!host_draws(h, NULL, seen, 1) && host_draws(h, reader.snapshot, seen, 1));

    unpark_reader(&reader);
    require_produced(&waiting);
}

HOST_TEST(the_owner_stops_dozing_once_the_queue_is_half_full, .threads = true)
{
    const ag_atlas_desc room_for_twenty[] = {{.max_queued_changes = 20},
                                             {.max_queued_bytes = UINT64_C(20) * 8 * 8 * 4}};
    for (size_t at = 0; at < COUNT_OF(room_for_twenty); at++) {
        HOST_START(h, .flags = AG_ATLAS_NO_GUTTER,
                   .max_queued_changes = room_for_twenty[at].max_queued_changes,
                   .max_queued_bytes = room_for_twenty[at].max_queued_bytes);
        ag_threads_detach(h->atlas->threads, &h->atlas->client);
        for (int added = 1; added <= 11; added++) {
            host_add(h, 8, 8, 0);
            REQUIRE_EQUAL(h->atlas->schedule.urgent, added > 10);
        }
    }
}

HOST_TEST(full_queue_holds_producers_back_and_drops_nothing, .threads = true)
{
    HOST_START(h, .page_width = 64, .max_queued_changes = 1);
    ag_sprite first = {0};
    REQUIRE_OK(host_lend(h, (host_square){.side = SIDE, .name = 100}, &first, NULL));
    producer producers[8];
    for (size_t i = 0; i < COUNT_OF(producers); i++)
        start_producer(&producers[i], h,
                       (host_square){.side = SIDE, .name = i, .timeout_ns = AG_FOREVER});
    host_square with_timeout = {.side = SIDE, .timeout_ns = 1000000};
    REQUIRE_STATUS(host_lend(h, with_timeout, NULL, NULL), AG_QUEUE_FULL);
    REQUIRE_OK(ag_atlas_step(h->atlas));
    REQUIRE(host_stats(h).waiting_for & AG_WAITING_FOR_BACKEND);

    for (ag_atlas_stats stats; (stats = host_stats(h)).sprites <= COUNT_OF(producers);
         sched_yield()) {
        REQUIRE(stats.queued_changes <= 1);
        REQUIRE_OK(host_flush(h));
    }
    for (size_t i = 0; i < COUNT_OF(producers); i++)
        require_produced(&producers[i]);
    REQUIRE(host_draws(h, NULL, first, 100));
}

enum { FRAMES_HELD = 3, GLYPHS_A_FRAME = 4 };

static void draw_new_glyphs(host *h, uint64_t first_name)
{
    ag_sprite glyphs[GLYPHS_A_FRAME] = {{0}};
    for (size_t i = 0; i < GLYPHS_A_FRAME; i++) {
        host_square glyph = {SIDE, first_name + i, AG_SPRITE_EVICTABLE, .keyed = true};
        REQUIRE_OK(host_lend(h, glyph, &glyphs[i], NULL));
    }
    REQUIRE_OK(host_flush(h));
    host_draw(h);
    for (size_t i = 0; i < GLYPHS_A_FRAME; i++)
        REQUIRE(host_draws(h, host_drawn(h), glyphs[i], first_name + i));
    REQUIRE(mock_unfinished(h->mock, NULL, 0) > 0);
}

static void play_frames_at_the_cap(host *h, bool threads)
{
    h->options.threads = threads;
    h->options.frames_in_flight = h->options.gpu.frames_late = FRAMES_HELD + 1;
    HOST_START(h, .page_width = 80, .max_pages = 2);
    for (size_t number = 0; number < 300; number++) {
        host_begin_frame(h);
        REQUIRE_OK(ag_atlas_reclaim(h->atlas));
        parked_reader reader; /* so that no grace period can end either */
        park_reader(&reader, h->mapping);
        draw_new_glyphs(h, number * GLYPHS_A_FRAME);
        REQUIRE(number < FRAMES_HELD || host_stats(h).held_snapshots == FRAMES_HELD + 1);
        unpark_reader(&reader);
        if (number >= FRAMES_HELD) /* the oldest frame, whose fence is about to pass */
            host_check_texels(h, h->frames[(number + 1) % (FRAMES_HELD + 1)].snapshot);
    }
    ag_atlas_stats stats = host_stats(h);
    REQUIRE(stats.pages == 2 && stats.sprites_evicted >= 1000 && stats.sprites_refused == 0);
}

HOST_TEST(add_flush_and_draw_never_block_at_the_cap_with_three_frames_held)
{
    play_frames_at_the_cap(h, false);
    play_frames_at_the_cap(h, true);
}
