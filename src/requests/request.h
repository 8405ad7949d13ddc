/* A request is what one serial numbers: a change, a group of them, or a compaction. */
#ifndef AG_REQUESTS_REQUEST_H
#define AG_REQUESTS_REQUEST_H

#include "base/list.h"
#include "cache/keys.h"
#include "layout/layout.h"
#include "pixels/pixels.h"

/* requests.c has the table of which may follow which. */
typedef enum ag_request_state {
    AG_SUBMITTED,         /* the owner has not taken it yet */
    AG_BLOCKED,           /* behind an earlier change to one of its sprites */
    AG_READY,             /* first in line for each of its sprites */
    AG_REMOVING,          /* it has only removes, which the next commit publishes */
    AG_COMPACTING,        /* it is a compaction */
    AG_PLACING,           /* its pixels are about to be given a place */
    AG_WAITS_FOR_READERS, /* it has one more try, after a grace period */
    AG_WAITS_FOR_ROOM,
    AG_WAITS_FOR_PIXELS, /* a batch still writes those that a patch must copy */
    AG_WAITS_FOR_PAGE,   /* until the growing page has changed its size */
    AG_UPLOADING,        /* its ticket is pending */
    AG_SETTLING,         /* it has its outcome, but a batch may still read its pixels */
    AG_FINISHED,
    AG_REQUEST_STATES
} ag_request_state;

typedef enum ag_item_kind {
    AG_ITEM_NOTHING, /* an add whose key was there, or a remove that has nothing to do */
    AG_ITEM_ADD,
    AG_ITEM_UPDATE,
    AG_ITEM_REMOVE,
    AG_ITEM_PIN,
    AG_ITEM_DISOWN, /* a remove that may not be the last owner's; see pump/owners.h */
} ag_item_kind;

/* One change to one sprite. */
typedef struct ag_item {
    struct ag_request *request;
    struct ag_item *earlier, *later; /* the sprite's other changes that have no outcome yet */
    struct ag_item *next_in_bucket;  /* see order.h */
    ag_sprite sprite;
    ag_item_kind kind;
    uint32_t flags;         /* AG_SPRITE_... */
    uint32_t width, height; /* of its region, unturned; 0 if it has no area */

    /* The rest is set only for an add or update. */
    uint64_t user_data;
    ag_key key; /* until the table of keys takes it over */
    ag_upload upload;
    union {
        uint64_t tag; /* until the owner takes the request in */
        ag_layout_spot spot;
    };
    void (*release)(void *user); /* for borrowed pixels */
    void *release_user;
} ag_item;

/* How a request's last try to find a place ended. */
typedef struct ag_failed_try {
    const ag_item *misfit; /* NULL until one has failed */
    uint64_t frame, freed_area;
    uint64_t free_area_wanted; /* with which another try would have a fair chance */
    uint64_t epoch;            /* what had been retired by then is what it waits for readers for */
} ag_failed_try;

/* Of a request that has found no place, and goes on. Frames are counted modulo 2^32. */
typedef struct ag_wait {
    bool has_begun;
    bool was_searched, has_room_coming; /* as eviction by place has found */
    uint32_t first_frame, room_frame;   /* since when */
    uint64_t area_to_free;              /* by evicting the oldest sprites */
} ag_wait;

/* Its items follow it in memory, and then their pixels. */
typedef struct ag_request {
    ag_link in_state;
    ag_request_state state;
    uint32_t count;   /* of items; 0 for a compaction */
    uint32_t uploads; /* adds and updates */
    bool waits_for_room;
    bool disowns, leaves_no_owner; /* it was accepted with an AG_ITEM_DISOWN; as the last to ask */
    bool trims;                    /* a compaction that first evicts what is idle */
    size_t size;
    size_t bytes; /* of pixels, as the queue counts them */
    uint64_t area;
    uint64_t rank; /* the layout's, of its highest ranking item */
    ag_serial serial;
    struct ag_serial_run *run; /* the ledger's */
    uint64_t frame;

    /* The owner's. */
    ag_link by_serial;
    ag_serial due; /* a flush that covers this serial covers the request */
    ag_status status;
    uint32_t blockers;  /* items that wait behind an earlier change */
    bool delays_remove; /* one waits behind it, perhaps through other groups */
    bool waited_for_readers;
    bool found_atlas_empty;             /* in its last try */
    bool imports, patches, may_be_late; /* set as it is filled */
    struct ag_request *next_in_job, *next_concluded, *next_delaying;
    ag_failed_try last_try;
    ag_wait wait;

    ag_item items[];
} ag_request;

#define AG_EACH_ITEM(item, request)                                                                \
    for (ag_item * (item) = (request)->items; (item) < (request)->items + (request)->count;        \
         (item)++)

static inline bool ag_item_uploads(const ag_item *item)
{
    return item->kind == AG_ITEM_ADD || item->kind == AG_ITEM_UPDATE;
}

static inline bool ag_item_patches(const ag_item *item)
{
    return item->flags & AG_SPRITE_PATCH;
}

/* A gutter as its sprite's word keeps it, and back. */
static inline ag_use ag_use_for_gutter(uint32_t flags)
{
    ag_use kind = flags & AG_GUTTER_NONE   ? 3
                  : flags & AG_GUTTER_WRAP ? 2
                                           : (flags & AG_GUTTER_CLEAR) != 0;
    return kind << AG_USE_GUTTER_SHIFT;
}

static inline ag_gutter ag_gutter_in(ag_use use)
{
    const ag_gutter kinds[] = {AG_GUTTER_EDGE, AG_GUTTER_CLEAR, AG_GUTTER_WRAP, AG_GUTTER_NONE};
    return kinds[(use & AG_USE_GUTTER) >> AG_USE_GUTTER_SHIFT];
}

/* A group can fail only if it has pixels. */
static inline bool ag_item_surely_removes(const ag_item *item)
{
    return item->kind == AG_ITEM_REMOVE && !item->request->uploads;
}

static inline ag_request *ag_request_of(const ag_link *in_state)
{
    return AG_CONTAINER(in_state, ag_request, in_state);
}

/* Hands borrowed pixels back to their lender. */
static inline void ag_request_return_pixels(ag_request *request)
{
    AG_EACH_ITEM(item, request) {
        if (item->flags & AG_SPRITE_BORROW_PIXELS && item->release)
            item->release(item->release_user);
        item->flags &= ~AG_SPRITE_BORROW_PIXELS;
    }
}

#endif
