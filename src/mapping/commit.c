/* Making snapshots: the first one, and each next one by copying paths. */
#include "mapping/mapping.h"

#include <string.h>

/* Shared by every part of every tree that has never shown a sprite. Born 0 marks them. */
static const ag_leaf empty_leaf;
#define TWICE(...) __VA_ARGS__, __VA_ARGS__
#define EIGHT_TIMES(...) TWICE(TWICE(TWICE(__VA_ARGS__)))
static const ag_branch empty_branch = {.leaves = {TWICE(EIGHT_TIMES(EIGHT_TIMES(&empty_leaf)))}};
_Static_assert(AG_BRANCH_LEAVES == 2 * 8 * 8, "the empty branch has all of its leaves");

static size_t snapshot_bytes(uint32_t roots)
{
    return sizeof(ag_snapshot) + roots * sizeof(ag_branch *);
}

static size_t page_table_capacity(size_t rows)
{
    return 2 * rows + 8;
}

static void use_page_table(ag_mapping *mapping, ag_page_table *table)
{
    ag_page_table_drop(mapping->heap, mapping->pages);
    mapping->pages = table;
}

ag_status ag_mapping_describe_page(ag_mapping *mapping, uint32_t row, ag_page page)
{
    if (row >= mapping->pages->capacity) {
        ag_page_table *larger =
            ag_page_table_copy(mapping->heap, mapping->pages, page_table_capacity(row + 1));
        if (!larger)
            return AG_OUT_OF_MEMORY;
        use_page_table(mapping, larger);
    }
    ag_page_table_write(mapping->pages, row, page, 0);
    return AG_OK;
}

static void start_snapshot(ag_mapping *mapping, ag_snapshot *snapshot, uint64_t epoch,
                           uint32_t slot_count)
{
    *snapshot = (ag_snapshot){.epoch = epoch,
                              .tag_bits = mapping->handles.tag_bits,
                              .pages = mapping->pages->rows,
                              .page_table = mapping->pages,
                              .mapping = mapping,
                              .slot_count = slot_count,
                              .size = (uint32_t)mapping->snapshots.block_size};
    mapping->pages->users++;
}

ag_status ag_mapping_init(ag_mapping *mapping, ag_heap *heap, const ag_logger *logger)
{
    *mapping = (ag_mapping){.heap = heap,
                            .logger = logger,
                            .nodes[AG_LEAVES].block_size = sizeof(ag_leaf),
                            .nodes[AG_BRANCHES].block_size = sizeof(ag_branch),
                            .snapshots.block_size = snapshot_bytes(1)};
    ag_list_init(&mapping->kept);
    ag_list_init(&mapping->waiting);
    ag_mapping_restart_collection(mapping);
    ag_snapshot *first = ag_alloc_lines(heap, snapshot_bytes(1));
    mapping->pages = first ? ag_page_table_copy(heap, NULL, page_table_capacity(1)) : NULL;
    if (!mapping->pages) {
        ag_free(heap, first, snapshot_bytes(1));
        return AG_OUT_OF_MEMORY;
    }
    ag_handles_init(&mapping->handles, heap);
    start_snapshot(mapping, first, 0, 0);
    atomic_init(&mapping->current, first);
    return AG_OK;
}

static void free_nodes(ag_heap *heap, ag_node *node, size_t size)
{
    while (node) {
        ag_node *next = node->next_dead;
        ag_free(heap, node, size);
        node = next;
    }
}

static void free_branch(ag_heap *heap, const ag_branch *branch)
{
    for (size_t at = 0; at < AG_BRANCH_LEAVES; at++)
        if (branch->leaves[at] != &empty_leaf)
            ag_free(heap, (void *)branch->leaves[at], sizeof(ag_leaf));
    if (branch != &empty_branch)
        ag_free(heap, (void *)branch, sizeof(ag_branch));
}

static void free_snapshot(ag_heap *heap, ag_snapshot *snapshot)
{
    free_nodes(heap, snapshot->dead_nodes[AG_LEAVES], sizeof(ag_leaf));
    free_nodes(heap, snapshot->dead_nodes[AG_BRANCHES], sizeof(ag_branch));
    ag_page_table_drop(heap, snapshot->page_table);
    ag_free(heap, snapshot, snapshot->size);
}

void ag_mapping_release(ag_mapping *mapping)
{
    ag_heap *heap = mapping->heap;
    ag_list_append_all(&mapping->kept, &mapping->waiting);
    AG_EACH_LINK(link, &mapping->kept)
        free_snapshot(heap, AG_CONTAINER(link, ag_snapshot, by_age));
    ag_snapshot *newest = ag_mapping_newest(mapping);
    for (uint32_t root = 0; root < ag_root_count(newest); root++)
        free_branch(heap, newest->roots[root]);
    free_snapshot(heap, newest);
    for (size_t at = 0; at < AG_QUARANTINED_SNAPSHOTS; at++)
        if (mapping->quarantine[at])
            ag_free(heap, mapping->quarantine[at], mapping->quarantine[at]->size);
    ag_page_table_drop(heap, mapping->pages);
    ag_pool_release(&mapping->nodes[AG_LEAVES], heap);
    ag_pool_release(&mapping->nodes[AG_BRANCHES], heap);
    ag_pool_release(&mapping->snapshots, heap);
    ag_handles_release(&mapping->handles);
}

/* Counts a node each time the slots step into another, which is exact for a sorted plan. */
void ag_commit_need_slot(ag_commit_need *need, uint32_t slot)
{
    bool first = need->slot_count == 0;
    uint32_t step = slot ^ need->last_slot;
    need->last_slot = slot;
    need->slot_count = AG_MAX(need->slot_count, slot + 1);
    if ((first || step >> AG_LEAF_SHIFT) && need->leaves < AG_MAX_SPRITES)
        need->leaves++;
    if ((first || step >> AG_BRANCH_SHIFT) && need->branches < AG_MAX_SPRITES)
        need->branches++;
}

static uint32_t leaves_needed(const ag_commit_need *need)
{
    return AG_MIN(need->leaves, ag_divide_up(need->slot_count, AG_LEAF_SLOTS));
}

static uint32_t branches_needed(const ag_commit_need *need)
{
    return AG_MIN(need->branches, ag_divide_up(need->slot_count, AG_BRANCH_SLOTS));
}

/* Any pending commit may come after the one that adds roots, so all reserved snapshots grow. */
static bool make_room_for_roots(ag_mapping *mapping, uint32_t roots)
{
    if (snapshot_bytes(roots) <= mapping->snapshots.block_size)
        return true;
    ag_pool larger = {.block_size = snapshot_bytes(roots + roots / 4)};
    if (!ag_pool_reserve(&larger, mapping->heap, mapping->snapshots.reserved)) {
        ag_pool_release(&larger, mapping->heap);
        return false;
    }
    ag_pool_release(&mapping->snapshots, mapping->heap);
    mapping->snapshots = larger;
    return true;
}

ag_status ag_mapping_reserve(ag_mapping *mapping, const ag_commit_need *need)
{
    ag_heap *heap = mapping->heap;
    if (make_room_for_roots(mapping, ag_divide_up(need->slot_count, AG_BRANCH_SLOTS)) &&
        ag_pool_reserve(&mapping->snapshots, heap, 1)) {
        if (ag_pool_reserve(&mapping->nodes[AG_BRANCHES], heap, branches_needed(need))) {
            if (ag_pool_reserve(&mapping->nodes[AG_LEAVES], heap, leaves_needed(need)))
                return AG_OK;
            mapping->nodes[AG_BRANCHES].reserved -= branches_needed(need);
        }
        mapping->snapshots.reserved--;
    }
    ag_mapping_trim_pools(mapping, AG_WARM_POOL_BYTES, &(size_t){SIZE_MAX});
    return AG_OUT_OF_MEMORY;
}

void ag_mapping_unreserve(ag_mapping *mapping, const ag_commit_need *need)
{
    mapping->snapshots.reserved--;
    mapping->nodes[AG_BRANCHES].reserved -= branches_needed(need);
    mapping->nodes[AG_LEAVES].reserved -= leaves_needed(need);
}

ag_next_snapshot ag_mapping_draft(ag_mapping *mapping, const ag_commit_need *need)
{
    const ag_snapshot *newest = ag_mapping_newest(mapping);
    ag_snapshot *next = ag_pool_take(&mapping->snapshots);
    start_snapshot(mapping, next, newest->epoch + 1, AG_MAX(newest->slot_count, need->slot_count));
    uint32_t shared = ag_root_count(newest);
    memcpy(next->roots, newest->roots, shared * sizeof(ag_branch *));
    for (uint32_t root = shared; root < ag_root_count(next); root++)
        next->roots[root] = &empty_branch;
    return (ag_next_snapshot){.snapshot = next, .epoch = next->epoch};
}

static void push_node(ag_node **list, ag_node *node)
{
    node->next_dead = *list;
    *list = node;
}

/* The draft's own copy of a node, made if it still shares the published one. */
static void *own(ag_next_snapshot *draft, const ag_node *node, ag_pool *pool,
                 ag_copied_nodes *copied)
{
    if (node->born == draft->epoch)
        return (void *)node;
    ag_node *copy = memcpy(ag_pool_take(pool), node, pool->block_size);
    copy->born = draft->epoch;
    push_node(&copied->copies, copy);
    if (node->born) {
        push_node(&copied->originals, (ag_node *)node);
        draft->replaced_bytes += pool->block_size;
    }
    return copy;
}

ag_record *ag_mapping_edit(ag_mapping *mapping, ag_next_snapshot *draft, uint32_t slot)
{
    const ag_branch **root = &draft->snapshot->roots[slot >> AG_BRANCH_SHIFT];
    ag_branch *branch =
        own(draft, &(*root)->node, &mapping->nodes[AG_BRANCHES], &draft->copied[AG_BRANCHES]);
    *root = branch;
    const ag_leaf **twig = &branch->leaves[(slot >> AG_LEAF_SHIFT) % AG_BRANCH_LEAVES];
    ag_leaf *leaf =
        own(draft, &(*twig)->node, &mapping->nodes[AG_LEAVES], &draft->copied[AG_LEAVES]);
    *twig = leaf;
    leaf->changed[slot % AG_LEAF_SLOTS] = (uint32_t)draft->epoch;
    return &leaf->records[slot % AG_LEAF_SLOTS];
}

void ag_mapping_publish(ag_mapping *mapping, const ag_next_snapshot *draft)
{
    ag_snapshot *replaced = ag_mapping_newest(mapping);
    /* [publish] Release; pairs with the acquire in ag_read_begin().
     * Without it a reader could see the draft with half-written leaves, or its pixels unwritten. */
    atomic_store_explicit(&mapping->current, draft->snapshot, memory_order_release);
    ag_grace_stamp(&mapping->grace);
    for (ag_level level = 0; level < AG_NODE_LEVELS; level++)
        replaced->dead_nodes[level] = draft->copied[level].originals;
    replaced->retired_before = mapping->ever_retired_bytes;
    mapping->ever_retired_bytes += draft->replaced_bytes + replaced->size;
    mapping->retired_bytes += draft->replaced_bytes + replaced->size;
    ag_list_insert_before(&mapping->waiting, &replaced->by_age);
}

ag_status ag_mapping_replace_page(ag_mapping *mapping, uint32_t row, ag_page page)
{
    const ag_commit_need need = {0};
    ag_page_table *table =
        ag_page_table_copy(mapping->heap, mapping->pages, mapping->pages->capacity);
    if (!table)
        return AG_OUT_OF_MEMORY;
    if (ag_mapping_reserve(mapping, &need) != AG_OK) {
        ag_page_table_drop(mapping->heap, table);
        return AG_OUT_OF_MEMORY;
    }
    use_page_table(mapping, table);
    ag_next_snapshot next = ag_mapping_draft(mapping, &need);
    ag_page_table_write(table, row, page, next.epoch);
    ag_mapping_publish(mapping, &next);
    ag_mapping_unreserve(mapping, &need);
    return AG_OK;
}

static void put_back_nodes(ag_pool *pool, ag_node *node)
{
    while (node) {
        ag_node *next = node->next_dead;
        ag_pool_put_back(pool, node);
        node = next;
    }
}

void ag_mapping_scrap(ag_mapping *mapping, const ag_next_snapshot *draft)
{
    put_back_nodes(&mapping->nodes[AG_LEAVES], draft->copied[AG_LEAVES].copies);
    put_back_nodes(&mapping->nodes[AG_BRANCHES], draft->copied[AG_BRANCHES].copies);
    ag_page_table_drop(mapping->heap, draft->snapshot->page_table);
    /* If snapshots have grown since, its reservation was made good with a larger one. */
    if (draft->snapshot->size == mapping->snapshots.block_size)
        ag_pool_put_back(&mapping->snapshots, draft->snapshot);
    else
        ag_free(mapping->heap, draft->snapshot, draft->snapshot->size);
}
