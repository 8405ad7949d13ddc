/* The work in each call to the table of keys, and the memory that it takes and gives back. */
#include "cache_fixture.h"

enum { MANY = 300000 / SLOWDOWN };

static ag_sprite *add_many(cache_fixture *c, size_t count, size_t size)
{
    ag_sprite *sprites = must_allocate(count, sizeof *sprites);
    for (size_t at = 0; at < count; at++)
        sprites[at] = cache_add(c, at, size);
    return sprites;
}

static void fill_and_empty(cache_fixture *c, size_t count, size_t size)
{
    ag_sprite *sprites = add_many(c, count, size);
    for (size_t at = 0; at < count; at++)
        cache_remove(c, sprites[at]);
    free(sprites);
}

/* A version advances for each link that an insert rewrites. */
static uint64_t links_rewritten(const ag_keys *keys)
{
    uint64_t sum = 0;
    for (size_t at = 0; at < AG_KEY_STRIPES; at++)
        sum += keys->versions[at];
    return sum;
}

CACHE_TEST(an_add_does_and_allocates_little_at_any_size)
{
    for (uint64_t at = 0, links = 0; at < MANY; at++) {
        size_t bytes = c->allocator.live_bytes;
        uint32_t buckets = c->keys.bucket_count;
        cache_add(c, at, SHORT);
        uint64_t links_now = links_rewritten(&c->keys);
        assert_in_range(links_now - links, 0, 20);
        assert_in_range(c->allocator.live_bytes - bytes, 0, 48 << 10);
        assert_true(!at || c->keys.bucket_count <= buckets + 1);
        assert_true(c->keys.bucket_count > at);
        links = links_now;
    }
    assert_in_range(c->allocator.attempts, 1, MANY / 32);
    assert_false(ag_grace_is_wanted(&c->keys.grace));
}

CACHE_TEST(a_short_key_takes_37_bytes_and_its_handle_and_use_13)
{
    cache_fixture *keyless = cache_create();
    for (size_t count = 1; count <= 70000; count++) {
        cache_add(c, count, AG_SHORT_KEY_BYTES);
        cache_add(keyless, 0, 0);
        size_t without = ag_heap_bytes(&keyless->heap);
        assert_in_range(without, 0, 13 * count + (8 << 10));
        assert_in_range(ag_heap_bytes(&c->heap) - without, 0, 37 * count + (14 << 10));
    }
    cache_destroy(keyless);
}

CACHE_TEST(steady_churn_of_short_keys_allocates_nothing)
{
    enum { LIVE = 1000 };
    ag_sprite *sprites = add_many(c, LIVE, SHORT);
    size_t attempts = c->allocator.attempts;
    for (uint64_t at = 0; at < 50 * LIVE; at++) {
        cache_remove(c, sprites[at % LIVE]);
        sprites[at % LIVE] = cache_add(c, LIVE + at, SHORT);
        cache_trim(c);
    }
    assert_int_equal(c->allocator.attempts, attempts);
    free(sprites);
}

CACHE_TEST(a_reserve_follows_its_group_and_inserts_need_no_more)
{
    enum { GROUP = 65536 };
    ag_sprite *sprites = add_many(c, GROUP, 0);
    size_t before = c->allocator.live_bytes;
    for (size_t at = 0; at < GROUP; at++)
        assert_true(ag_keys_reserve(&c->keys, GROUP, sprites[at]));
    assert_in_range(c->allocator.live_bytes - before, 0, 37 * GROUP);
    counting_allocator_fail_from(&c->allocator, 1);
    for (uint64_t at = 0; at < GROUP; at++) {
        ag_key key;
        assert_true(ag_key_make(&c->heap, &at, sizeof at, &key));
        ag_keys_insert(&c->keys, &key, sprites[at], at + 1);
        assert_int_equal(cache_find(c, at, sizeof at), sprites[at].bits);
    }
    assert_false(counting_allocator_stop_failing(&c->allocator));
    free(sprites);
}

static size_t trim_to_the_end(cache_fixture *c, size_t most_frees)
{
    size_t slices = 0;
    for (bool more = true; more; slices++) {
        size_t blocks = c->allocator.live_blocks;
        uint32_t buckets = c->keys.bucket_count;
        cache_pass_grace(c);
        more = cache_trim(c);
        assert_in_range(blocks - c->allocator.live_blocks, 0, most_frees);
        assert_in_range(buckets - c->keys.bucket_count, 0, 8192);
        assert_in_range(slices, 0, MANY);
    }
    return slices;
}

CACHE_TEST(an_emptied_table_goes_in_bounded_slices_and_leaves_only_generations)
{
    for (int round = 0; round < 2; round++) {
        fill_and_empty(c, MANY, SHORT);
        counting_allocator_fail_from(&c->allocator, 1);
        assert_in_range(trim_to_the_end(c, 72), 2, 4 + MANY / 4000);
        assert_false(counting_allocator_stop_failing(&c->allocator));
        assert_in_range(ag_heap_bytes(&c->heap), 0, MANY * 44 / 10 + (48 << 10));
        assert_false(cache_trim(c));
        cache_validate(c);
    }
}

CACHE_TEST(a_reserve_that_was_not_used_is_trimmed)
{
    assert_true(ag_keys_reserve(&c->keys, 65536, (ag_sprite){5000}));
    trim_to_the_end(c, 72);
    assert_in_range(ag_heap_bytes(&c->heap), 0, 6 << 10);
}

CACHE_TEST(nothing_is_freed_before_its_grace_period_and_trimming_is_no_backlog)
{
    fill_and_empty(c, MANY, SHORT);
    size_t bytes = ag_heap_bytes(&c->heap);
    for (int slice = 0; slice < 200; slice++)
        assert_true(cache_trim(c));
    assert_int_equal(ag_heap_bytes(&c->heap), bytes);
    assert_in_range(c->keys.retired_chunks.bytes, 1, 5 << 20);
    assert_int_equal(ag_keys_retired_bytes(&c->keys), 0);
}

CACHE_TEST(long_keys_are_backlog_only_until_their_grace_period_and_go_in_slices)
{
    enum { KEYS = 10000 };
    fill_and_empty(c, KEYS, LONG);
    size_t blocks = c->allocator.live_blocks;
    ag_keys_collect(&c->keys);
    assert_int_equal(c->allocator.live_blocks, blocks);
    assert_true(ag_keys_retired_bytes(&c->keys) >= (size_t)KEYS * LONG);

    cache_pass_grace(c);
    assert_int_equal(ag_keys_retired_bytes(&c->keys), 0);
    ag_keys_collect(&c->keys);
    assert_int_equal(blocks - c->allocator.live_blocks, 1024);
    cache_remove(c, cache_add(c, 0, LONG));
    assert_in_range(ag_keys_retired_bytes(&c->keys), LONG, 2 * LONG);
    trim_to_the_end(c, 1024 + 72);
    assert_in_range(c->allocator.live_blocks, 0, 100);
}

CACHE_TEST(freeing_keeps_up_with_any_rate_of_forgetting)
{
    enum { A_FRAME = 5000 };
    for (int frame = 0; frame < 8; frame++) {
        fill_and_empty(c, A_FRAME, LONG);
        cache_pass_grace(c);
        ag_keys_collect(&c->keys);
        assert_in_range(c->allocator.live_blocks, 0, A_FRAME + 200);
    }
}
