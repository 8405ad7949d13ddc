#include "mapping/locate.h"
#include "mapping/mapping.h"
#include "platform/compiler.h"

/* How many records a batch finds and prefetches before it reads the first. A tree that outgrows
 * the caches needs the longer lead, and a smaller one is slowed by it. */
enum { GROUP = 64, SHORT_LEAD = 16, LONG_LEAD = 32, CACHED_SLOTS = 1 << 18 };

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
    uint32_t slot_count;
} view;

static inline view view_of(const ag_snapshot *snapshot)
{
    return (view){snapshot, snapshot->pages, snapshot->tag_bits, snapshot->slot_count};
}

static inline const ag_record *find(view in, ag_sprite sprite)
{
    uint32_t slot = AG_SPRITE_SLOT(sprite);
    return AG_LIKELY(slot < in.slot_count) ? ag_record_of(in.snapshot, slot) : &nothing;
}

static inline const ag_record *find_and_prefetch(view in, ag_sprite sprite)
{
    const ag_record *record = find(in, sprite);
    AG_PREFETCH(record);
    return record;
}

static inline bool shows(view in, const ag_record *record, ag_sprite sprite)
{
    return record->stamp == ag_present_stamp(in.tag_bits, sprite);
}

ag_status ag_snapshot_lookup(const ag_snapshot *snapshot, ag_sprite sprite, ag_location *location)
{
    if (!snapshot || !location)
        return AG_BAD_ARGUMENT;
    view in = view_of(snapshot);
    const ag_record *record = find(in, sprite);
    if (!AG_LIKELY(shows(in, record, sprite)))
        return ag_locate_absent(snapshot, sprite, location);
    ag_locate_visible(in.pages, record, location);
    return AG_OK;
}

static inline void answer(view in, const ag_record *record, ag_sprite sprite, ag_location *location,
                          size_t *absent)
{
    if (AG_LIKELY(shows(in, record, sprite))) {
        ag_locate_visible(in.pages, record, location);
    } else {
        ag_locate_absent(in.snapshot, sprite, location);
        ++*absent;
    }
}

/* For a snapshot of one branch, which is most atlases'. It skips a level of the tree, and since
 * its records are seldom far away, finding a group and then answering it beats a ring. */
static size_t look_up_in_branch(const ag_snapshot *snapshot, const ag_sprite *sprites, size_t count,
                                ag_location *locations)
{
    view in = view_of(snapshot);
    const ag_branch *branch = snapshot->roots[0];
    size_t absent = 0;
    for (size_t first = 0; first < count; first += GROUP) {
        const ag_record *group[GROUP];
        size_t size = AG_MIN(count - first, GROUP);
        AG_UNROLL_4
        for (size_t at = 0; at < size; at++) {
            uint32_t slot = AG_SPRITE_SLOT(sprites[first + at]);
            group[at] = AG_LIKELY(slot < in.slot_count)
                            ? &branch->leaves[slot / AG_LEAF_SLOTS]->records[slot % AG_LEAF_SLOTS]
                            : &nothing;
            AG_PREFETCH(group[at]);
        }
        AG_UNROLL_4
        for (size_t at = 0; at < size; at++)
            answer(in, group[at], sprites[first + at], &locations[first + at], &absent);
    }
    return count - absent;
}

/* The tree is walked once for each sprite, and the record waits in a ring while it is fetched. */
static size_t look_up_in_tree(const ag_snapshot *snapshot, const ag_sprite *sprites, size_t count,
                              ag_location *locations)
{
    view in = view_of(snapshot);
    const size_t lead = in.slot_count <= CACHED_SLOTS ? SHORT_LEAD : LONG_LEAD, wrap = lead - 1;
    const ag_record *ring[LONG_LEAD];
    for (size_t at = 0; at < count && at < lead; at++)
        ring[at] = find_and_prefetch(in, sprites[at]);
    size_t at = 0, absent = 0;
    for (; at + lead < count; at++) {
        answer(in, ring[at & wrap], sprites[at], &locations[at], &absent);
        ring[at & wrap] = find_and_prefetch(in, sprites[at + lead]);
    }
    for (; at < count; at++)
        answer(in, ring[at & wrap], sprites[at], &locations[at], &absent);
    return count - absent;
}

size_t ag_snapshot_lookup_batch(const ag_snapshot *snapshot, const ag_sprite *sprites, size_t count,
                                ag_location *locations)
{
    return ag_root_count(snapshot) == 1 ? look_up_in_branch(snapshot, sprites, count, locations)
                                        : look_up_in_tree(snapshot, sprites, count, locations);
}
