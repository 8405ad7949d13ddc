#include "rivals/tables.h"

#include <ck_ht.h>
#include <stdlib.h>
#include <string.h>
#include <urcu/urcu-bp.h>

/* After the flavour, as it requires. */
#include <urcu/rculfhash.h>

/* Two cache lines would be unfair to it, so this is 64 bytes: the handle is not repeated, since
 * the hash is a bijection of it and the table compares whole hashes. */
typedef struct lfht_entry {
    struct cds_lfht_node node;
    ag_location location;
} lfht_entry;

struct tables {
    const flat *source;
    struct cds_lfht *lfht;
    lfht_entry *entries;
    ck_ht_t ck;
};

static uint64_t hash_handle(uint64_t handle)
{
    uint64_t product = handle * 0x9e3779b97f4a7c15u;
    return product ^ (product >> 32);
}

static int same_hash_is_same_key(struct cds_lfht_node *node, const void *key)
{
    (void)node;
    (void)key;
    return 1;
}

static void hash_for_ck(ck_ht_hash_t *hash, const void *key, size_t size, uint64_t seed)
{
    (void)size;
    (void)seed;
    uint64_t handle;
    memcpy(&handle, key, sizeof handle);
    hash->value = hash_handle(handle);
}

static void free_for_ck(void *memory, size_t size, bool defer)
{
    (void)size;
    (void)defer;
    free(memory);
}

static void insert(tables *both, uint32_t slot)
{
    const flat_answer *answer = &both->source->answers[slot];
    both->entries[slot].location = answer->location;
    cds_lfht_add(both->lfht, hash_handle(answer->handle), &both->entries[slot].node);

    ck_ht_hash_t hash = {hash_handle(answer->handle)};
    ck_ht_entry_t entry;
    ck_ht_entry_set_direct(&entry, hash, answer->handle, slot);
    REQUIRE_THAT(ck_ht_put_spmc(&both->ck, hash, &entry), "expected ck_ht to take a sprite");
}

tables *tables_create(const flat *source)
{
    static struct ck_malloc ck_allocator = {.malloc = malloc, .free = free_for_ck};
    tables *both = allocate_touched(1, sizeof *both);
    both->source = source;
    both->entries = allocate_touched(source->slots, sizeof *both->entries);
    unsigned long buckets = 1;
    while (buckets < source->slots)
        buckets *= 2;
    both->lfht = cds_lfht_new_flavor(buckets, buckets, buckets, 0, &urcu_bp_flavor, NULL);
    REQUIRE_THAT(both->lfht != NULL, "expected a cds_lfht");
    REQUIRE_THAT(
        ck_ht_init(&both->ck, CK_HT_MODE_DIRECT, hash_for_ck, &ck_allocator, 2 * buckets, 0),
        "expected a ck_ht");
    urcu_bp_read_lock();
    for (uint32_t slot = 0; slot < source->slots; slot++)
        if (source->answers[slot].handle)
            insert(both, slot);
    urcu_bp_read_unlock();
    return both;
}

void tables_destroy(tables *both)
{
    urcu_bp_read_lock();
    for (uint32_t slot = 0; slot < both->source->slots; slot++)
        if (both->source->answers[slot].handle)
            cds_lfht_del(both->lfht, &both->entries[slot].node);
    urcu_bp_read_unlock();
    REQUIRE_THAT(cds_lfht_destroy(both->lfht, NULL) == 0, "expected an empty cds_lfht");
    ck_ht_destroy(&both->ck);
    free(both->entries);
    free(both);
}

size_t tables_lookup_lfht(tables *both, const ag_sprite *sprites, size_t count,
                          ag_location *locations)
{
    size_t found = 0;
    urcu_bp_read_lock();
    for (size_t i = 0; i < count; i++) {
        struct cds_lfht_iter iterator;
        cds_lfht_lookup(both->lfht, hash_handle(sprites[i].bits), same_hash_is_same_key, NULL,
                        &iterator);
        const lfht_entry *entry = (const lfht_entry *)cds_lfht_iter_get_node(&iterator);
        if (entry) {
            locations[i] = entry->location;
            found++;
        }
    }
    urcu_bp_read_unlock();
    return found;
}

size_t tables_lookup_ck(tables *both, const ag_sprite *sprites, size_t count,
                        ag_location *locations)
{
    size_t found = 0;
    urcu_bp_read_lock();
    for (size_t i = 0; i < count; i++) {
        ck_ht_hash_t hash = {hash_handle(sprites[i].bits)};
        ck_ht_entry_t entry;
        ck_ht_entry_key_set_direct(&entry, sprites[i].bits);
        if (ck_ht_get_spmc(&both->ck, hash, &entry)) {
            locations[i] = both->source->answers[ck_ht_entry_value_direct(&entry)].location;
            found++;
        }
    }
    urcu_bp_read_unlock();
    return found;
}
