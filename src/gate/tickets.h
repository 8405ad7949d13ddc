/* The tickets that are pending or have a copy out, by generation, and their lines by sprite. */
#ifndef AG_GATE_TICKETS_H
#define AG_GATE_TICKETS_H

#include "gate/regions.h"
#include "mapping/mapping.h"

enum { AG_FAILURES_REMEMBERED = 256 };

/* An entry of a plan, once accepted. */
typedef struct ag_line {
    ag_sprite sprite;
    ag_region_id source, destination;
    uint64_t user_data; /* this, `rect`, `levels` and `flags` are an upload's */
    ag_box rect;
    uint8_t levels, flags;
    uint8_t kind;
    bool unsettled; /* its copy has not been reported */
    bool awaited;   /* the commit waits for it */
    bool withdrawn;
} ag_line;

typedef struct ag_ticket_state {
    struct ag_ticket_state *next_in_bucket;
    size_t size;
    uint64_t generation;
    bool pending;
    uint32_t count, awaited, unsettled;
    ag_commit_need need;
    uint32_t index_mask;
    uint32_t *index; /* open addressing by sprite: a line's number plus one */
    ag_line lines[];
} ag_ticket_state;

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

/* Memory for a ticket of up to `capacity` lines, and room to register it; NULL on failure. */
ag_ticket_state *ag_tickets_prepare(ag_tickets *tickets, uint32_t capacity);
/* Gives it the next generation. */
void ag_tickets_register(ag_tickets *tickets, ag_ticket_state *ticket);
/* Whether it was registered or not. */
void ag_tickets_discard(ag_tickets *tickets, ag_ticket_state *ticket);
ag_ticket_state *ag_tickets_find(const ag_tickets *tickets, uint64_t generation);

/* A ticket's mark is short enough to keep for each sprite, and never 0. */
static inline uint32_t ag_ticket_mark(const ag_ticket_state *ticket)
{
    return (uint32_t)ticket->generation;
}

/* The line that will change `sprite`, in the pending ticket with this mark. */
ag_line *ag_tickets_find_marked(const ag_tickets *tickets, uint32_t mark, ag_sprite sprite,
                                ag_ticket_state **ticket);

void ag_tickets_note_failure(ag_tickets *tickets, uint64_t generation);
bool ag_tickets_recall_failure(const ag_tickets *tickets, uint64_t generation);

/* A new line, blank but for its sprite; NULL if the ticket has one for it already. */
ag_line *ag_ticket_add_line(ag_ticket_state *ticket, ag_sprite sprite);
ag_line *ag_ticket_find_line(ag_ticket_state *ticket, ag_sprite sprite);

#endif
