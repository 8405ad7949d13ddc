#include "layout/plan/adopt.h"

#include "layout/place/choose.h"
#include "layout/plan/moves.h"

typedef struct adoption {
    ag_layout *layout;
    const ag_layout *copy;
    ag_layout_move *moves;
    size_t count;
} adoption;

/* The page of the pump's that is this one of the copy's, unless it has been closed or sealed. */
static ag_layout_page *original_of(const adoption *self, const ag_layout_page *page)
{
    ag_layout_page *own = page ? ag_find_page(self->layout, page->index) : NULL;
    return own && own->serial == page->serial && !own->sealed ? own : NULL;
}

static bool has_window(const ag_windows *windows, uint64_t serial, bool *is_clear)
{
    for (size_t i = 0; i < windows->count; i++)
        if (windows->items[i].serial == serial) {
            *is_clear = windows->items[i].clear;
            return true;
        }
    return false;
}

/* An old window that the pump has closed meanwhile stays closed. */
static void adopt_windows(const adoption *self, const ag_windows *old, uint64_t last_old)
{
    ag_layout *layout = self->layout;
    layout->windows.count = 0;
    for (size_t i = 0; i < self->copy->windows.count; i++) {
        ag_window window = self->copy->windows.items[i];
        ag_site site = {original_of(self, self->copy->pages[window.page]), window.place};
        bool was_clear = false;
        if (!site.page || !ag_inset_holds(site.page->whole, site.place) ||
            (window.mover && !original_of(self, self->copy->pages[window.mover_page])) ||
            (window.serial <= last_old && !has_window(old, window.serial, &was_clear)))
            continue;
        window.clear = window.clear && (was_clear || ag_claim(layout, site, &(ag_fit){0}));
        layout->windows.items[layout->windows.count++] = window;
    }
}

static void adopt_stuck_pages(const adoption *self)
{
    for (uint32_t word = 0; 64 * word < self->copy->page_capacity && word < AG_MAX_PAGES / 64;
         word++)
        AG_EACH_BIT(bit, self->copy->changed_pages[word]) {
            const ag_layout_page *page = self->copy->pages[64 * word + bit];
            ag_layout_page *own = original_of(self, page);
            if (own) {
                own->stuck = page->stuck;
                ag_page_unrank(&self->layout->store, own);
            }
        }
}

static bool source_holds(const adoption *self, const ag_planned_move *planned)
{
    const ag_store *store = &self->layout->store;
    ag_layout_block from = planned->move.from;
    const ag_slab *slab = ag_block_find_slab(store, from);
    return slab && slab->page == original_of(self, planned->from.page) &&
           ag_block_place(store, from) == planned->from.place &&
           ag_block_state_of(store, from) == AG_LIVE &&
           ag_block_owner(store, from) == planned->move.owner;
}

static bool start(adoption *self, const ag_planned_move *planned, const ag_fit *fit)
{
    ag_layout *layout = self->layout;
    if (layout->out_of_memory ||
        (fit->site.page->index == planned->from.page->index && !layout->config.moves_within_page) ||
        !ag_start_move(layout, planned->move.from, fit, &self->moves[self->count]))
        return false;
    self->count++;
    return true;
}

static bool move_as_planned(adoption *self, const ag_planned_move *planned)
{
    const ag_layout_spot *to = &planned->move.to;
    ag_site site = {original_of(self, self->copy->pages[to->page]), ag_inset_of(to->rect)};
    ag_fit fit;
    return site.page && ag_claim(self->layout, site, &fit) && start(self, planned, &fit);
}

static bool move_after_search(adoption *self, const ag_planned_move *planned)
{
    ag_search search = planned->search;
    if (!search.size.width || (search.only && !original_of(self, search.only)))
        return false;
    search.only = original_of(self, search.only);
    search.except = original_of(self, search.except);
    ag_fit fit;
    return ag_choose(self->layout, &search, &fit) && start(self, planned, &fit);
}

/* Searches come last, so that they take no place that was planned for another block. The gaps of
 * rows change with every add, and a search for one costs less than a check. */
static void adopt_moves(adoption *self, const ag_planning *planning)
{
    const ag_planned_move *first = planning->moves, *end = first + planning->move_count;
    const uint64_t *steps = &self->layout->store.work.steps;
    for (const ag_planned_move *planned = first; planned < end; planned++)
        if (!planned->in_row && source_holds(self, planned))
            move_as_planned(self, planned);
    uint64_t last_step = *steps + AG_STEPS_OF_SLICE;
    for (const ag_planned_move *planned = first; planned < end && *steps < last_step; planned++)
        if (source_holds(self, planned) && !move_after_search(self, planned) && planned->in_row)
            move_as_planned(self, planned);
}

size_t ag_adopt_plan(ag_layout *layout, ag_planning *planning, uint64_t last_old_window,
                     ag_layout_move *moves)
{
    adoption self = {layout, planning->layout, moves, 0};
    ag_windows old = layout->windows;
    ag_sort_pages(layout);
    adopt_windows(&self, &old, last_old_window);
    if (planning->move_count)
        adopt_moves(&self, planning);
    if (layout->out_of_memory) {
        while (self.count)
            ag_undo_move(layout, &moves[--self.count]);
        layout->windows = old;
        return 0;
    }
    adopt_stuck_pages(&self);
    return self.count;
}
