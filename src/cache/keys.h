/* From byte strings to sprites. Finding takes no lock; the caller serializes all other calls. None
 * of them does work or allocates memory in proportion to the table.
 *
 * A key stays in until its sprite has really gone, since a remove can still fail with its group; so
 * the same bytes may be in more than once, and the newest whose sprite is alive counts. liburcu's
 * and ck's tables are no use here, because neither takes an allocator of its own. */
#ifndef AG_CACHE_KEYS_H
#define AG_CACHE_KEYS_H

#include "cache/uses.h"

enum { AG_SHORT_KEY_BYTES = 16, AG_KEY_STRIPES = 64 };

/* A key on its way into the table. Only one past AG_SHORT_KEY_BYTES owns memory. */
typedef struct ag_key {
    uint64_t words[2]; /* a short key's bytes; a long key's whole hash, and its copy's address */
    uint32_t hash;
    uint32_t size; /* 0 means no key */
} ag_key;

/* Of a sprite whose key is counted. No find reads it. */
typedef struct ag_key_owners {
    uint64_t count;
    uint64_t leaving; /* of those, how many have asked for a remove that has no outcome yet */
} ag_key_owners;

/* All zeros, a heap and `counted` to start with. */
typedef struct ag_keys {
    ag_heap *heap;
    ag_sparse entries; /* by slot */
    ag_sparse buckets;
    _Atomic(uint32_t) bucket_count;
    _Atomic(uint64_t) versions[AG_KEY_STRIPES];
    uint32_t count;
    bool counted;
    ag_grace grace;
    ag_retired retired_keys, retired_chunks;
    size_t recent_key_bytes; /* retired since all before had passed their grace period */
} ag_keys;

void ag_keys_release(ag_keys *keys);

/* Each touches the sprite that it finds, and gives the serial of its add. Any thread. */
bool ag_keys_find(const ag_keys *keys, ag_uses *uses, const void *bytes, size_t size,
                  ag_sprite *sprite, uint64_t *serial);
bool ag_key_find_same(const ag_keys *keys, ag_uses *uses, const ag_key *key, ag_sprite *sprite,
                      uint64_t *serial);

/* Any thread. A failure leaves no key, and so does freeing, which accepts none. */
bool ag_key_make(ag_heap *heap, const void *bytes, size_t size, ag_key *key);
void ag_key_free(ag_heap *heap, ag_key *key);

/* Makes sure that `count` more keys can be inserted, one of them for this sprite. That holds until
 * the next trim. */
bool ag_keys_reserve(ag_keys *keys, size_t count, ag_sprite sprite);
/* Takes the key over, and leaves none. */
void ag_keys_insert(ag_keys *keys, ag_key *key, ag_sprite sprite, uint64_t serial);
/* Takes out the sprite's key, if it has one. */
void ag_keys_forget(ag_keys *keys, ag_sprite sprite);

/* NULL unless keys are counted and the sprite has one. A new key has one owner. */
ag_key_owners *ag_keys_owners(const ag_keys *keys, ag_sprite sprite);

/* Frees a slice of what has had its grace period. Forgetting does some of that too, and so never
 * gets ahead. */
void ag_keys_collect(ag_keys *keys);
/* What forgotten keys take while a grace period is wanted. Trimmed chunks are no backlog, since
 * trimming pauses by itself when they pile up. */
size_t ag_keys_retired_bytes(const ag_keys *keys);

/* Each does one slice of giving memory back, and returns whether more is left, which may have to
 * wait for `grace`. The uses share it, since finds read them in the same section. */
bool ag_keys_trim(ag_keys *keys);
bool ag_keys_trim_uses(ag_keys *keys, ag_uses *uses, const ag_handles *handles);

/* NULL, or what is wrong. */
const char *ag_keys_validate(const ag_keys *keys);

#endif
