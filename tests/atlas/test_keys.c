/* Finding sprites by key. */
#include "support/testing.h"

/* 0 if there is none. */
static uint64_t find(const host *h, const char *key)
{
    ag_sprite sprite = {0};
    ag_status status = ag_atlas_find(h->atlas, key, strlen(key), &sprite);
    assert_status(status, sprite.bits ? AG_OK : AG_NOT_FOUND);
    return sprite.bits;
}

HOST_TEST(a_key_names_its_sprite_from_the_add_to_the_remove)
{
    host_start_tiny(h, 0);
    assert_int_equal(find(h, "hero"), 0);
    ag_sprite hero = host_add_keyed(h, "hero", 8, 8, 0);
    assert_status(ag_atlas_sprite_status(h->atlas, hero), AG_PENDING);
    assert_int_equal(find(h, "hero"), hero.bits);
    host_frames(h, 1);
    assert_int_equal(find(h, "hero"), hero.bits);
    assert_int_equal(find(h, "her"), 0);
    host_remove(h, hero);
    assert_int_equal(find(h, "hero"), 0);
}

HOST_TEST(adding_a_key_again_returns_the_first_sprite)
{
    host_start_tiny(h, 0);
    ag_sprite first = host_add_keyed(h, "a", 8, 8, 0);
    ag_serial serial = h->serial;
    for (int round = 0; round < 2; round++) {
        assert_int_equal(host_add_keyed(h, "a", 16, 16, 0).bits, first.bits);
        assert_int_equal(h->serial, serial);
        host_frames(h, 1);
    }
    assert_int_equal(host_stats(h).sprites_added, 1);
    assert_int_equal(host_locate(h, first).rect.width, 8);
}

HOST_TEST(a_key_names_its_newest_sprite_while_the_old_one_is_still_drawn)
{
    host_start_tiny(h, 0);
    ag_sprite old = host_add_keyed(h, "a", 8, 8, 0);
    host_frames(h, 1);
    host_remove(h, old);
    ag_sprite newest = host_add_keyed(h, "a", 8, 8, 0);
    assert_int_not_equal(newest.bits, old.bits);
    assert_true(host_shows(h, old));
    assert_int_equal(find(h, "a"), newest.bits);
    host_frames(h, 4);
    assert_int_equal(find(h, "a"), newest.bits);
}

HOST_TEST(an_add_that_fails_frees_its_key)
{
    host_start_tiny(h, 0);
    ag_sprite broken = host_add_keyed(h, "a", 8, 8, 0);
    mock_set_on_drain(h->mock, MOCK_FAIL);
    assert_status(host_flush(h), AG_COPY_FAILED);
    assert_status(ag_atlas_sprite_status(h->atlas, broken), AG_COPY_FAILED);
    assert_int_equal(find(h, "a"), 0);

    mock_set_on_drain(h->mock, MOCK_FINISH);
    host_frames(h, 2);
    ag_sprite whole_page = host_add_keyed(h, "a", 64, 64, 0);
    host_frames(h, 1);
    host_add_keyed(h, "b", 8, 8, 0);
    assert_status(host_frame(h), AG_FULL);
    assert_int_equal(find(h, "a"), whole_page.bits);
    assert_int_equal(find(h, "b"), 0);
}

HOST_TEST(a_key_is_any_bytes_up_to_the_limit_and_is_copied)
{
    host_start_tiny(h, 0);
    static uint8_t key[AG_MAX_KEY_BYTES + 1];
    const size_t sizes[] = {1, 2, 8, 9, 300, AG_MAX_KEY_BYTES};
    ag_sprite sprites[COUNT_OF(sizes)], found;
    ag_sprite_desc desc = {.struct_size = sizeof desc, .key = key, .key_size = sizeof key};
    assert_status(ag_atlas_add(h->atlas, &desc, &found, NULL), AG_LIMIT);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        desc.key_size = sizes[i];
        assert_ok(ag_atlas_add(h->atlas, &desc, &sprites[i], NULL));
    }
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        key[sizes[i] - 1] = 1;
        assert_status(ag_atlas_find(h->atlas, key, sizes[i], &found), AG_NOT_FOUND);
        key[sizes[i] - 1] = 0;
        assert_ok(ag_atlas_find(h->atlas, key, sizes[i], &found));
        assert_int_equal(found.bits, sprites[i].bits);
    }
}

HOST_TEST(a_space_is_a_visible_sprite_with_data_and_no_page)
{
    host_start_tiny(h, 0);
    ag_sprite_desc desc = {
        .struct_size = sizeof desc, .key = " ", .key_size = 1, .user_data = UINT64_MAX - 1};
    assert_ok(ag_atlas_add(h->atlas, &desc, NULL, NULL));
    host_frames(h, 1);
    ag_location space = host_locate(h, (ag_sprite){find(h, " ")});
    assert_int_equal(space.flags, AG_LOCATION_VISIBLE);
    assert_int_equal(space.user_data, UINT64_MAX - 1);
    assert_int_equal(space.page_id, 0);
    assert_int_equal(host_stats(h).pages, 0);
}

HOST_TEST(thousands_of_keys_come_and_go_without_losing_one)
{
    host_start_tiny(h, 0);
    enum { KEYS = 3000 };
    ag_sprite sprites[KEYS] = {{0}};
    for (uint32_t step = 1; step <= 8 * KEYS; step++) {
        uint32_t number = rng_below(&h->random, KEYS);
        char key[16];
        snprintf(key, sizeof key, "key %u", number);
        assert_int_equal(find(h, key), sprites[number].bits);
        if (sprites[number].bits)
            host_remove(h, sprites[number]);
        sprites[number] = sprites[number].bits ? (ag_sprite){0} : host_add_keyed(h, key, 0, 0, 0);
        if (step % 500 == 0)
            host_frames(h, 1);
    }
}
