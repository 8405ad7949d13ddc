/* What any thread may do without a lock: make a key, and find one. */
#include "cache/key_table.h"

#include <string.h>

/* A short key's first and last bytes may overlap. Among keys of one size that loses nothing, and
 * needs no copy of a varying length. A long key has no address yet. */
static inline ag_key describe(const unsigned char *bytes, size_t size)
{
    ag_key key = {.size = (uint32_t)size};
    if (size >= LONG_KEY) {
        key.words[0] = ag_hash_bytes(bytes, size);
    } else if (size >= sizeof(uint64_t)) {
        memcpy(&key.words[0], bytes, sizeof(uint64_t));
        memcpy(&key.words[1], bytes + size - sizeof(uint64_t), sizeof(uint64_t));
    } else if (size >= sizeof(uint32_t)) {
        uint32_t first, last;
        memcpy(&first, bytes, sizeof first);
        memcpy(&last, bytes + size - sizeof last, sizeof last);
        key.words[0] = first;
        key.words[1] = last;
    } else if (size) {
        key.words[0] = bytes[0] | bytes[size / 2] << 8 | bytes[size - 1] << 16;
    }
    key.hash = hash_of_words(key.words, size);
    return key;
}

bool ag_key_make(ag_heap *heap, const void *bytes, size_t size, ag_key *key)
{
    *key = describe(bytes, size);
    if (size < LONG_KEY)
        return true;
    long_key *copy = ag_alloc(heap, sizeof *copy + size);
    if (!copy) {
        key->size = 0;
        return false;
    }
    copy->header.bytes = sizeof *copy + size;
    memcpy(copy->bytes, bytes, size);
    key->words[1] = (uintptr_t)copy;
    return true;
}

void ag_key_free(ag_heap *heap, ag_key *key)
{
    if (key->size >= LONG_KEY)
        ag_free(heap, long_key_at(key->words[1]), sizeof(long_key) + key->size);
    key->size = 0;
}

typedef enum search_result { ABSENT, FOUND, DISTURBED } search_result;

static bool has_bytes(const long_key *copy, const void *bytes, size_t size)
{
    return copy->header.bytes == sizeof *copy + size && memcmp(copy->bytes, bytes, size) == 0;
}

static inline search_result search(const ag_keys *keys, ag_uses *uses, const ag_key *key,
                                   const void *bytes, ag_sprite *sprite, uint64_t *serial)
{
    const _Atomic(uint64_t) *version = &keys->versions[key->hash % AG_KEY_STRIPES];
    uint64_t began = LOAD(version);
    uint32_t bucket_count = LOAD(&keys->bucket_count);
    if (!bucket_count)
        return ABSENT;
    const key_link *head = head_of(keys, bucket_of(key->hash, bucket_count));
    if (!head)
        return DISTURBED;
    uint32_t link = LOAD(head);
    for (link = link & mark_of(key->hash) ? link & TARGET_MASK : 0; LOAD(version) == began;) {
        if (!link)
            return ABSENT;
        uint32_t slot = link - 1;
        const key_entry *entry = entry_at(keys, slot);
        if (!entry)
            break;
        AG_PREFETCH(ag_sparse_at(&uses->words, slot, sizeof(ag_use)));
        link = LOAD(&entry->next);
        if (LOAD(&entry->words[0]) != key->words[0])
            continue;
        uint32_t generation_and_size = LOAD(&entry->generation_and_size);
        uint64_t second_word = LOAD(&entry->words[1]), added_by = LOAD(&entry->serial);
        /* Only now is it known that these belong together, and that an address is one. */
        if (LOAD(version) != began)
            break;
        ag_sprite named = ag_sprite_from(uses->tag_bits, generation_and_size >> SIZE_BITS, slot);
        if (generation_and_size % (1 << SIZE_BITS) == size_in_entry(key->size) &&
            (key->size < LONG_KEY ? second_word == key->words[1]
                                  : has_bytes(long_key_at(second_word), bytes, key->size)) &&
            ag_use_is_alive(ag_uses_touch_in_section(uses, named))) {
            *sprite = named;
            *serial = added_by;
            return FOUND;
        }
    }
    return DISTURBED;
}

static bool find(const ag_keys *keys, ag_uses *uses, const ag_key *key, const void *bytes,
                 ag_sprite *sprite, uint64_t *serial)
{
    search_result result;
    ag_rcu_enter();
    do
        result = search(keys, uses, key, bytes, sprite, serial);
    while (result == DISTURBED);
    ag_rcu_leave();
    return result == FOUND;
}

bool ag_keys_find(const ag_keys *keys, ag_uses *uses, const void *bytes, size_t size,
                  ag_sprite *sprite, uint64_t *serial)
{
    if (!size || size > UINT32_MAX)
        return false;
    ag_key key = describe(bytes, size);
    return find(keys, uses, &key, bytes, sprite, serial);
}

bool ag_key_find_same(const ag_keys *keys, ag_uses *uses, const ag_key *key, ag_sprite *sprite,
                      uint64_t *serial)
{
    const void *bytes = key->size < LONG_KEY ? NULL : long_key_at(key->words[1])->bytes;
    return key->size && find(keys, uses, key, bytes, sprite, serial);
}
