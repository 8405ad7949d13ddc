/* Changing the table of keys. key_table.h says what each step owes to finds. */
#include "base/assert.h"
#include "base/geometry.h"
#include "cache/key_table.h"

enum {
    LEAST_BUCKETS = AG_SPARSE_WIDTH,
    /* The slices. Merging an empty bucket is one step, and costs no cache miss. */
    MERGE_STEPS = 8192,
    STEPS_IF_NOT_EMPTY = 32,
    CHUNKS_A_TRIM = 24,
    CHUNKS_A_COLLECT = 3 * CHUNKS_A_TRIM,
    KEYS_A_COLLECT = 1024,
    KEYS_A_FORGET = 2,
    MOST_RETIRED_CHUNK_BYTES = 4 << 20,
};

_Static_assert(LEAST_BUCKETS % AG_KEY_STRIPES == 0, "a bucket has one version");

static uint32_t size_of(const key_entry *entry)
{
    return LOAD(&entry->generation_and_size) % (1 << SIZE_BITS);
}

static uint32_t hash_of(const key_entry *entry)
{
    uint64_t words[2] = {LOAD(&entry->words[0]), LOAD(&entry->words[1])};
    return hash_of_words(words, size_of(entry));
}

/* Only a counted table has these, after the entries of each chunk. */
static ag_key_owners *owners_at(const ag_keys *keys, uint32_t slot)
{
    void *after_entries =
        ag_sparse_chunk_of(&keys->entries, slot)->items + AG_SPARSE_WIDTH * sizeof(key_entry);
    return (ag_key_owners *)after_entries + slot % AG_SPARSE_WIDTH;
}

static inline key_link *head_for(const ag_keys *keys, uint32_t hash)
{
    return head_of(keys, bucket_of(hash, LOAD(&keys->bucket_count)));
}

static uint32_t target_of(const key_link *link)
{
    return LOAD(link) & TARGET_MASK;
}

static uint32_t marks_of(const key_link *link)
{
    return LOAD(link) & ~TARGET_MASK;
}

/* The link in a chain that has this target. */
static key_link *link_to(const ag_keys *keys, key_link *link, uint32_t target)
{
    while (target_of(link) != target)
        link = &entry_at(keys, target_of(link) - 1)->next;
    return link;
}

static void restart_finds(ag_keys *keys, uint32_t hash_or_bucket)
{
    _Atomic(uint64_t) *version = &keys->versions[hash_or_bucket % AG_KEY_STRIPES];
    STORE(version, LOAD(version) + 1);
}

/* ---- Growing and shrinking ---- */

static void narrow(ag_keys *keys, uint32_t bucket, key_link *link, uint32_t value)
{
    if (LOAD(link) == value)
        return;
    restart_finds(keys, bucket);
    STORE(link, value);
}

/* The new bucket starts with all of its parent's chain. Then each skips the other's entries. */
static void add_bucket(ag_keys *keys)
{
    uint32_t added = LOAD(&keys->bucket_count), bit = top_bit(added);
    key_link *heads[2] = {head_of(keys, added - bit), head_of(keys, added)};
    key_link *ends[2] = {heads[0], heads[1]};
    uint32_t link = target_of(heads[0]), marks[2] = {0, 0};
    STORE(heads[1], LOAD(heads[0]));
    STORE(&keys->bucket_count, added + 1);
    while (link) {
        key_entry *entry = entry_at(keys, link - 1);
        uint32_t hash = hash_of(entry), side = (hash & bit) != 0;
        narrow(keys, added, ends[side], marks_of(ends[side]) | link);
        ends[side] = &entry->next;
        marks[side] |= mark_of(hash);
        link = LOAD(&entry->next);
    }
    for (int side = 0; side < 2; side++) {
        narrow(keys, added, ends[side], 0);
        narrow(keys, added, heads[side], marks[side] | target_of(heads[side]));
    }
}

/* Returns how many steps it was. A find that still comes to a bucket that was empty misses nothing
 * that was there when it began. */
static uint32_t drop_bucket(ag_keys *keys)
{
    uint32_t last = LOAD(&keys->bucket_count) - 1, chain = LOAD(head_of(keys, last));
    if (chain) {
        key_link *head = head_of(keys, last - top_bit(last)), *end = link_to(keys, head, 0);
        STORE(end, chain & TARGET_MASK);
        STORE(head, LOAD(head) | (chain & ~TARGET_MASK));
    }
    STORE(&keys->bucket_count, last);
    if (!chain)
        return 1;
    restart_finds(keys, last);
    return STEPS_IF_NOT_EMPTY;
}

bool ag_keys_reserve(ag_keys *keys, size_t count, ag_sprite sprite)
{
    size_t wanted = AG_MIN(keys->count + count, AG_MAX_SPRITES);
    for (uint32_t end; (end = ag_sparse_end(&keys->buckets)) < wanted;)
        if (!ag_sparse_reserve(&keys->buckets, keys->heap, end, sizeof(key_link)))
            return false;
    if (!LOAD(&keys->bucket_count) && wanted)
        STORE(&keys->bucket_count, LEAST_BUCKETS);
    if (entry_at(keys, AG_SPRITE_SLOT(sprite)))
        return true;
    keys->entries.wants_sweep = true; /* the key may never come */
    return ag_sparse_reserve(&keys->entries, keys->heap, AG_SPRITE_SLOT(sprite),
                             sizeof(key_entry) + (keys->counted ? sizeof(ag_key_owners) : 0));
}

static void retire_key(ag_keys *keys, long_key *copy)
{
    ag_retired_free(&keys->retired_keys, keys->heap, ag_grace_passed(&keys->grace), KEYS_A_FORGET);
    keys->recent_key_bytes = ag_keys_retired_bytes(keys) + copy->header.bytes;
    ag_retired_add(&keys->retired_keys, &keys->grace, &copy->header);
}

static void take_out(ag_keys *keys, uint32_t slot)
{
    key_entry *entry = entry_at(keys, slot);
    uint32_t hash = hash_of(entry);
    key_link *link = link_to(keys, head_for(keys, hash), slot + 1);
    uint32_t next = LOAD(&entry->next);
    STORE(link, next ? marks_of(link) | next : 0);
    restart_finds(keys, hash);
    if (size_of(entry) == LONG_KEY)
        retire_key(keys, long_key_at(LOAD(&entry->words[1])));
    STORE(&entry->generation_and_size, 0);
    keys->count--;
    if (!--ag_sparse_chunk_of(&keys->entries, slot)->used)
        keys->entries.wants_sweep = true;
}

static AG_ALWAYS_INLINE bool has_key(const ag_keys *keys, ag_sprite sprite)
{
    const key_entry *entry = entry_at(keys, AG_SPRITE_SLOT(sprite));
    return entry && size_of(entry) &&
           LOAD(&entry->generation_and_size) >> SIZE_BITS == ag_sprite_generation(sprite);
}

void ag_keys_forget(ag_keys *keys, ag_sprite sprite)
{
    if (has_key(keys, sprite))
        take_out(keys, AG_SPRITE_SLOT(sprite));
}

ag_key_owners *ag_keys_owners(const ag_keys *keys, ag_sprite sprite)
{
    return keys->counted && has_key(keys, sprite) ? owners_at(keys, AG_SPRITE_SLOT(sprite)) : NULL;
}

void ag_keys_insert(ag_keys *keys, ag_key *key, ag_sprite sprite, uint64_t serial)
{
    uint32_t slot = AG_SPRITE_SLOT(sprite);
    key_entry *entry = entry_at(keys, slot);
    AG_ASSERT(entry && key->size);
    /* A slot can be reused before its last sprite's key has been forgotten. */
    if (size_of(entry))
        take_out(keys, slot);
    key_link *head = head_for(keys, key->hash);
    STORE(&entry->next, target_of(head));
    STORE(&entry->generation_and_size,
          ag_sprite_generation(sprite) << SIZE_BITS | size_in_entry(key->size));
    STORE(&entry->serial, serial);
    STORE(&entry->words[0], key->words[0]);
    STORE(&entry->words[1], key->words[1]);
    STORE(head, marks_of(head) | mark_of(key->hash) | (slot + 1));
    key->size = 0;
    if (keys->counted)
        *owners_at(keys, slot) = (ag_key_owners){.count = 1};
    ag_sparse_chunk_of(&keys->entries, slot)->used++;
    AG_ASSERT(keys->count < ag_sparse_end(&keys->buckets));
    if (++keys->count > LOAD(&keys->bucket_count))
        add_bucket(keys);
}

/* ---- Giving memory back ---- */

void ag_keys_collect(ag_keys *keys)
{
    uint64_t passed = ag_grace_passed(&keys->grace);
    ag_retired_free(&keys->retired_keys, keys->heap, passed, KEYS_A_COLLECT);
    ag_retired_free(&keys->retired_chunks, keys->heap, passed, CHUNKS_A_COLLECT);
}

size_t ag_keys_retired_bytes(const ag_keys *keys)
{
    const ag_retired *retired = &keys->retired_keys;
    bool waits = retired->oldest && retired->newest->stamp > ag_grace_passed(&keys->grace);
    return waits ? AG_MIN(retired->bytes, keys->recent_key_bytes) : 0;
}

static bool has_spare_buckets(const ag_keys *keys)
{
    return LOAD(&keys->bucket_count) > AG_MAX(LEAST_BUCKETS, 2 * keys->count);
}

static bool has_spare_bucket_chunk(const ag_keys *keys)
{
    return ag_sparse_end(&keys->buckets) >= LOAD(&keys->bucket_count) + AG_SPARSE_WIDTH;
}

static void retire_chunk(ag_keys *keys, ag_sparse *array, uint32_t index)
{
    ag_retired_add(&keys->retired_chunks, &keys->grace, ag_sparse_take(array, index));
}

static void shrink(ag_keys *keys)
{
    for (uint32_t steps = 0; steps < MERGE_STEPS && has_spare_buckets(keys);)
        steps += drop_bucket(keys);
    for (int left = CHUNKS_A_TRIM; left && has_spare_bucket_chunk(keys); left--)
        retire_chunk(keys, &keys->buckets, ag_sparse_end(&keys->buckets) - 1);
    uint32_t first;
    for (int left = CHUNKS_A_TRIM; left && ag_sparse_sweep(&keys->entries, &first); left--) {
        const ag_sparse_chunk *chunk = ag_sparse_chunk_of(&keys->entries, first);
        if (chunk && !chunk->used)
            retire_chunk(keys, &keys->entries, first);
    }
}

static bool may_retire_chunks(const ag_keys *keys)
{
    return keys->retired_chunks.bytes < MOST_RETIRED_CHUNK_BYTES;
}

bool ag_keys_trim(ag_keys *keys)
{
    ag_keys_collect(keys);
    if (may_retire_chunks(keys))
        shrink(keys);
    return has_spare_buckets(keys) || has_spare_bucket_chunk(keys) ||
           ag_sparse_is_sweeping(&keys->entries) || keys->retired_keys.oldest ||
           keys->retired_chunks.oldest;
}

bool ag_keys_trim_uses(ag_keys *keys, ag_uses *uses, const ag_handles *handles)
{
    return !may_retire_chunks(keys) ||
           ag_uses_trim(uses, handles, CHUNKS_A_TRIM, &keys->retired_chunks, &keys->grace) ||
           keys->retired_chunks.oldest;
}

void ag_keys_release(ag_keys *keys)
{
    for (uint32_t slot = 0; slot < ag_sparse_end(&keys->entries); slot++) {
        const key_entry *entry = entry_at(keys, slot);
        if (entry && size_of(entry) == LONG_KEY) {
            long_key *copy = long_key_at(LOAD(&entry->words[1]));
            ag_free(keys->heap, copy, copy->header.bytes);
        }
    }
    ag_sparse_release(&keys->entries, keys->heap);
    ag_sparse_release(&keys->buckets, keys->heap);
    ag_retired_free(&keys->retired_keys, keys->heap, UINT64_MAX, SIZE_MAX);
    ag_retired_free(&keys->retired_chunks, keys->heap, UINT64_MAX, SIZE_MAX);
}

/* ---- Validating ---- */

static const char *validate_chains(const ag_keys *keys)
{
    uint32_t bucket_count = LOAD(&keys->bucket_count), linked = 0;
    AG_VERIFY(keys->count <= bucket_count && bucket_count <= ag_sparse_end(&keys->buckets));
    for (uint32_t bucket = 0; bucket < bucket_count; bucket++) {
        const key_link *head = head_of(keys, bucket);
        AG_VERIFY(head && (target_of(head) || !marks_of(head)));
        for (uint32_t link = target_of(head); link;) {
            AG_VERIFY(link <= AG_MAX_SPRITES);
            const key_entry *entry = entry_at(keys, link - 1);
            AG_VERIFY(entry && size_of(entry));
            AG_VERIFY(bucket_of(hash_of(entry), bucket_count) == bucket);
            AG_VERIFY(marks_of(head) & mark_of(hash_of(entry)));
            const ag_key_owners *owners = keys->counted ? owners_at(keys, link - 1) : NULL;
            AG_VERIFY(!owners || (owners->count && owners->leaving <= owners->count));
            AG_VERIFY(linked < keys->count);
            linked++;
            link = LOAD(&entry->next);
        }
    }
    AG_VERIFY(linked == keys->count);
    return NULL;
}

static const char *validate_entries(const ag_keys *keys)
{
    uint32_t total = 0;
    for (uint32_t first = 0; first < ag_sparse_end(&keys->entries); first += AG_SPARSE_WIDTH) {
        const ag_sparse_chunk *chunk = ag_sparse_chunk_of(&keys->entries, first);
        uint32_t used = 0;
        for (uint32_t at = 0; chunk && at < AG_SPARSE_WIDTH; at++)
            used += size_of(entry_at(keys, first + at)) != 0;
        AG_VERIFY(!chunk || chunk->used == used);
        total += used;
    }
    AG_VERIFY(total == keys->count);
    return NULL;
}

const char *ag_keys_validate(const ag_keys *keys)
{
    AG_VERIFY_PART(validate_chains(keys));
    AG_VERIFY_PART(validate_entries(keys));
    AG_VERIFY_PART(ag_retired_validate(&keys->retired_keys));
    return ag_retired_validate(&keys->retired_chunks);
}
