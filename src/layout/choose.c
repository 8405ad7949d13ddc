#include "layout/choose.h"

enum {
    ENOUGH_HOLES = 48, /* no further bucket is searched after this many */
    MOST_FINALISTS = 8,
};

/* A hole, and the way round that the rectangle goes in it. */
typedef struct finalist {
    uint32_t slack;
    ag_size size;
    ag_inset hole;
} finalist;

typedef struct shortlist {
    finalist best[MOST_FINALISTS];
    size_t count, most;
    uint32_t slack_to_beat;
} shortlist;

static ag_inset corner_of(ag_inset hole, ag_size size, int corner)
{
    return ag_inset_at(ag_corner_x(hole, size, corner), ag_corner_y(hole, size, corner), size.width,
                       size.height);
}

static bool barred(const ag_layout *layout, const ag_search *search, ag_site site)
{
    for (const ag_window *window = layout->windows; window < layout->windows + layout->window_count;
         window++)
        if (ag_sites_overlap(window->site, site) &&
            (!search->into_windows || window->use == AG_FOR_WAITING))
            return true;
    return false;
}

static bool all_corners_barred(const ag_layout *layout, const ag_search *search,
                               ag_layout_page *page, ag_inset hole, ag_size size)
{
    for (int corner = 0; corner < 4; corner++)
        if (!barred(layout, search, (ag_site){page, corner_of(hole, size, corner)}))
            return false;
    return true;
}

static void shortlist_add(shortlist *list, finalist entry)
{
    size_t at = list->count < list->most ? list->count++ : list->count - 1;
    for (; at && list->best[at - 1].slack > entry.slack; at--)
        list->best[at] = list->best[at - 1];
    list->best[at] = entry;
    if (list->count == list->most)
        list->slack_to_beat = list->best[list->count - 1].slack;
}

/* Ranks holes by the shorter leftover, then the longer. */
static void shortlist_holes(const ag_layout *layout, const ag_search *search, ag_layout_page *page,
                            ag_size size, shortlist *list)
{
    ag_holes *holes = &page->holes;
    if (ag_misses_within(&holes->misses, size))
        return;
    size_t seen = 0;
    for (size_t i = 0; i < holes->bucket_count && list->slack_to_beat; i++) {
        if (seen >= ENOUGH_HOLES * list->most && list->count)
            break;
        ag_inset found[AG_BUCKET_HOLES];
        size_t count = ag_bucket_fitting(&holes->buckets[i], size, found);
        seen += count;
        for (const ag_inset *hole = found; hole < found + count; hole++) {
            uint32_t across = (uint32_t)(ag_inset_width(*hole) - size.width);
            uint32_t down = (uint32_t)(ag_inset_height(*hole) - size.height);
            uint32_t slack = AG_MIN(across << 16 | down, down << 16 | across);
            if (slack < list->slack_to_beat &&
                !(layout->window_count && all_corners_barred(layout, search, page, *hole, size)))
                shortlist_add(list, (finalist){slack, size, *hole});
        }
    }
    if (!seen && list->slack_to_beat)
        ag_holes_note_miss(holes, size);
}

static int count_bits(uint64_t bits)
{
    bits -= bits >> 1 & UINT64_C(0x5555555555555555);
    bits = (bits & UINT64_C(0x3333333333333333)) + (bits >> 2 & UINT64_C(0x3333333333333333));
    return (int)(((bits + (bits >> 4)) & UINT64_C(0x0f0f0f0f0f0f0f0f)) *
                     UINT64_C(0x0101010101010101) >>
                 56);
}

/* Holes overlap, so their shares of a side cannot be added up. Instead each side is cut into 32
 * parts, and those that some hole runs past are marked. */
static int exposure_among(const ag_insets *near, ag_inset place)
{
    ag_size size = ag_inset_size(place);
    const uint32_t part_scale[2] = {(32U << 16) / (uint32_t)size.width,
                                    (32U << 16) / (uint32_t)size.height};
    uint64_t marked[2] = {0}; /* for each axis, the two sides that run along it */
    ag_inset halo = ag_inset_halo(place);
    for (size_t first = 0; first < near->count; first += AG_SCAN_MOST)
        AG_EACH_BIT(bit, ag_scan_holding(near->items + first, near->count - first, halo))
        {
            ag_inset hole = near->items[first + bit], short_by = ag_inset_meet(hole, place) - place;
            uint64_t beyond = ~ag_inset_at_most(place, hole);
            _Pragma("GCC unroll 2") for (int axis = 0; axis < 2; axis++)
            {
                uint32_t before =
                    ((uint32_t)ag_inset_lane(short_by, axis) * part_scale[axis] + 0x8000) >> 16;
                uint32_t after =
                    ((uint32_t)ag_inset_lane(short_by, axis + 2) * part_scale[axis] + 0x8000) >> 16;
                uint64_t parts = (uint64_t)UINT32_MAX << before & (uint64_t)UINT32_MAX >> after;
                marked[axis] |= parts * (beyond >> (16 * (axis ^ 1) + 15) & UINT64_C(0x100000001));
            }
        }
    int length = count_bits(marked[0]) * size.width + count_bits(marked[1]) * size.height;
    return length * (AG_ALL_EXPOSED / 64) / (size.width + size.height);
}

static const ag_insets *holes_near(ag_layout *layout, ag_site site)
{
    ag_nearby *nearby = &layout->store.work.nearby;
    ag_had_memory(layout,
                  ag_holes_near(&site.page->holes, ag_layout_heap(layout), site.place, nearby));
    return &nearby->holes;
}

int ag_exposure(ag_layout *layout, ag_site site)
{
    ag_catch_up(layout, site.page);
    return exposure_among(holes_near(layout, site), site.place);
}

/* Keeps the free space together at the bottom. Where it is scarce, small rectangles go to the
 * bottom instead, so that they leave the large ones' gaps alone. */
static int position_cost(const ag_layout *layout, ag_site site)
{
    int depth = ag_inset_edge(site.place, AG_TOP) * (int)300 / ag_inset_height(site.page->whole);
    bool small = ag_inset_area(site.place) < ag_size_area(layout->demand.largest_before) * 0.25;
    return (layout->crowded || ((-1) > 0 && layout->order_count >= layout->config.max_pages)) &&
                   small
               ? -depth
               : depth;
}

static void choose_corner(ag_layout *layout, const ag_search *search, ag_layout_page *page,
                          const shortlist *list, ag_fit *fit)
{
    int least = INT32_MAX;
    for (const finalist *entry = list->best; entry < list->best + list->count; entry++) {
        ag_size room = ag_inset_size(entry->hole);
        int same = (room.width == entry->size.width) | (room.height == entry->size.height) << 1;
        bool only_one = (same == 3 || (-1) == 0) && list->count == 1;
        const ag_insets *near = only_one ? NULL : holes_near(layout, (ag_site){page, entry->hole});
        int size_cost = (int)50 * -__builtin_clz(ag_size_area(room));
        for (int corner = 0; corner < 4; corner++) {
            ag_site site = {page, corner_of(entry->hole, entry->size, corner)};
            if (corner & same || barred(layout, search, site))
                continue;
            int cost =
                near ? size_cost + position_cost(layout, site) + exposure_among(near, site.place)
                     : 0;
            if (cost < least) {
                least = cost;
                *fit = (ag_fit){site, entry->hole};
            }
        }
    }
}

/* Rectangles of one height that come in a row are laid in a row, which takes no search. */
static bool continue_run(ag_layout_page *page, ag_size size, ag_fit *fit)
{
    ag_inset run = page->run, hole = page->run_hole;
    if (!page->has_run || page->vacated_count || ag_inset_height(run) != size.height)
        return false;
    int left = ag_inset_edge(hole, AG_LEFT), x = ag_inset_edge(run, AG_LEFT);
    x = x == left ? ag_inset_edge(run, AG_RIGHT) : x - size.width;
    if (x < left || x + size.width > ag_inset_edge(hole, AG_RIGHT))
        return false;
    *fit =
        (ag_fit){{page, ag_inset_at(x, ag_inset_edge(run, AG_TOP), size.width, size.height)}, hole};
    return true;
}

static ag_size turned(ag_size size)
{
    return (ag_size){size.height, size.width};
}

static inline bool known_to_miss(const ag_layout_page *page, const ag_search *search)
{
    const ag_misses *misses = &page->holes.misses;
    if (page->vacated_count || page->lost)
        return ag_page_area(page) - page->occupied < ag_size_area(search->size);
    return ag_misses_within(misses, search->size) &&
           (!search->may_rotate || ag_misses_within(misses, turned(search->size)));
}

bool ag_choose_on(ag_layout *layout, ag_layout_page *page, const ag_search *search, ag_fit *fit)
{
    if ((!layout->crowded || (-1) > 0) && continue_run(page, search->size, fit) &&
        !barred(layout, search, fit->site))
        return true;
    if (!ag_catch_up(layout, page))
        return false;
    shortlist list;
    list.count = 0;
    list.most = layout->crowded ? 4 : 1;
    list.slack_to_beat = UINT32_MAX;
    shortlist_holes(layout, search, page, search->size, &list);
    if (search->may_rotate && search->size.width != search->size.height)
        shortlist_holes(layout, search, page, turned(search->size), &list);
    choose_corner(layout, search, page, &list, fit);
    layout->left.effort -= 40 + 60 * (int64_t)list.count + 4 * (int64_t)page->holes.bucket_count;
    return list.count;
}

bool ag_choose(ag_layout *layout, const ag_search *search, ag_fit *fit)
{
    for (size_t i = 0; i < layout->order_count; i++) {
        ag_layout_page *page = layout->order[i];
        if (known_to_miss(page, search) || page == search->except[0] || page == search->except[1] ||
            (search->moving && !page->staying))
            continue;
        if (ag_choose_on(layout, page, search, fit))
            return true;
    }
    return false;
}

bool ag_choose_higher(ag_layout *layout, ag_site site, ag_fit *fit)
{
    ag_holes *holes = &site.page->holes;
    ag_search search = {.size = ag_inset_size(site.place)};
    /* The low half of an inset is its top above its left. */
    uint32_t highest = (uint32_t)site.place;
    if (!ag_catch_up(layout, site.page))
        return false;
    for (size_t i = 0; i < holes->bucket_count; i++) {
        if (holes->bucket_count > 1 && (uint32_t)holes->bounds[i] >= highest)
            continue;
        ag_inset found[AG_BUCKET_HOLES];
        for (size_t count = ag_bucket_fitting(&holes->buckets[i], search.size, found); count--;) {
            if ((uint32_t)found[count] >= highest)
                continue;
            ag_site higher = {site.page, corner_of(found[count], search.size, 0)};
            if (barred(layout, &search, higher))
                continue;
            highest = (uint32_t)higher.place;
            *fit = (ag_fit){higher, found[count]};
        }
    }
    layout->left.effort -= 40 + 4 * (int64_t)holes->bucket_count;
    return highest != (uint32_t)site.place;
}
