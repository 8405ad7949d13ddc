/* The tickets that are pending or have a copy out, by generation, and their entries by sprite. */
#ifndef AG_GATE_TICKETS_H
#define AG_GATE_TICKETS_H

#include "gate/regions.h"
#include "gate/slots.h"
#include "mapping/mapping.h"

enum { AG_FAILURES_REMEMBERED = 256 };

/* An entry of a plan, once accepted. */
typedef struct ag_ticket_entry {
    ag_sprite sprite;
    ag_region_id source, destination;
    uint64_t user_data; /* this, `rect`, `levels` and `flags` are an upload's */
    ag_box rect;
    uint8_t levels, flags;
    uint8_t kind;
    bool unsettled; /* its copy has not been reported */
    bool awaited;   /* the commit waits for it */
    bool withdrawn;
} ag_ticket_entry;

typedef struct ag_ticket_state {
    struct ag_ticket_state *next_in_bucket;
    size_t size;
    uint64_t generation;
    bool pending;
    uint32_t count, awaited, unsettled;
    ag_commit_need need;
    /* Most tickets are reported whole or in order, and never need their index. */
    uint32_t next_in_order;
    uint32_t index_mask; /* 0 until it is built */
    uint32_t *index;     /* open addressing by sprite: an entry's number plus one */
    ag_ticket_entry entries[];
} ag_ticket_state;

#define AG_EACH_ENTRY(entry, ticket)                                                               \
    for (ag_ticket_entry * (entry) = (ticket)->entries, *entry##_end = (entry) + (ticket)->count;  \
         (entry) < entry##_end; (entry)++)

/* All zeros, and a heap, to start with. */
typedef struct ag_tickets {
    ag_heap *heap;
    ag_ticket_state **buckets;
    uint32_t bucket_count, count;
    ag_ticket_state *spare; /* saves a small plan an allocation, and its commit a free */
    uint64_t last_generation;
    uint64_t failures[AG_FAILURES_REMEMBERED], failure_count;
} ag_tickets;

void ag_tickets_release(ag_tickets *tickets);
void ag_tickets_free_spare(ag_tickets *tickets);

/* Memory for a ticket of up to `capacity` entries, and room to register it; NULL on failure. */
ag_ticket_state *ag_tickets_prepare(ag_tickets *tickets, uint32_t capacity);
/* Gives it the next generation. */
void ag_tickets_register(ag_tickets *tickets, ag_ticket_state *ticket);
/* Whether it was registered or not. */
void ag_tickets_discard(ag_tickets *tickets, ag_ticket_state *ticket);
ag_ticket_state *ag_tickets_find(const ag_tickets *tickets, uint64_t generation);

/* A ticket's mark is short enough to keep for each sprite. Two tickets may have the same. */
static inline uint32_t ag_ticket_mark(const ag_ticket_state *ticket)
{
    return ticket->generation % (1u << AG_MARK_BITS);
}

/* The entry that will change `sprite`, in a pending ticket with this mark, or NULL. */
ag_ticket_entry *ag_tickets_find_marked(const ag_tickets *tickets, uint32_t mark, ag_sprite sprite,
                                        ag_ticket_state **ticket);

void ag_tickets_note_failure(ag_tickets *tickets, uint64_t generation);
bool ag_tickets_recall_failure(const ag_tickets *tickets, uint64_t generation);

/* NULL if it has none for the sprite. The ticket has all of its entries. */
ag_ticket_entry *ag_ticket_find_entry(ag_ticket_state *ticket, ag_sprite sprite);

#endif
