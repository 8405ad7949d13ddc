/* What the table of keys finds. */
#include "cache_fixture.h"
#include "support/rng.h"

static ag_sprite add_bytes(cache_fixture *c, const void *bytes, size_t size)
{
    ag_key key;
    ag_sprite sprite = cache_add(c, 0, 0), found;
    uint64_t serial;
    REQUIRE(ag_key_make(&c->heap, bytes, size, &key) && ag_keys_reserve(&c->keys, 1, sprite));
    assert_false(ag_key_find_same(&c->keys, &c->uses, &key, &found, &serial));
    ag_keys_insert(&c->keys, &key, sprite, UINT64_MAX);
    assert_int_equal(key.size, 0);

    REQUIRE(ag_key_make(&c->heap, bytes, size, &key));
    assert_true(ag_key_find_same(&c->keys, &c->uses, &key, &found, &serial));
    assert_int_equal(found.bits, sprite.bits);
    assert_int_equal(serial, UINT64_MAX);
    ag_key_free(&c->heap, &key);
    return sprite;
}

/* Each is in a block of its own size, so that a sanitizer sees a read past it. */
CACHE_TEST(keys_that_differ_in_one_byte_or_only_in_size_are_told_apart)
{
    for (size_t size = 1; size <= LONG; size++) {
        unsigned char *bytes = must_allocate(size, 1);
        add_bytes(c, bytes, size);
        for (size_t at = 0; at < size; at++) {
            bytes[at] = 0x80;
            add_bytes(c, bytes, size);
            bytes[at] = 0;
        }
        free(bytes);
    }
}

static void expect_newest_alive(cache_fixture *c, size_t size)
{
    ag_sprite older = cache_add(c, 7, size);
    ag_uses_set_flag(&c->uses, older, AG_USE_LEAVING, true);
    assert_int_equal(cache_find(c, 7, size), 0);
    ag_sprite newer = cache_add(c, 7, size), others[2000];
    ag_uses_set_flag(&c->uses, older, AG_USE_LEAVING, false);
    for (size_t at = 0; at < COUNT_OF(others); at++) {
        others[at] = cache_add(c, 100 + at, size);
        assert_int_equal(cache_find(c, 7, size), newer.bits);
    }
    for (size_t at = 0; at < COUNT_OF(others); at++) {
        cache_remove(c, others[at]);
        cache_trim(c);
        assert_int_equal(cache_find(c, 7, size), newer.bits);
    }
    cache_end(c, newer);
    assert_int_equal(cache_find(c, 7, size), older.bits);
}

CACHE_TEST(the_newest_twin_that_is_alive_counts_while_the_table_grows_and_shrinks)
{
    expect_newest_alive(c, SHORT);
    expect_newest_alive(c, LONG);
}

CACHE_TEST(a_key_that_outlives_its_slot_names_nothing_and_takes_nothing_with_it)
{
    ag_sprite first = cache_add(c, 1, LONG);
    cache_end(c, first);
    ag_sprite keyless = cache_add(c, 0, 0);
    assert_int_equal(AG_SPRITE_SLOT(keyless), AG_SPRITE_SLOT(first));
    assert_int_equal(cache_find(c, 1, LONG), 0);
    cache_remove(c, keyless);

    ag_sprite last = cache_add(c, 2, SHORT);
    ag_keys_forget(&c->keys, first);
    assert_int_equal(cache_find(c, 2, SHORT), last.bits);
    assert_int_equal(c->keys.count, 1);
}

CACHE_TEST(random_changes_agree_with_an_array)
{
    enum { NUMBERS = 6000 };
    ag_sprite model[NUMBERS] = {0};
    rng random = {1};
    for (uint32_t step = 0; step < 200000 / SLOWDOWN; step++) {
        uint32_t number = rng_below(&random, NUMBERS), size = number % 3 ? SHORT : LONG;
        bool filling = step / 20000 % 2 == 0;
        assert_int_equal(cache_find(c, number, size), model[number].bits);
        if (model[number].bits && rng_chance(&random, filling ? 10 : 100)) {
            (rng_chance(&random, 5) ? cache_end : cache_remove)(c, model[number]);
            model[number].bits = 0;
        } else if (!model[number].bits && rng_chance(&random, filling ? 100 : 2)) {
            model[number] = cache_add(c, number, size);
        }
        if (step % 100 == 0) {
            cache_pass_grace(c);
            cache_trim(c);
        }
        if (step % 2000 == 0)
            cache_validate(c);
    }
}

TEST(an_add_loses_nothing_when_any_allocation_fails)
{
    enum { KEYS = 600 };
    for (size_t nth = 1, failed = 1; failed; nth++) {
        cache_fixture *c = cache_create();
        ag_sprite sprites[KEYS];
        counting_allocator_fail_nth(&c->allocator, nth);
        failed = 0;
        for (uint64_t at = 0; at < KEYS; at++) {
            size_t size = at % 64 ? SHORT : LONG;
            while (!(sprites[at] = cache_try_add(c, at, size)).bits) {
                failed++;
                cache_trim(c);
                cache_validate(c);
                assert_int_equal(cache_find(c, at, size), 0);
            }
        }
        assert_int_equal(failed, counting_allocator_stop_failing(&c->allocator));
        for (uint64_t at = 0; at < KEYS; at++)
            assert_int_equal(cache_find(c, at, at % 64 ? SHORT : LONG), sprites[at].bits);
        cache_destroy(c);
    }
}

CACHE_TEST(validating_keys_notices_damage)
{
    ag_sprite sprite = cache_add(c, 1, LONG);
    cache_remove(c, cache_add(c, 2, LONG));
    ag_sparse_chunk *chunk = ag_sparse_chunk_of(&c->keys.entries, 0);
    REQUIRE(chunk);
    uint32_t *entry = (uint32_t *)chunk->items;
    uint32_t *victims[] = {&c->keys.count, &entry[0], &entry[4], &chunk->used};
    for (size_t at = 0; at < COUNT_OF(victims); at++) {
        *victims[at] ^= 0x01000001;
        assert_non_null(ag_keys_validate(&c->keys));
        *victims[at] ^= 0x01000001;
    }
    c->keys.retired_keys.bytes++;
    assert_non_null(ag_keys_validate(&c->keys));
    c->keys.retired_keys.bytes--;
    assert_int_equal(cache_find(c, 1, LONG), sprite.bits);
}
