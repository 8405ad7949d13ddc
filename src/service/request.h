/* A request is what one serial numbers: a change, a group of them, or a compaction. */
#ifndef AG_SERVICE_REQUEST_H
#define AG_SERVICE_REQUEST_H

#include "base/list.h"
#include "cache/keys.h"
#include "layout/layout.h"
#include "pixels/pixels.h"
#include "sync/mpsc.h"

typedef enum ag_item_kind {
    AG_ITEM_NOTHING, /* an add whose key was there, or a remove of a sprite that never came */
    AG_ITEM_ADD,
    AG_ITEM_UPDATE,
    AG_ITEM_REMOVE,
    AG_ITEM_PIN,
} ag_item_kind;

typedef struct ag_item {
    struct ag_request *request;
    struct ag_item *earlier, *later; /* the sprite's other changes that have no outcome yet */
    ag_sprite sprite;
    ag_item_kind kind;
    uint32_t flags; /* AG_SPRITE_... */
    uint64_t user_data;
    ag_key key; /* until the table of keys takes it over */
    ag_upload upload;
    uint32_t width, height; /* of its region, unturned; 0 if it has no area */
    ag_layout_spot spot;
    void (*release)(void *user); /* for borrowed pixels */
    void *release_user;
} ag_item;

/* How long to wait for vacated space: a grace period, and then any poison. */
typedef struct ag_patience {
    uint64_t stamp;
    uint64_t paint; /* the painted area to reach, plus one; 0 until the stamp has passed */
} ag_patience;

typedef struct ag_request {
    ag_mpsc_node in_inbox;
    ag_link by_serial, in_bucket; /* the ledger's */
    ag_serial serial;
    uint64_t frame;
    uint64_t area;
    size_t bytes;     /* of pixels, as the queue counts them */
    uint32_t uploads; /* adds and updates, likewise */
    bool waits_for_room;

    /* The owner's. */
    bool launched;
    bool delays_remove; /* one waits behind it, perhaps through other groups */
    ag_status status;
    ag_link in_stage;
    struct ag_request *next_concluded, *next_spent, *next_delaying;
    ag_serial due; /* a flush that covers this serial covers the request */
    uint64_t rank;
    ag_patience patience;  /* for its second try; zeros before the first */
    const ag_item *misfit; /* the item that found no room */
    uint32_t blockers;     /* items that wait behind an earlier change */

    uint32_t count; /* 0 for a compaction */
    ag_item items[];
} ag_request;

#define AG_EACH_ITEM(item, request)                                                                \
    for (ag_item * (item) = (request)->items; (item) < (request)->items + (request)->count;        \
         (item)++)

static inline bool ag_item_uploads(const ag_item *item)
{
    return item->kind == AG_ITEM_ADD || item->kind == AG_ITEM_UPDATE;
}

/* A group can fail only if it has pixels. */
static inline bool ag_item_surely_removes(const ag_item *item)
{
    return item->kind == AG_ITEM_REMOVE && !item->request->uploads;
}

static inline ag_request *ag_request_in_stage(ag_link *link)
{
    return link ? AG_CONTAINER(link, ag_request, in_stage) : NULL;
}

/* Its items are blank. NULL on failure. */
ag_request *ag_request_make(ag_heap *heap, size_t count);
/* Frees its pixels, or hands them back to their lender. */
void ag_request_drop_pixels(ag_request *request, ag_heap *heap);
/* Drops the pixels too. */
void ag_request_free(ag_request *request, ag_heap *heap);
/* Highest rank first, and otherwise in the order they are in. Allocates nothing. */
void ag_requests_sort(ag_link *stage);

#endif
