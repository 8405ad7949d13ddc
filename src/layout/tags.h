/* Keeps the blocks whose owners have one tag on few pages. A tag is a wish, so where memory runs
 * out these do without it. */
#ifndef AG_LAYOUT_TAGS_H
#define AG_LAYOUT_TAGS_H

#include "layout/layout.h"

typedef struct ag_tags ag_tags;

/* How a plan gets an empty page. `open` calls ag_layout_open_page(), or returns false. */
typedef struct ag_page_supply {
    uint32_t width, height;
    void *user;
    bool (*open)(void *user, uint32_t *page);
} ag_page_supply;

/* The layout's plans heed them from now on. NULL if memory runs out. */
ag_tags *ag_tags_create(ag_layout *layout, ag_page_supply supply);
/* Before the layout. NULL is ignored. */
void ag_tags_destroy(ag_tags *tags);

/* 0 takes the owner's tag away. */
void ag_tags_set(ag_tags *tags, uint32_t owner, uint64_t tag);

/* Places on a page that suits the owner's tag. False if it has none, or no such page has room. */
bool ag_tags_place(ag_tags *tags, uint32_t owner, ag_rect size, bool may_rotate,
                   ag_layout_spot *spot);
/* After any placing for the owner. */
void ag_tags_note_placed(ag_tags *tags, uint32_t owner, ag_layout_block block);
/* After ag_layout_settle(). */
void ag_tags_note_settled(ag_tags *tags, uint32_t owner, ag_layout_block block);

/* NULL, or the invariant that is broken. */
const char *ag_tags_validate(const ag_tags *tags);

#endif
