/* Which owners have each tag, and on which pages their blocks lie. Only the pump's layout has this.
 *
 * A member's block is the one last heard of. It may have gone since, so check before using it. */
#ifndef AG_LAYOUT_TAG_INDEX_H
#define AG_LAYOUT_TAG_INDEX_H

#include "layout/state.h"

enum { AG_MEMBERS_IN_CHUNK = 128 };

typedef struct ag_tag_entry {
    uint64_t tag;
    struct ag_tag_entry *children[2];
    ag_link shares;    /* the newest first */
    ag_link scattered; /* in one of the index's lists, while it has too many pages */
    uint64_t area;
    uint32_t members, pages;
    uint32_t tries;     /* to gather it, since it last had few enough pages */
    uint32_t last_try;  /* the stage of a regrouping in which it was made */
    uint32_t tolerated; /* pages, once those tries have failed */
} ag_tag_entry;

/* The part of a tag that is on one page. */
typedef struct ag_tag_share {
    ag_link in_entry, members;
    uint32_t page, area, count;
    uint32_t held;     /* members that cannot be moved now */
    uint32_t to_visit; /* members, while it is leaving */
    bool is_leaving;
} ag_tag_share;

typedef struct ag_tag_member {
    ag_link in_share;
    ag_tag_entry *entry; /* NULL if the owner has no tag */
    ag_tag_share *share; /* NULL if it has had no block */
    ag_layout_block block;
    uint32_t owner, area;
    bool is_held;
} ag_tag_member;

typedef struct ag_member_chunk {
    size_t count;
    ag_tag_member members[AG_MEMBERS_IN_CHUNK];
} ag_member_chunk;

typedef struct ag_tag_index {
    ag_layout *layout;
    uint64_t page_area;
    ag_tag_entry *root; /* a digital search tree, which never has to be rebuilt as it grows */
    ag_member_chunk **chunks;
    size_t chunk_capacity;
    ag_link scattered, tolerated;
    size_t scattered_count; /* of both lists */
    uint64_t releases;      /* of members that were held */
    ag_tag_entry *gathered; /* the one that is being gathered; NULL once it is gone */
} ag_tag_index;

void ag_tag_index_init(ag_tag_index *index, ag_layout *layout, uint64_t page_area);
void ag_tag_index_release(ag_tag_index *index);
const char *ag_tag_index_validate(const ag_tag_index *index);

void ag_tag_join(ag_tag_index *index, uint32_t owner, uint64_t tag);
void ag_tag_leave(ag_tag_index *index, ag_tag_member *member);
/* The block may be 0. */
void ag_tag_locate(ag_tag_index *index, ag_tag_member *member, ag_layout_block block, bool is_held);
/* Puts the entry in the list that it belongs in. */
void ag_tag_review(ag_tag_index *index, ag_tag_entry *entry);
/* NULL if it has nothing there. */
ag_tag_share *ag_tag_share_on(ag_tag_index *index, const ag_tag_entry *entry, uint32_t page);

/* NULL if the owner has no tag. */
static inline ag_tag_member *ag_tag_member_of(const ag_tag_index *index, uint32_t owner)
{
    size_t at = owner / AG_MEMBERS_IN_CHUNK;
    ag_member_chunk *chunk = at < index->chunk_capacity ? index->chunks[at] : NULL;
    ag_tag_member *member = chunk ? &chunk->members[owner % AG_MEMBERS_IN_CHUNK] : NULL;
    return member && member->entry ? member : NULL;
}

static inline ag_tag_share *ag_tag_share_of(const ag_link *in_entry)
{
    return AG_CONTAINER(in_entry, ag_tag_share, in_entry);
}

/* One more than its area needs. */
static inline uint32_t ag_tag_allowed_pages(const ag_tag_index *index, const ag_tag_entry *entry)
{
    return (uint32_t)((entry->area + index->page_area - 1) / index->page_area) + 1;
}

/* NULL unless it is open and takes blocks. */
static inline ag_layout_page *ag_usable_page(const ag_layout *layout, uint32_t index)
{
    ag_layout_page *page = ag_find_page(layout, index);
    return page && !page->sealed ? page : NULL;
}

#endif
