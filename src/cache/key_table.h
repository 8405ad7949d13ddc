/* The shape of the table of keys, for keys.c and key_lookup.c only.
 *
 * Chained buckets under linear hashing (Litwin, 1980): the table grows and shrinks by its last
 * bucket. A key's entry lies at its sprite's slot, and each chain has its newest entry first.
 *
 * Why a find is right without a lock. Each single store leaves every key reachable from its bucket,
 * so only a find that spans several can go astray: its entry is reused, or its chain is cut behind
 * it. Between any two such stores the writer advances a version, and a find that sees the version
 * change starts again. It never waits for the writer, which may be preempted anywhere. A version
 * serves the hashes with the same low bits, and no split or merge mixes those. */
#ifndef AG_CACHE_KEY_TABLE_H
#define AG_CACHE_KEY_TABLE_H

#include "base/hash.h"
#include "cache/keys.h"

enum {
    LONG_KEY = AG_SHORT_KEY_BYTES + 1, /* an entry's size for any long key */
    SIZE_BITS = 8,
};

/* Its target is a slot plus one, or 0 at the end of a chain. Above that, a bucket's head has a mark
 * for each hash that has been in the chain since it was last empty or split, so that most finds of
 * an absent key read no entry. */
typedef _Atomic(uint32_t) key_link;
enum { TARGET_BITS = AG_SLOT_BITS + 1, MARKS = 32 - TARGET_BITS };
#define TARGET_MASK ((UINT32_C(1) << TARGET_BITS) - 1)

/* Half a cache line. */
typedef struct key_entry {
    key_link next;
    _Atomic(uint32_t) generation_and_size; /* 0 if it has no key */
    _Atomic(uint64_t) serial;
    _Atomic(uint64_t) words[2];
} key_entry;

typedef struct long_key {
    ag_block_header header;
    unsigned char bytes[];
} long_key;

/* [key] All that a find reads is stored with release and loaded with acquire. So a find that sees a
 * store also sees the version that came before it, and an entry is whole before it is linked. */
#define LOAD(object) atomic_load_explicit(object, memory_order_acquire)
#define STORE(object, value) atomic_store_explicit(object, value, memory_order_release)

static inline long_key *long_key_at(uint64_t address)
{
    return (long_key *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr)
}

static inline uint32_t size_in_entry(size_t size)
{
    return size < LONG_KEY ? (uint32_t)size : LONG_KEY;
}

static inline uint32_t hash_of_words(const uint64_t words[2], size_t size)
{
    return (uint32_t)(size < LONG_KEY ? ag_hash_words(words) : words[0]);
}

static inline key_entry *entry_at(const ag_keys *keys, uint32_t slot)
{
    return ag_sparse_at(&keys->entries, slot, sizeof(key_entry));
}

static inline key_link *head_of(const ag_keys *keys, uint32_t bucket)
{
    return ag_sparse_at(&keys->buckets, bucket, sizeof(key_link));
}

static inline uint32_t top_bit(uint32_t number)
{
    return UINT32_C(1) << ag_highest_bit(number);
}

static inline uint32_t bucket_of(uint32_t hash, uint32_t bucket_count)
{
    uint32_t top = top_bit(bucket_count), bucket = hash & (2 * top - 1);
    return bucket < bucket_count ? bucket : bucket - top;
}

/* From bits of the hash that choose no bucket. */
static inline uint32_t mark_of(uint32_t hash)
{
    return UINT32_C(1) << (TARGET_BITS + ((hash >> AG_SLOT_BITS) * MARKS >> (32 - AG_SLOT_BITS)));
}

#endif
