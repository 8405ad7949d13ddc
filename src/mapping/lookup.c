#include "mapping/locate_pair.h"
#include "mapping/mapping.h"
#include "platform/compiler.h"

/* A batch finds and prefetches each record some sprites before it reads it. While the tree fits the
 * caches, its speed follows how many loads it makes, so it looks only one run ahead, which can stay
 * in registers. */
enum { RUN = 8, CACHED_ROOTS = 64, LONG_LEAD = 32, LINK_LEAD = 48 };

_Static_assert(CACHED_ROOTS <= (1 << AG_STAMP_SHIFT) / AG_BRANCH_SLOTS, "slots lie below stamps");

/* What a slot past the end of a snapshot has. */
static const ag_record nothing;

AG_NOINLINE ag_status ag_locate_absent(const ag_snapshot *snapshot, ag_sprite sprite,
                                       ag_location *location)
{
    bool alive = ag_handles_is_alive(&snapshot->mapping->handles, sprite);
    *location = (ag_location){.flags = alive ? AG_LOCATION_PENDING : AG_LOCATION_GONE};
    return alive ? AG_PENDING : AG_STALE_HANDLE;
}

/* ag_record_of() in fewer instructions. */
static AG_ALWAYS_INLINE const ag_record *walk(const ag_branch *const *roots, bool one_branch,
                                              size_t slot)
{
    const ag_branch *branch = roots[one_branch ? 0 : slot / AG_BRANCH_SLOTS];
    size_t index = slot / AG_LEAF_SLOTS;
    const ag_leaf *leaf = branch->leaves[one_branch ? index : index % AG_BRANCH_LEAVES];
    size_t offset = slot * sizeof(ag_record) % sizeof leaf->records;
    return (const ag_record *)((const char *)leaf->records + offset);
}

static inline const ag_record *find(const ag_snapshot *snapshot, ag_sprite sprite)
{
    size_t slot = AG_SPRITE_SLOT(sprite);
    return AG_LIKELY(slot < snapshot->slot_count) ? walk(snapshot->roots, false, slot) : &nothing;
}

static AG_ALWAYS_INLINE ag_status answer(const ag_snapshot *snapshot, const ag_record *record,
                                         ag_sprite sprite, ag_location *location)
{
    if (AG_UNLIKELY(record->stamp != ag_present_stamp(snapshot->tag_bits, sprite)))
        return ag_locate_absent(snapshot, sprite, location);
    ag_locate_visible(snapshot->pages, record, location);
    return AG_OK;
}

ag_status ag_snapshot_lookup(const ag_snapshot *snapshot, ag_sprite sprite, ag_location *location)
{
    if (!snapshot || !location)
        return AG_BAD_ARGUMENT;
    return answer(snapshot, find(snapshot, sprite), sprite, location);
}

static AG_ALWAYS_INLINE const ag_record *prefetched(const ag_record *record)
{
    AG_PREFETCH(record);
    return record;
}

static AG_ALWAYS_INLINE void prefetch_link_to_leaf(const ag_snapshot *snapshot, ag_sprite sprite)
{
    size_t slot = AG_SPRITE_SLOT(sprite), index = slot / AG_LEAF_SLOTS % AG_BRANCH_LEAVES;
    if (slot < snapshot->slot_count)
        AG_PREFETCH(&snapshot->roots[slot / AG_BRANCH_SLOTS]->leaves[index]);
}

/* For any tree and any sprites. Returns how many are visible, as all that look up do. */
static AG_NOINLINE size_t look_up_each(const ag_snapshot *snapshot, const ag_sprite *sprites,
                                       size_t count, ag_location *locations)
{
    const ag_record *ahead[LONG_LEAD];
    for (size_t at = 0; at < count && at < LONG_LEAD; at++)
        ahead[at] = prefetched(find(snapshot, sprites[at]));
    size_t visible = count;
    for (size_t at = 0; at < count; at++) {
        const ag_record *record = ahead[at % LONG_LEAD];
        if (at + LINK_LEAD < count)
            prefetch_link_to_leaf(snapshot, sprites[at + LINK_LEAD]);
        if (at + LONG_LEAD < count)
            ahead[at % LONG_LEAD] = prefetched(find(snapshot, sprites[at + LONG_LEAD]));
        visible -= answer(snapshot, record, sprites[at], &locations[at]) != AG_OK;
    }
    return visible;
}

/* Any handle leads to some record: `roots` has a branch for each slot that `slot_mask` leaves. */
typedef struct small_tree {
    const ag_branch *const *roots;
    bool one_branch;
    size_t slot_mask;
    const ag_page_row *pages;
    uint64_t tag_bits;
} small_tree;

static AG_ALWAYS_INLINE const ag_record *fetch(small_tree tree, ag_sprite sprite)
{
    return prefetched(walk(tree.roots, tree.one_branch, sprite.bits & tree.slot_mask));
}

/* Answers for a run as if all of it were visible, and returns whether it is. It replaces `records`
 * with those of the next run, if there is one. */
static AG_ALWAYS_INLINE bool try_run(small_tree tree, ag_pair_locator *locate_pair,
                                     const ag_record *records[static RUN], const ag_sprite *run,
                                     bool has_next, ag_location *restrict locations)
{
    /* The right stamp cancels its handle's generation, and leaves only this and the slot. */
    uint64_t expected = tree.tag_bits | UINT64_C(1) << AG_STAMP_SHIFT;
    ag_long2 left = {0};
    AG_UNROLL_8
    for (size_t at = 0; at < RUN; at += 2) {
        const ag_record *first = records[at], *second = records[at + 1];
        if (has_next) {
            records[at] = fetch(tree, run[RUN + at]);
            records[at + 1] = fetch(tree, run[RUN + at + 1]);
        }
        ag_long2 stamps = locate_pair(tree.pages, first, second, &locations[at]);
        left = ag_long2_note_differences(left, ag_long2_load(&run[at]), stamps, expected);
    }
    return ag_long2_either(left) <= tree.slot_mask;
}

/* `count` is a multiple of RUN, and not 0. */
static AG_ALWAYS_INLINE size_t look_up_runs(const ag_snapshot *snapshot, small_tree tree,
                                            ag_pair_locator *locate_pair, const ag_sprite *run,
                                            size_t count, ag_location *locations)
{
    const ag_record *records[RUN];
    AG_UNROLL_8
    for (size_t at = 0; at < RUN; at++)
        records[at] = fetch(tree, run[at]);
    size_t visible = count;
    for (const ag_sprite *last = run + count - RUN; run < last; run += RUN, locations += RUN)
        if (AG_UNLIKELY(!try_run(tree, locate_pair, records, run, true, locations)))
            visible -= RUN - look_up_each(snapshot, run, RUN, locations);
    if (!try_run(tree, locate_pair, records, run, false, locations))
        visible -= RUN - look_up_each(snapshot, run, RUN, locations);
    return visible;
}

static AG_NOINLINE size_t look_up_in_branch(const ag_snapshot *snapshot, const ag_sprite *sprites,
                                            size_t count, ag_location *locations)
{
    const ag_branch *root = snapshot->roots[0];
    small_tree tree = {&root, true, AG_BRANCH_SLOTS - 1, snapshot->pages, snapshot->tag_bits};
    return look_up_runs(snapshot, tree, ag_locate_pair, sprites, count, locations);
}

static AG_ALWAYS_INLINE size_t look_up_in_copied_roots(const ag_snapshot *snapshot,
                                                       ag_pair_locator *locate_pair,
                                                       const ag_sprite *sprites, size_t count,
                                                       ag_location *locations)
{
    const ag_branch *roots[CACHED_ROOTS];
    size_t used = ag_root_count(snapshot), padded = (size_t)2 << ag_highest_bit(used - 1);
    for (size_t root = 0; root < padded; root++)
        roots[root] = root < used ? snapshot->roots[root] : &ag_empty_branch;
    small_tree tree = {roots, false, padded * AG_BRANCH_SLOTS - 1, snapshot->pages,
                       snapshot->tag_bits};
    return look_up_runs(snapshot, tree, locate_pair, sprites, count, locations);
}

#if AG_WIDE_VECTORS
static AG_WIDE size_t look_up_wide(const ag_snapshot *snapshot, const ag_sprite *sprites,
                                   size_t count, ag_location *locations)
{
    return look_up_in_copied_roots(snapshot, ag_locate_pair_wide, sprites, count, locations);
}
#endif

static AG_NOINLINE size_t look_up_in_branches(const ag_snapshot *snapshot, const ag_sprite *sprites,
                                              size_t count, ag_location *locations)
{
#if AG_WIDE_VECTORS
    if (ag_has_wide_vectors())
        return look_up_wide(snapshot, sprites, count, locations);
#endif
    return look_up_in_copied_roots(snapshot, ag_locate_pair, sprites, count, locations);
}

size_t ag_snapshot_lookup_batch(const ag_snapshot *snapshot, const ag_sprite *sprites, size_t count,
                                ag_location *locations)
{
    size_t rest = count % RUN, in_runs = count - rest;
    size_t roots = in_runs ? ag_root_count(snapshot) : 0;
    if (!roots || roots > CACHED_ROOTS)
        return look_up_each(snapshot, sprites, count, locations);
    size_t visible = roots == 1 ? look_up_in_branch(snapshot, sprites, in_runs, locations)
                                : look_up_in_branches(snapshot, sprites, in_runs, locations);
    return rest ? visible + look_up_each(snapshot, sprites + in_runs, rest, locations + in_runs)
                : visible;
}
