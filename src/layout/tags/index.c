#include "layout/tags/index.h"

#include "base/assert.h"
#include "base/hash.h"

void ag_tag_index_init(ag_tag_index *index, ag_layout *layout, uint64_t page_area)
{
    *index = (ag_tag_index){.layout = layout, .page_area = page_area};
    ag_list_init(&index->scattered);
    ag_list_init(&index->tolerated);
}

void ag_tag_index_release(ag_tag_index *index)
{
    for (uint32_t owner = 0; owner < index->chunk_capacity * AG_MEMBERS_IN_CHUNK; owner++) {
        ag_tag_member *member = ag_tag_member_of(index, owner);
        if (member)
            ag_tag_leave(index, member);
    }
    ag_free(ag_layout_heap(index->layout), index->chunks,
            index->chunk_capacity * sizeof *index->chunks);
}

static ag_tag_entry **branch_of_tag(ag_tag_index *index, uint64_t tag)
{
    ag_tag_entry **branch = &index->root;
    for (uint64_t path = ag_hash_finish(tag); *branch && (*branch)->tag != tag; path >>= 1)
        branch = &(*branch)->children[path & 1];
    return branch;
}

/* Any leaf below it has the same path so far, and can take its place. */
static void remove_tag_entry(ag_tag_index *index, ag_tag_entry *entry)
{
    ag_tag_entry **own = branch_of_tag(index, entry->tag), **last = own;
    while ((*last)->children[0] || (*last)->children[1])
        last = &(*last)->children[!(*last)->children[0]];
    ag_tag_entry *leaf = *last;
    *last = NULL;
    if (leaf != entry) {
        memcpy(leaf->children, entry->children, sizeof leaf->children);
        *own = leaf;
    }
    if (index->gathered == entry)
        index->gathered = NULL;
    ag_free(ag_layout_heap(index->layout), entry, sizeof *entry);
}

static void free_chunk_if_unused(ag_tag_index *index, ag_member_chunk **chunk)
{
    if ((*chunk)->count)
        return;
    ag_free(ag_layout_heap(index->layout), *chunk, sizeof **chunk);
    *chunk = NULL;
}

void ag_tag_join(ag_tag_index *index, uint32_t owner, uint64_t tag)
{
    ag_heap *heap = ag_layout_heap(index->layout);
    size_t at = owner / AG_MEMBERS_IN_CHUNK;
    if (!AG_GROW(heap, index->chunks, index->chunk_capacity, at + 1))
        return;
    ag_member_chunk **chunk = &index->chunks[at];
    if (!*chunk)
        *chunk = ag_alloc_zeroed(heap, sizeof **chunk);
    if (!*chunk)
        return;
    ag_tag_entry **branch = branch_of_tag(index, tag);
    ag_tag_entry *entry = *branch ? *branch : ag_alloc_zeroed(heap, sizeof *entry);
    if (!entry) {
        free_chunk_if_unused(index, chunk);
        return;
    }
    if (!entry->members++) {
        entry->tag = tag;
        ag_list_init(&entry->shares);
        ag_list_init(&entry->scattered);
        *branch = entry;
    }
    (*chunk)->count++;
    (*chunk)->members[owner % AG_MEMBERS_IN_CHUNK] =
        (ag_tag_member){.entry = entry, .owner = owner};
}

void ag_tag_leave(ag_tag_index *index, ag_tag_member *member)
{
    ag_member_chunk **chunk = &index->chunks[member->owner / AG_MEMBERS_IN_CHUNK];
    ag_tag_locate(index, member, 0, false);
    if (!--member->entry->members)
        remove_tag_entry(index, member->entry);
    member->entry = NULL;
    (*chunk)->count--;
    free_chunk_if_unused(index, chunk);
}

void ag_tag_review(ag_tag_index *index, ag_tag_entry *entry)
{
    index->scattered_count -= !ag_list_is_empty(&entry->scattered);
    ag_list_unlink(&entry->scattered);
    if (entry->pages <= ag_tag_allowed_pages(index, entry)) {
        entry->tries = entry->tolerated = 0;
        return;
    }
    entry->tolerated = AG_MIN(entry->tolerated, entry->pages);
    ag_list_insert_before(entry->pages > entry->tolerated ? &index->scattered : &index->tolerated,
                          &entry->scattered);
    index->scattered_count++;
}

ag_tag_share *ag_tag_share_on(ag_tag_index *index, const ag_tag_entry *entry, uint32_t page)
{
    AG_EACH_LINK(link, &entry->shares) {
        ag_count_steps(index->layout, 1);
        if (ag_tag_share_of(link)->page == page)
            return ag_tag_share_of(link);
    }
    return NULL;
}

static ag_tag_share *provide_share(ag_tag_index *index, ag_tag_entry *entry, uint32_t page)
{
    ag_tag_share *share = ag_tag_share_on(index, entry, page);
    if (share)
        return share;
    share = ag_alloc_zeroed(ag_layout_heap(index->layout), sizeof *share);
    if (!share)
        return NULL;
    share->page = page;
    ag_list_init(&share->members);
    ag_list_insert_before(entry->shares.next, &share->in_entry);
    entry->pages++;
    return share;
}

/* `sign` is 1, or all ones to take it away. */
static void count_tag_member(const ag_tag_member *member, uint32_t sign)
{
    member->share->count += sign;
    member->share->area += sign * member->area;
    member->share->held += sign * member->is_held;
    member->entry->area += (uint64_t)(int32_t)sign * member->area;
}

void ag_tag_locate(ag_tag_index *index, ag_tag_member *member, ag_layout_block block, bool is_held)
{
    if (!block && !member->share)
        return;
    ag_tag_entry *entry = member->entry;
    ag_tag_share *old = member->share;
    ag_site site = block ? ag_block_site(&index->layout->store, block) : (ag_site){0};
    if (old) {
        count_tag_member(member, UINT32_MAX);
        ag_list_unlink(&member->in_share);
    }
    /* It may have been what kept the tag apart. */
    if (member->is_held && !is_held) {
        entry->tries = entry->tolerated = 0;
        index->releases++;
    }
    member->share = block ? provide_share(index, entry, site.page->index) : NULL;
    member->block = member->share ? block : 0;
    member->is_held = is_held;
    if (member->share) {
        member->area = ag_inset_area(site.place);
        count_tag_member(member, 1);
        ag_list_insert_before(&member->share->members, &member->in_share);
    }
    if (old && !old->count) {
        ag_list_unlink(&old->in_entry);
        ag_free(ag_layout_heap(index->layout), old, sizeof *old);
        entry->pages--;
    }
    ag_tag_review(index, entry);
}

static const char *validate_tag_entry(const ag_tag_index *index, const ag_tag_entry *entry)
{
    uint64_t area = 0;
    uint32_t pages = 0;
    AG_EACH_LINK(link, &entry->shares) {
        const ag_tag_share *share = ag_tag_share_of(link);
        uint32_t count = 0, held = 0, own_area = 0;
        AG_EACH_LINK(in_share, &share->members) {
            const ag_tag_member *member = AG_CONTAINER(in_share, ag_tag_member, in_share);
            AG_VERIFY(member->entry == entry && member->share == share);
            count++;
            held += member->is_held;
            own_area += member->area;
        }
        AG_VERIFY(count && count == share->count && held == share->held && own_area == share->area);
        area += own_area;
        pages++;
    }
    AG_VERIFY(entry->members && area == entry->area && pages == entry->pages);
    AG_VERIFY(ag_list_is_empty(&entry->scattered) == (pages <= ag_tag_allowed_pages(index, entry)));
    return NULL;
}

const char *ag_tag_index_validate(const ag_tag_index *index)
{
    for (uint32_t owner = 0; owner < index->chunk_capacity * AG_MEMBERS_IN_CHUNK; owner++) {
        const ag_tag_member *member = ag_tag_member_of(index, owner);
        if (!member || !member->share)
            continue;
        AG_VERIFY(member->owner == owner && member->block);
        if (member->entry->shares.next == &member->share->in_entry &&
            member->share->members.next == &member->in_share)
            AG_VERIFY_PART(validate_tag_entry(index, member->entry));
    }
    return NULL;
}
