/* The CPU back end, with the atlas's own threads. */
#include "host.h"

#include <pthread.h>

enum { THREADS = 4, KEYS = 300 };

typedef struct stage {
    counting_allocator pages;
    ag_cpu *cpu;
    ag_atlas *atlas;
    ag_atlas_desc desc;
} stage;

static void open_stage(stage *s, ag_atlas_desc desc)
{
    counting_allocator_init(&s->pages);
    assert_ok(ag_cpu_create(&s->pages.hooks, &s->cpu));
    s->desc = desc;
    s->desc.struct_size = sizeof desc;
    s->desc.backend = ag_cpu_backend(s->cpu);
    assert_ok(ag_atlas_create(&s->desc, &s->atlas));
}

static void close_stage(stage *s)
{
    assert_ok(ag_atlas_destroy(s->atlas));
    assert_ok(ag_cpu_destroy(s->cpu));
    assert_true(counting_allocator_is_clean(&s->pages));
}

static ag_status add_numbered(stage *s, uint32_t key, uint32_t side, ag_sprite *sprite)
{
    ag_sprite_desc *desc = image_create(s->desc.format, s->desc.levels, side, side + key % 5, key);
    desc->key = &key;
    desc->key_size = sizeof key;
    ag_status status = ag_atlas_add(s->atlas, desc, sprite, NULL);
    image_free(desc);
    return status;
}

static void assert_shows(stage *s, size_t expected)
{
    const ag_snapshot *snapshot = ag_snapshot_acquire(ag_atlas_mapping(s->atlas));
    ag_sprite_info sprites[HOST_SPRITES];
    size_t count = list_sprites(snapshot, sprites), wrong = 0;
    for (size_t i = 0; i < count; i++) {
        page_view page = page_view_of_cpu(s->cpu, s->desc.format, sprites[i].location.page_index);
        wrong += image_count_wrong_in_region(&page, &sprites[i]);
    }
    ag_snapshot_release(snapshot);
    assert_int_equal(count, expected);
    assert_int_equal(wrong, 0);
}

static void workers_upload_and_move_each_size_of_block(void **state)
{
    (void)state;
    const ag_format formats[] = {AG_FORMAT_R8, AG_FORMAT_RG8, AG_FORMAT_BGRA8, AG_FORMAT_BC1,
                                 AG_FORMAT_ASTC_6X6};
    for (size_t f = 0; f < COUNT_OF(formats); f++) {
        uint32_t block = ag_format_block(formats[f]).width;
        stage s;
        open_stage(&s,
                   (ag_atlas_desc){.format = formats[f], .levels = 2, .page_width = 64 * block});
        ag_sprite sprites[100];
        for (uint32_t i = 0; i < COUNT_OF(sprites); i++)
            assert_ok(add_numbered(&s, i, 9 * block, &sprites[i]));
        assert_ok(ag_atlas_flush(s.atlas, NULL, NULL));
        assert_shows(&s, COUNT_OF(sprites));
        for (uint32_t i = 0; i < COUNT_OF(sprites); i++)
            if (i % 4)
                assert_ok(ag_atlas_remove(s.atlas, sprites[i], NULL));
        assert_ok(ag_atlas_flush(s.atlas, NULL, NULL));
        ag_serial compacted;
        assert_ok(ag_atlas_compact(s.atlas, &compacted));
        assert_ok(ag_atlas_wait(s.atlas, compacted, AG_FOREVER));
        assert_shows(&s, COUNT_OF(sprites) / 4);
        ag_atlas_stats stats = {.struct_size = sizeof stats};
        assert_ok(ag_atlas_get_stats(s.atlas, &stats));
        assert_true(stats.sprites_moved > 0);
        close_stage(&s);
    }
}

typedef struct racer {
    stage *stage;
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
        if (add_numbered(self->stage, key, 6, &added) == AG_OK &&
            ag_atlas_find(self->stage->atlas, &key, sizeof key, &found) == AG_OK &&
            found.bits == added.bits)
            self->handles[key] = added;
    }
    return NULL;
}

static void threads_that_add_one_key_at_once_all_get_one_sprite(void **state)
{
    (void)state;
    stage s;
    open_stage(&s, (ag_atlas_desc){.page_width = 128});
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, THREADS);
    pthread_t threads[THREADS];
    racer racers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        racers[i] = (racer){.stage = &s, .start = &start};
        assert_int_equal(pthread_create(&threads[i], NULL, add_every_key, &racers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    pthread_barrier_destroy(&start);
    for (int i = 1; i < THREADS; i++)
        assert_memory_equal(racers[i].handles, racers[0].handles, sizeof racers[0].handles);
    for (uint32_t key = 0; key < KEYS; key++)
        assert_int_not_equal(racers[0].handles[key].bits, 0);
    assert_ok(ag_atlas_flush(s.atlas, NULL, NULL));
    assert_shows(&s, KEYS);
    close_stage(&s);
}

static void a_page_that_cannot_be_allocated_fails_its_adds_and_no_later_ones(void **state)
{
    (void)state;
    stage s;
    open_stage(&s, (ag_atlas_desc){.page_width = 64});
    counting_allocator_fail_from(&s.pages, 1);
    assert_ok(add_numbered(&s, 1, 8, NULL));
    assert_status(ag_atlas_flush(s.atlas, NULL, NULL), AG_COPY_FAILED);
    assert_true(counting_allocator_stop_failing(&s.pages));
    assert_ok(add_numbered(&s, 1, 8, NULL));
    assert_ok(ag_atlas_flush(s.atlas, NULL, NULL));
    assert_shows(&s, 1);
    close_stage(&s);
}

static void a_back_end_serves_one_atlas_at_a_time(void **state)
{
    (void)state;
    stage s;
    open_stage(&s, (ag_atlas_desc){.flags = AG_ATLAS_NO_THREADS, .page_width = 64});
    ag_atlas *second;
    assert_status(ag_atlas_create(&s.desc, &second), AG_BUSY);
    assert_status(ag_cpu_destroy(s.cpu), AG_BUSY);
    assert_ok(add_numbered(&s, 1, 8, NULL));
    assert_ok(ag_atlas_step(s.atlas));
    assert_shows(&s, 1);
    size_t stride;
    assert_null(ag_cpu_page_pixels(s.cpu, 0, 1, &stride));
    assert_null(ag_cpu_page_pixels(s.cpu, 1, 0, &stride));
    assert_null(ag_cpu_page_pixels(s.cpu, UINT32_MAX, 0, &stride));

    assert_ok(ag_atlas_destroy(s.atlas));
    assert_null(ag_cpu_page_pixels(s.cpu, 0, 0, &stride));
    assert_ok(ag_atlas_create(&s.desc, &s.atlas));
    assert_shows(&s, 0);
    close_stage(&s);
}

int run_cpu_tests(void)
{
    const struct CMUnitTest tests[] = {
        feature_test(workers_upload_and_move_each_size_of_block),
        feature_test(threads_that_add_one_key_at_once_all_get_one_sprite),
        feature_test(a_page_that_cannot_be_allocated_fails_its_adds_and_no_later_ones),
        feature_test(a_back_end_serves_one_atlas_at_a_time),
    };
    return cmocka_run_group_tests_name("cpu", tests, NULL, NULL);
}
