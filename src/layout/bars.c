/* Keeping adds out of the parts of a page that are being copied to a texture of another size. */
#include "base/assert.h"
#include "layout/state.h"

enum { MOST_BARS = 4, MOST_BUCKETS_READ = 64, MOST_SLABS_READ = 512, BANDS = 32 };

/* Keeps the zones in descending order of area, and none that another holds. */
static size_t add_zone(ag_inset *zones, size_t count, ag_inset zone)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (ag_inset_holds(zones[i], zone))
            return count;
    for (size_t i = 0; i < count; i++)
        if (!ag_inset_holds(zone, zones[i]))
            zones[kept++] = zones[i];
    size_t at = kept = AG_MIN(kept, AG_MAX_ZONES - 1);
    for (; at && ag_inset_area(zones[at - 1]) < ag_inset_area(zone); at--)
        zones[at] = zones[at - 1];
    zones[at] = zone;
    return kept + 1;
}

static void cut_from_zones(ag_layout *layout, ag_inset bar)
{
    ag_inset left[AG_MAX_ZONES];
    size_t count = 0;
    for (size_t i = 0; i < layout->bar.zone_count; i++) {
        ag_inset zone = layout->bar.zones[i];
        if (!ag_inset_overlap(zone, bar)) {
            count = add_zone(left, count, zone);
            continue;
        }
        for (int side = 0; side < AG_SIDES; side++)
            if (ag_has_side(ag_inset_beyond(zone, bar), side))
                count = add_zone(left, count, ag_inset_past(zone, bar, side));
    }
    for (layout->bar.zone_count = count; count--;)
        layout->bar.zones[count] = left[count];
}

void ag_layout_bar(ag_layout *layout, uint32_t page, const ag_rect *rects, size_t count)
{
    AG_ASSERT(count <= MOST_BARS);
    layout->bar.page = count ? layout->pages[page] : NULL;
    /* Zones reach past the page, which may grow while it is barred. */
    layout->bar.zones[0] = ag_inset_at(0, 0, AG_SPAN, AG_SPAN);
    layout->bar.zone_count = 1;
    for (const ag_rect *rect = rects; count--; rect++)
        if (ag_rect_area(*rect))
            cut_from_zones(layout, ag_inset_of(*rect));
}

static ag_rect larger_hole(const ag_bucket *bucket, ag_rect largest)
{
    for (size_t i = 0; i < bucket->count; i++)
        if (ag_inset_area(bucket->holes[i]) > ag_rect_area(largest))
            largest = ag_inset_rect(bucket->holes[i]);
    return largest;
}

/* A large hole gives its bucket large bounds, so that is where to look first. */
static ag_rect largest_hole(const ag_holes *holes)
{
    size_t widest = 0, reads = MOST_BUCKETS_READ;
    for (size_t i = 1; i < holes->bucket_count; i++)
        widest =
            ag_inset_area(holes->bounds[i]) > ag_inset_area(holes->bounds[widest]) ? i : widest;
    ag_rect largest = larger_hole(&holes->buckets[widest], (ag_rect){0});
    for (size_t i = 0; i < holes->bucket_count && reads; i++)
        if (i != widest && ag_inset_area(holes->bounds[i]) > ag_rect_area(largest)) {
            largest = larger_hole(&holes->buckets[i], largest);
            reads--;
        }
    return largest;
}

/* Adds up a sample of the blocks, scaled to stand for all, by the band that each is in. */
static void sample_blocks(const ag_slab_index *index, uint32_t band_height, int64_t *free_area)
{
    size_t positions = index->entry_count * AG_NODE_SLABS, stride = 1 + positions / MOST_SLABS_READ;
    for (size_t at = 0; at < positions; at += stride) {
        const ag_node_entry *entry = &index->entries[at / AG_NODE_SLABS];
        if (!(entry->used >> at % AG_NODE_SLABS & 1))
            continue;
        const ag_slab *slab = entry->node->slabs[at % AG_NODE_SLABS];
        AG_EACH_BIT(slot, slab->has.used) {
            ag_rect block = ag_inset_rect(slab->has.places[slot]);
            for (uint32_t y = block.y, end = y + block.height, next; y < end; y = next) {
                next = AG_MIN((y / band_height + 1) * band_height, end);
                free_area[y / band_height] -= (int64_t)(stride * block.width * (next - y));
            }
        }
    }
}

/* The fewest bands in a row that have half of the free area. */
static ag_rect emptiest_band(const ag_layout_page *page)
{
    ag_rect whole = ag_inset_rect(page->whole);
    uint32_t height = ag_divide_up(whole.height, BANDS), count = ag_divide_up(whole.height, height);
    int64_t free_area[BANDS] = {0}, total = 0;
    for (uint32_t band = 0; band < count; band++)
        free_area[band] = (int64_t)whole.width * AG_MIN(height, whole.height - band * height);
    for (int kind = 0; kind < AG_SLAB_KINDS; kind++)
        sample_blocks(&page->slabs[kind], height, free_area);
    for (uint32_t band = 0; band < count; band++)
        total += free_area[band] = AG_MAX(free_area[band], 0);
    uint32_t best_first = 0, best_end = count;
    for (uint32_t first = 0; first < count; first++) {
        int64_t sum = 0;
        for (uint32_t end = first + 1; end <= count && end - first <= best_end - best_first; end++)
            if (2 * (sum += free_area[end - 1]) >= total) {
                best_first = first;
                best_end = end;
            }
    }
    uint32_t top = best_first * height;
    return (ag_rect){0, top, whole.width, AG_MIN(best_end * height, whole.height) - top};
}

ag_rect ag_layout_find_open_area(ag_layout *layout, uint32_t page, bool must_be_free, bool *is_free)
{
    ag_layout_page *open = layout->pages[page];
    ag_rect largest = ag_catch_up(layout, open) ? largest_hole(&open->holes) : (ag_rect){0};
    *is_free = must_be_free || 3 * ag_rect_area(largest) >= ag_page_area(open) - open->occupied;
    return *is_free ? largest : emptiest_band(open);
}
