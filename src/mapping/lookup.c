#include "mapping/locate.h"
#include "mapping/mapping.h"
#include "platform/compiler.h"

/* A batch finds and prefetches each record a lead of so many sprites before it reads it. A tree
 * that outgrows the caches needs the longer lead, and a smaller one is slowed by it. */
enum { SHORT_LEAD = 16, LONG_LEAD = 32, CACHED_SLOTS = 1 << 18 };
/* It takes its sprites a group at a time, which bounds its use of the stack. */
enum { GROUP = 256, RUN = 8 };

/* What a slot past the end of a snapshot has. */
static const ag_record nothing;

AG_NOINLINE ag_status ag_locate_absent(const ag_snapshot *snapshot, ag_sprite sprite,
                                       ag_location *location)
{
    bool alive = ag_handles_is_alive(&snapshot->mapping->handles, sprite);
    *location = (ag_location){.flags = alive ? AG_LOCATION_PENDING : AG_LOCATION_GONE};
    return alive ? AG_PENDING : AG_STALE_HANDLE;
}

/* A copy of a snapshot's constants that can stay in registers: for all that the compiler knows,
 * writing a location could change the originals. */
typedef struct view {
    const ag_snapshot *snapshot;
    const ag_page_row *pages;
    uint64_t tag_bits;
    size_t slot_count;
    const ag_branch *first_branch; /* only if it is the only one */
} view;

static inline view view_of(const ag_snapshot *snapshot)
{
    return (view){snapshot, snapshot->pages, snapshot->tag_bits, snapshot->slot_count, NULL};
}

/* ag_record_of() in fewer instructions, which are what a batch's speed depends on. */
static AG_ALWAYS_INLINE const ag_record *walk(view in, bool one_branch, size_t slot)
{
    const ag_branch *branch =
        one_branch ? in.first_branch : in.snapshot->roots[slot / AG_BRANCH_SLOTS];
    size_t index = slot / AG_LEAF_SLOTS;
    const ag_leaf *leaf = branch->leaves[one_branch ? index : index % AG_BRANCH_LEAVES];
    size_t offset = slot * sizeof(ag_record) % sizeof leaf->records;
    return (const ag_record *)((const char *)leaf->records + offset);
}

static inline const ag_record *find(view in, ag_sprite sprite)
{
    size_t slot = AG_SPRITE_SLOT(sprite);
    return AG_LIKELY(slot < in.slot_count) ? walk(in, false, slot) : &nothing;
}

static inline bool shows(view in, const ag_record *record, ag_sprite sprite)
{
    return record->stamp == ag_present_stamp(in.tag_bits, sprite);
}

static AG_ALWAYS_INLINE ag_status answer(view in, const ag_record *record, ag_sprite sprite,
                                         ag_location *location)
{
    if (AG_UNLIKELY(!shows(in, record, sprite)))
        return ag_locate_absent(in.snapshot, sprite, location);
    ag_locate_visible(in.pages, record, location);
    return AG_OK;
}

ag_status ag_snapshot_lookup(const ag_snapshot *snapshot, ag_sprite sprite, ag_location *location)
{
    if (!snapshot || !location)
        return AG_BAD_ARGUMENT;
    view in = view_of(snapshot);
    return answer(in, find(in, sprite), sprite, location);
}

static AG_ALWAYS_INLINE const ag_record *prefetched(const ag_record *record)
{
    AG_PREFETCH(record);
    return record;
}

/* The usual case, in straight code: answers a run of sprites and fetches the run that is `lead`
 * later. It gives up if any of them is absent. */
static AG_ALWAYS_INLINE bool try_run(view in, bool one_branch, size_t lead,
                                     const ag_sprite *sprites, const ag_record **records,
                                     ag_location *locations)
{
    AG_UNROLL_8
    for (size_t at = 0; at < RUN; at++) {
        size_t slot = AG_SPRITE_SLOT(sprites[at + lead]);
        if (AG_UNLIKELY(slot >= in.slot_count))
            return false;
        records[at + lead] = prefetched(walk(in, one_branch, slot));
        if (AG_UNLIKELY(!shows(in, records[at], sprites[at])))
            return false;
        ag_locate_visible(in.pages, records[at], &locations[at]);
    }
    return true;
}

/* Returns how many are visible. */
static AG_ALWAYS_INLINE size_t look_up_group(view in, bool one_branch, size_t lead,
                                             const ag_sprite *sprites, size_t count,
                                             ag_location *locations)
{
    const ag_record *records[GROUP];
    for (size_t at = 0; at < count && at < lead; at++)
        records[at] = prefetched(find(in, sprites[at]));
    size_t at = 0, visible = count;
    while (at + lead < count) {
        while (at + lead + RUN <= count &&
               try_run(in, one_branch, lead, sprites + at, records + at, locations + at))
            at += RUN;
        for (size_t end = AG_MIN(at + RUN, count - lead); at < end; at++) {
            records[at + lead] = prefetched(find(in, sprites[at + lead]));
            visible -= answer(in, records[at], sprites[at], &locations[at]) != AG_OK;
        }
    }
    for (; at < count; at++)
        visible -= answer(in, records[at], sprites[at], &locations[at]) != AG_OK;
    return visible;
}

static AG_NOINLINE size_t look_up_in_branch(const ag_snapshot *snapshot, const ag_sprite *sprites,
                                            size_t count, ag_location *locations)
{
    view in = view_of(snapshot);
    in.first_branch = snapshot->roots[0];
    return look_up_group(in, true, SHORT_LEAD, sprites, count, locations);
}

static AG_NOINLINE size_t look_up_in_small_tree(const ag_snapshot *snapshot,
                                                const ag_sprite *sprites, size_t count,
                                                ag_location *locations)
{
    return look_up_group(view_of(snapshot), false, SHORT_LEAD, sprites, count, locations);
}

static AG_NOINLINE size_t look_up_in_large_tree(const ag_snapshot *snapshot,
                                                const ag_sprite *sprites, size_t count,
                                                ag_location *locations)
{
    return look_up_group(view_of(snapshot), false, LONG_LEAD, sprites, count, locations);
}

size_t ag_snapshot_lookup_batch(const ag_snapshot *snapshot, const ag_sprite *sprites, size_t count,
                                ag_location *locations)
{
    size_t visible = 0;
    for (size_t first = 0; first < count; first += GROUP) {
        size_t size = AG_MIN(count - first, GROUP);
        if (ag_root_count(snapshot) == 1)
            visible += look_up_in_branch(snapshot, sprites + first, size, locations + first);
        else if (snapshot->slot_count <= CACHED_SLOTS)
            visible += look_up_in_small_tree(snapshot, sprites + first, size, locations + first);
        else
            visible += look_up_in_large_tree(snapshot, sprites + first, size, locations + first);
    }
    return visible;
}
