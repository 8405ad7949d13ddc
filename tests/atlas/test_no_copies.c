/* A back end that only uploads, and one that learns so while it attaches. */
#include "canvas.h"
#include "support/testing.h"

enum { COUNT = 240 };

#define NO_COPIES .gpu.copy_mode = AG_COPY_NEVER

static void assert_nothing_moves(host *h)
{
    ag_sprite sprites[COUNT];
    size_t count = host_fragment(h, sprites, COUNT, 16, 0);
    ag_atlas_set_move_budget(h->atlas, 1 << 20);
    host_frames(h, 20);
    host_compact(h);
    assert_int_equal(host_stats(h).sprites, count);
    assert_int_equal(host_stats(h).waiting_for & AG_WAITING_FOR_TICK, 0);
    assert_int_equal(mock_get_stats(h->mock).copies, 0);

    while (count)
        host_remove(h, sprites[--count]);
    host_frames(h, 1);
    host_end_frames(h);
    ag_serial serial;
    assert_ok(ag_atlas_trim(h->atlas, &serial));
    host_frames(h, 4);
    assert_ok(host_wait(h, serial));
    assert_int_equal(host_stats(h).pages, 0);
}

HOST_TEST(without_copies_compaction_ends_without_a_move_and_empty_pages_close, NO_COPIES)
{
    HOST_START(h, .page_width = 64);
    assert_nothing_moves(h);
}

HOST_TEST(without_copies_eviction_alone_makes_a_hole, NO_COPIES)
{
    ag_sprite sprites[64];
    host_start_tiny(h, 0);
    for (size_t i = 0; i < COUNT_OF(sprites); i++)
        sprites[i] = host_add(h, 8, 8, AG_SPRITE_EVICTABLE);
    host_frames(h, 1);
    for (size_t i = 0; i < COUNT_OF(sprites); i += 2)
        (void)ag_atlas_remove(h->atlas, sprites[i], NULL);
    ag_sprite large = host_add(h, 40, 40, AG_SPRITE_WAIT_FOR_ROOM);
    host_frames_while_pending(h, 100);
    assert_true(host_shows(h, large));
    assert_int_equal(mock_get_stats(h->mock).copies, 0);
}

HOST_TEST(without_copies_patches_and_growing_pages_are_refused_by_name, NO_COPIES,
          .own_pixels = true)
{
    log_record log = {0};
    ag_logger logger = log_record_hook(&log);
    const uint32_t growing[] = {AG_ATLAS_ONE_GROWING_PAGE, AG_ATLAS_FITTED_PAGES};
    for (size_t i = 0; i < COUNT_OF(growing); i++) {
        host_prepare(h, (ag_atlas_desc){.flags = growing[i], .logger = &logger});
        assert_status(host_try_start(h), AG_UNSUPPORTED);
        assert_non_null(strstr(log.last, "a page that grows"));
    }
    HOST_START(h, .page_width = 64, .logger = &logger);
    canvas c = canvas_add(h, 8, 8, 0, false);
    assert_status(canvas_patch(&c, (ag_rect){0, 0, 1, 1}), AG_UNSUPPORTED);
    assert_non_null(strstr(log.last, "a patch needs a copy"));
    canvas_free(&c);
    host_stop(h);
}

static ag_backend learner;
static ag_copy_mode learned_mode;

static ag_status attach_and_learn(void *mock, ag_atlas *atlas, const ag_page_spec *spec)
{
    learner.copy_mode = learned_mode;
    return mock_seam(mock)->attach(mock, atlas, spec);
}

static ag_status recover_and_learn(host *h, ag_copy_mode mode)
{
    learner = *mock_seam(h->mock);
    learner.attach = attach_and_learn;
    learned_mode = mode;
    return ag_atlas_recover(h->atlas, &learner);
}

HOST_TEST(what_a_back_end_says_while_it_attaches_is_checked_and_heeded)
{
    HOST_START(h, .page_width = 64);
    mock_lose_device(h->mock);
    assert_status(recover_and_learn(h, AG_COPY_NEVER + 1), AG_BAD_ARGUMENT);
    assert_ok(recover_and_learn(h, AG_COPY_NEVER)); /* so the first was detached */
    assert_nothing_moves(h);
}
