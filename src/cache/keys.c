#include "cache/keys.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct ag_key_table {
    ag_relic relic;
    size_t mask;
    _Atomic(const ag_key *) cells[];
} ag_key_table;

/* Keeps a probe going past a key that was taken out. No real key has size 0. */
static const ag_key tombstone;

static ag_key **key_of_slot(const ag_keys *keys, ag_sprite sprite)
{
    return ag_chunks_at(&keys->by_slot, AG_SPRITE_SLOT(sprite), sizeof(ag_key *));
}

static const ag_key *read_cell(const ag_key_table *table, size_t at)
{
    /* [key] Acquire; pairs with write_cell(). Without it the key's bytes could be unwritten. */
    return atomic_load_explicit(&table->cells[at & table->mask], memory_order_acquire);
}

static void write_cell(ag_key_table *table, size_t at, const ag_key *key)
{
    /* [key] Release; pairs with read_cell(). */
    atomic_store_explicit(&table->cells[at & table->mask], key, memory_order_release);
}

static const ag_key *newest_alive(const ag_key_table *table, const ag_uses *uses, uint64_t hash,
                                  const void *bytes, size_t size)
{
    const ag_key *newest = NULL, *key;
    for (size_t at = hash; (key = read_cell(table, at)); at++)
        if (key->hash == hash && key->size == size && memcmp(key->bytes, bytes, size) == 0 &&
            (!newest || key->serial > newest->serial) &&
            ag_use_is_alive(ag_uses_read(uses, key->sprite)))
            newest = key;
    return newest;
}

bool ag_keys_find(const ag_keys *keys, ag_uses *uses, const void *bytes, size_t size,
                  ag_sprite *sprite, uint64_t *serial)
{
    uint64_t hash = XXH3_64bits(bytes, size);
    const ag_key *key;
    ag_rcu_enter();
    do {
        const ag_key_table *table = atomic_load(&keys->table);
        key = table ? newest_alive(table, uses, hash, bytes, size) : NULL;
    } while (key && !ag_use_is_alive(ag_uses_touch(uses, key->sprite)));
    if (key) {
        *sprite = key->sprite;
        *serial = key->serial;
    }
    ag_rcu_leave();
    return key != NULL;
}

ag_key *ag_key_make(ag_heap *heap, const void *bytes, size_t size)
{
    ag_key *key = ag_alloc(heap, sizeof *key + size);
    if (!key)
        return NULL;
    *key =
        (ag_key){.relic.bytes = sizeof *key + size, .hash = XXH3_64bits(bytes, size), .size = size};
    memcpy(key->bytes, bytes, size);
    return key;
}

void ag_key_free(ag_heap *heap, ag_key *key)
{
    if (key)
        ag_free(heap, key, key->relic.bytes);
}

static void retire(ag_keys *keys, ag_relic *relic)
{
    relic->stamp = ag_grace_stamp(&keys->grace);
    *(keys->oldest_relic ? &keys->newest_relic->next : &keys->oldest_relic) = relic;
    keys->newest_relic = relic;
    keys->relic_bytes += relic->bytes;
}

static void free_relics(ag_keys *keys, uint64_t passed)
{
    while (keys->oldest_relic && keys->oldest_relic->stamp <= passed) {
        ag_relic *relic = keys->oldest_relic;
        keys->oldest_relic = relic->next;
        keys->relic_bytes -= relic->bytes;
        ag_free(keys->heap, relic, relic->bytes);
    }
}

void ag_keys_collect(ag_keys *keys)
{
    free_relics(keys, ag_grace_passed(&keys->grace));
}

/* Returns whether it took a tombstone's place. */
static bool put(ag_key_table *table, const ag_key *key)
{
    size_t at = key->hash;
    const ag_key *there;
    while ((there = read_cell(table, at)) && there != &tombstone)
        at++;
    write_cell(table, at, key);
    return there != NULL;
}

static bool rebuild(ag_keys *keys, size_t count)
{
    size_t cells = 64;
    while (cells < 3 * count)
        cells *= 2;
    size_t bytes = sizeof(ag_key_table) + cells * sizeof(ag_key *);
    ag_key_table *old = atomic_load(&keys->table), *table = ag_alloc_zeroed(keys->heap, bytes);
    if (!table)
        return false;
    table->relic.bytes = bytes;
    table->mask = cells - 1;
    for (size_t at = 0; old && at <= old->mask; at++) {
        const ag_key *key = read_cell(old, at);
        if (key && key != &tombstone)
            put(table, key);
    }
    atomic_store(&keys->table, table);
    keys->tombstones = 0;
    if (old)
        retire(keys, &old->relic);
    return true;
}

bool ag_keys_reserve(ag_keys *keys, size_t count, ag_sprite sprite)
{
    const ag_key_table *table = atomic_load(&keys->table);
    /* At most half full, since a find probes all the way to an empty cell. */
    bool has_room = table && keys->count + keys->tombstones + count <= table->mask / 2;
    return (has_room || rebuild(keys, keys->count + count)) &&
           ag_chunks_reserve(&keys->by_slot, keys->heap, AG_SPRITE_SLOT(sprite) + 1,
                             sizeof(ag_key *));
}

void ag_keys_forget(ag_keys *keys, ag_sprite sprite)
{
    if (AG_SPRITE_SLOT(sprite) >= ag_chunks_count(&keys->by_slot))
        return;
    ag_key *key = *key_of_slot(keys, sprite);
    if (!key || key->sprite.bits != sprite.bits)
        return;
    ag_key_table *table = atomic_load(&keys->table);
    size_t at = key->hash;
    while (read_cell(table, at) != key)
        at++;
    write_cell(table, at, &tombstone);
    keys->count--;
    keys->tombstones++;
    *key_of_slot(keys, sprite) = NULL;
    retire(keys, &key->relic);
}

void ag_keys_insert(ag_keys *keys, ag_key *key, ag_sprite sprite, uint64_t serial)
{
    /* A slot can be reused before its last sprite's key has been forgotten. */
    ag_key **own = key_of_slot(keys, sprite);
    if (*own)
        ag_keys_forget(keys, (*own)->sprite);
    *own = key;
    key->sprite = sprite;
    key->serial = serial;
    keys->tombstones -= put(atomic_load(&keys->table), key);
    keys->count++;
}

void ag_keys_release(ag_keys *keys)
{
    for (uint32_t slot = 0; slot < ag_chunks_count(&keys->by_slot); slot++)
        ag_key_free(keys->heap, *key_of_slot(keys, (ag_sprite){slot}));
    ag_chunks_release(&keys->by_slot, keys->heap, sizeof(ag_key *));
    free_relics(keys, UINT64_MAX);
    ag_key_table *table = atomic_load(&keys->table);
    if (table)
        ag_free(keys->heap, table, table->relic.bytes);
}
