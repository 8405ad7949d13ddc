/* Handles, uses and keys, driven as an atlas drives them. A key is made from a number and a size.
 */
#ifndef AG_TESTS_UNIT_CACHE_FIXTURE_H
#define AG_TESTS_UNIT_CACHE_FIXTURE_H

#include "cache/keys.h"
#include "support/counting_allocator.h"
#include "support/testing.h"

enum { SHORT = 8, LONG = 40 };

typedef struct cache_fixture {
    ag_heap heap;
    counting_allocator allocator;
    ag_handles handles;
    ag_uses uses;
    ag_keys keys;
} cache_fixture;

cache_fixture *cache_create(void);
/* Validates it, and requires that nothing leaks. */
void cache_destroy(cache_fixture *c);
#define CACHE_TEST(name) FIXTURE_TEST(name, cache_fixture *c, cache_create(), cache_destroy)

void require_valid(const char *fault);
void cache_validate(const cache_fixture *c);

/* The serial is the number plus one, and size 0 means no key. Gives no sprite if memory ran out. */
ag_sprite cache_try_add(cache_fixture *c, uint64_t number, size_t size);
ag_sprite cache_add(cache_fixture *c, uint64_t number, size_t size);
/* Ends the sprite but leaves its key in; or takes that out too. */
void cache_end(cache_fixture *c, ag_sprite sprite);
void cache_remove(cache_fixture *c, ag_sprite sprite);
/* The bits of the sprite, or 0. Any thread. */
uint64_t cache_find(cache_fixture *c, uint64_t number, size_t size);

/* Passes the grace periods without waiting for readers. */
void cache_pass_grace(cache_fixture *c);
/* One slice; returns whether more is left. */
bool cache_trim(cache_fixture *c);

#endif
