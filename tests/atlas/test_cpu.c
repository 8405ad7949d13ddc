/* The CPU back end, with the atlas's own threads. */
#include "support/testing.h"

enum { THREADS = 4, KEYS = 300 };

static ag_status add_numbered(host *h, uint32_t key, uint32_t side, ag_sprite *sprite)
{
    ag_sprite_desc *desc = image_create(h->desc.format, h->desc.levels, side, side + key % 5, key);
    desc->key = &key;
    desc->key_size = sizeof key;
    ag_status status = ag_atlas_add(h->atlas, desc, sprite, NULL);
    image_free(desc);
    return status;
}

HOST_TEST(workers_upload_and_move_each_size_of_block, .cpu = true, .threads = true)
{
    const ag_format formats[] = {AG_FORMAT_R8, AG_FORMAT_RG8, AG_FORMAT_BGRA8, AG_FORMAT_BC1,
                                 AG_FORMAT_ASTC_6X6};
    for (size_t f = 0; f < COUNT_OF(formats); f++) {
        uint32_t block = ag_format_block(formats[f]).width;
        HOST_START(h, .format = formats[f], .levels = 2, .page_width = 64 * block);
        ag_sprite sprites[100];
        for (uint32_t i = 0; i < COUNT_OF(sprites); i++)
            assert_ok(add_numbered(h, i, 9 * block, &sprites[i]));
        assert_ok(host_flush(h));
        assert_int_equal(host_check_regions(h, NULL), COUNT_OF(sprites));
        host_thin_out(h, sprites, COUNT_OF(sprites));
        assert_ok(host_flush(h));
        ag_serial compacted;
        assert_ok(ag_atlas_compact(h->atlas, &compacted));
        assert_ok(ag_atlas_wait(h->atlas, compacted, AG_FOREVER));
        assert_int_equal(host_check_regions(h, NULL), COUNT_OF(sprites) / 4);
        assert_true(host_stats(h).sprites_moved > 0);
    }
}

typedef struct racer {
    host *host;
    pthread_barrier_t *start;
    ag_sprite handles[KEYS]; /* 0 if a call failed, or a find disagreed */
} racer;

static void *add_every_key(void *argument)
{
    racer *self = argument;
    for (uint32_t key = 0; key < KEYS; key++) {
        if (key % 4 == 0)
            pthread_barrier_wait(self->start);
        ag_sprite added, found;
        if (add_numbered(self->host, key, 6, &added) == AG_OK &&
            ag_atlas_find(self->host->atlas, &key, sizeof key, &found) == AG_OK &&
            found.bits == added.bits)
            self->handles[key] = added;
    }
    return NULL;
}

HOST_TEST(threads_that_add_one_key_at_once_all_get_one_sprite, .cpu = true, .threads = true)
{
    HOST_START(h, .page_width = 128);
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, THREADS);
    pthread_t threads[THREADS];
    racer racers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        racers[i] = (racer){.host = h, .start = &start};
        threads[i] = start_thread(add_every_key, &racers[i]);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    pthread_barrier_destroy(&start);
    for (int i = 1; i < THREADS; i++)
        assert_memory_equal(racers[i].handles, racers[0].handles, sizeof racers[0].handles);
    for (uint32_t key = 0; key < KEYS; key++)
        assert_int_not_equal(racers[0].handles[key].bits, 0);
    assert_ok(host_flush(h));
    assert_int_equal(host_check_regions(h, NULL), KEYS);
}

HOST_TEST(a_page_that_cannot_be_allocated_fails_its_adds_and_no_later_ones, .cpu = true,
          .threads = true)
{
    counting_allocator pages;
    counting_allocator_init(&pages);
    h->page_allocator = &pages;
    HOST_START(h, .page_width = 64);
    counting_allocator_fail_from(&pages, 1);
    assert_ok(add_numbered(h, 1, 8, NULL));
    assert_status(host_flush(h), AG_COPY_FAILED);
    assert_true(counting_allocator_stop_failing(&pages));
    assert_ok(add_numbered(h, 1, 8, NULL));
    assert_ok(host_flush(h));
    assert_int_equal(host_check_regions(h, NULL), 1);
    host_stop(h);
    assert_true(counting_allocator_is_clean(&pages));
}

HOST_TEST(a_back_end_serves_one_atlas_at_a_time, .cpu = true)
{
    HOST_START(h, .page_width = 64);
    ag_atlas *second;
    assert_status(ag_atlas_create(&h->desc, &second), AG_BUSY);
    assert_status(ag_cpu_destroy(h->cpu), AG_BUSY);
    assert_ok(add_numbered(h, 1, 8, NULL));
    assert_ok(ag_atlas_step(h->atlas));
    assert_int_equal(host_check_regions(h, NULL), 1);
    size_t stride;
    assert_null(ag_cpu_page_pixels(h->cpu, 0, 1, &stride));
    assert_null(ag_cpu_page_pixels(h->cpu, 1, 0, &stride));
    assert_null(ag_cpu_page_pixels(h->cpu, UINT32_MAX, 0, &stride));

    assert_ok(ag_atlas_destroy(h->atlas));
    assert_null(ag_cpu_page_pixels(h->cpu, 0, 0, &stride));
    assert_ok(host_try_start(h));
    assert_int_equal(host_check_regions(h, NULL), 0);
}
