/* From byte strings to sprites. Finding takes no lock; the caller serializes all other calls.
 *
 * The table is open-addressed and holds pointers to keys that never change. A key or an outgrown
 * table is freed a grace period after it was taken out. A key stays in until its sprite has really
 * gone, since a remove can still fail with its group; so the same bytes may be in more than once,
 * and the newest whose sprite is alive counts. liburcu's and ck's tables are no use here, because
 * neither takes an allocator of its own. */
#ifndef AG_CACHE_KEYS_H
#define AG_CACHE_KEYS_H

#include "cache/uses.h"
#include "sync/rcu.h"

typedef struct ag_relic {
    struct ag_relic *next;
    uint64_t stamp;
    size_t bytes;
} ag_relic;

typedef struct ag_key {
    ag_relic relic;
    uint64_t hash;
    ag_sprite sprite;
    uint64_t serial; /* of its add */
    size_t size;
    unsigned char bytes[];
} ag_key;

/* All zeros, and a heap, to start with. */
typedef struct ag_keys {
    ag_heap *heap;
    _Atomic(struct ag_key_table *) table;
    ag_chunks by_slot;
    size_t count, tombstones;
    ag_grace grace;
    ag_relic *oldest_relic, *newest_relic;
    size_t relic_bytes;
} ag_keys;

void ag_keys_release(ag_keys *keys);

/* Touches the sprite that it finds. Any thread. */
bool ag_keys_find(const ag_keys *keys, ag_uses *uses, const void *bytes, size_t size,
                  ag_sprite *sprite, uint64_t *serial);

/* Any thread. NULL on failure; freeing ignores NULL. */
ag_key *ag_key_make(ag_heap *heap, const void *bytes, size_t size);
void ag_key_free(ag_heap *heap, ag_key *key);

/* Makes sure that `count` more keys can be inserted, one of them for this sprite. */
bool ag_keys_reserve(ag_keys *keys, size_t count, ag_sprite sprite);
/* Takes the key over. */
void ag_keys_insert(ag_keys *keys, ag_key *key, ag_sprite sprite, uint64_t serial);
/* Takes out the sprite's key, if it has one. */
void ag_keys_forget(ag_keys *keys, ag_sprite sprite);
/* Frees what has had its grace period. */
void ag_keys_collect(ag_keys *keys);

#endif
