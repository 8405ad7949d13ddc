#include "cache_fixture.h"

typedef struct key_bytes {
    uint64_t words[LONG / sizeof(uint64_t)];
} key_bytes;

cache_fixture *cache_create(void)
{
    cache_fixture *c = must_allocate(1, sizeof *c);
    counting_allocator_init(&c->allocator);
    REQUIRE_OK(ag_heap_init(&c->heap, &c->allocator.hooks));
    ag_handles_init(&c->handles, &c->heap);
    c->uses.tag_bits = c->handles.tag_bits;
    c->keys.heap = &c->heap;
    return c;
}

void cache_destroy(cache_fixture *c)
{
    cache_validate(c);
    ag_keys_release(&c->keys);
    ag_uses_release(&c->uses, &c->heap);
    ag_handles_release(&c->handles);
    REQUIRE(counting_allocator_is_clean(&c->allocator));
    free(c);
}

void require_valid(const char *fault)
{
    REQUIRE_THAT(!fault, "%s", fault);
}

void cache_validate(const cache_fixture *c)
{
    require_valid(ag_handles_validate(&c->handles));
    require_valid(ag_uses_validate(&c->uses));
    require_valid(ag_keys_validate(&c->keys));
}

ag_sprite cache_try_add(cache_fixture *c, uint64_t number, size_t size)
{
    ag_key key;
    ag_sprite sprite = {0};
    if (ag_key_make(&c->heap, &(key_bytes){{number}}, size, &key) &&
        ag_handles_make(&c->handles, &sprite) == AG_OK &&
        ag_uses_reserve(&c->uses, &c->heap, sprite) &&
        (!size || ag_keys_reserve(&c->keys, 1, sprite))) {
        ag_uses_start(&c->uses, sprite, AG_USE_EVICTABLE);
        if (size)
            ag_keys_insert(&c->keys, &key, sprite, number + 1);
    } else if (sprite.bits) {
        cache_end(c, sprite);
        sprite.bits = 0;
    }
    ag_key_free(&c->heap, &key);
    return sprite;
}

ag_sprite cache_add(cache_fixture *c, uint64_t number, size_t size)
{
    ag_sprite sprite = cache_try_add(c, number, size);
    REQUIRE(sprite.bits);
    return sprite;
}

void cache_end(cache_fixture *c, ag_sprite sprite)
{
    ag_uses_set_flag(&c->uses, sprite, AG_USE_LEAVING, true);
    ag_handles_kill(&c->handles, sprite);
    ag_handles_recycle(&c->handles, sprite);
}

void cache_remove(cache_fixture *c, ag_sprite sprite)
{
    cache_end(c, sprite);
    ag_keys_forget(&c->keys, sprite);
}

uint64_t cache_find(cache_fixture *c, uint64_t number, size_t size)
{
    ag_sprite sprite;
    uint64_t serial;
    if (!ag_keys_find(&c->keys, &c->uses, &(key_bytes){{number}}, size, &sprite, &serial))
        return 0;
    REQUIRE_EQUAL(serial, number + 1);
    return sprite.bits;
}

void cache_pass_grace(cache_fixture *c)
{
    ag_grace_pass(&c->keys.grace, ag_grace_newest(&c->keys.grace));
}

bool cache_trim(cache_fixture *c)
{
    bool more_keys = ag_keys_trim(&c->keys);
    return ag_keys_trim_uses(&c->keys, &c->uses, &c->handles) || more_keys;
}
