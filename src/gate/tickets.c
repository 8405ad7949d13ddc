#include "gate/tickets.h"

#include "platform/sanitizer.h"

#include <string.h>

enum { LARGEST_SPARE = 32 << 10 };

static void free_ticket(ag_heap *heap, ag_ticket_state *ticket)
{
    if (ticket)
        ag_free(heap, ticket, ticket->size);
}

void ag_tickets_release(ag_tickets *tickets)
{
    for (uint32_t bucket = 0; bucket < tickets->bucket_count; bucket++) {
        while (tickets->buckets[bucket]) {
            ag_ticket_state *ticket = tickets->buckets[bucket];
            tickets->buckets[bucket] = ticket->next_in_bucket;
            free_ticket(tickets->heap, ticket);
        }
    }
    ag_free(tickets->heap, tickets->buckets, tickets->bucket_count * sizeof *tickets->buckets);
    free_ticket(tickets->heap, tickets->spare);
}

void ag_tickets_free_spare(ag_tickets *tickets)
{
    free_ticket(tickets->heap, tickets->spare);
    tickets->spare = NULL;
}

static ag_ticket_state **bucket_for(const ag_tickets *tickets, uint64_t generation)
{
    return &tickets->buckets[generation & (tickets->bucket_count - 1)];
}

static void link_ticket(ag_tickets *tickets, ag_ticket_state *ticket)
{
    ag_ticket_state **bucket = bucket_for(tickets, ticket->generation);
    ticket->next_in_bucket = *bucket;
    *bucket = ticket;
}

static bool make_room(ag_tickets *tickets)
{
    uint32_t old_count = tickets->bucket_count, new_count = old_count ? 2 * old_count : 16;
    if (tickets->count < old_count)
        return true;
    /* A mark must be enough to find a ticket's bucket. */
    if (new_count > 1u << AG_MARK_BITS)
        return false;
    ag_ticket_state **old = tickets->buckets;
    ag_ticket_state **buckets = ag_alloc_zeroed(tickets->heap, new_count * sizeof *buckets);
    if (!buckets)
        return false;
    tickets->buckets = buckets;
    tickets->bucket_count = new_count;
    for (uint32_t bucket = 0; bucket < old_count; bucket++) {
        while (old[bucket]) {
            ag_ticket_state *ticket = old[bucket];
            old[bucket] = ticket->next_in_bucket;
            link_ticket(tickets, ticket);
        }
    }
    ag_free(tickets->heap, old, old_count * sizeof *old);
    return true;
}

static uint32_t index_size(uint32_t entries)
{
    return 2u << ag_highest_bit(2 * entries - 1);
}

ag_ticket_state *ag_tickets_prepare(ag_tickets *tickets, uint32_t capacity)
{
    if (!make_room(tickets))
        return NULL;
    size_t size = sizeof(ag_ticket_state) + capacity * sizeof(ag_ticket_entry) +
                  index_size(capacity) * sizeof(uint32_t);
    ag_ticket_state *ticket = tickets->spare;
    tickets->spare = NULL;
    if (ticket && ticket->size >= size) {
        size = ticket->size;
    } else {
        free_ticket(tickets->heap, ticket);
        ticket = ag_alloc(tickets->heap, size);
        if (!ticket)
            return NULL;
    }
    *ticket = (ag_ticket_state){.size = size, .index = (void *)&ticket->entries[capacity]};
    return ticket;
}

void ag_tickets_register(ag_tickets *tickets, ag_ticket_state *ticket)
{
    /* It must stay below the tag, and 0 is none. */
    tickets->last_generation = tickets->last_generation % ((UINT64_C(1) << AG_TAG_SHIFT) - 1) + 1;
    ticket->generation = tickets->last_generation;
    link_ticket(tickets, ticket);
    tickets->count++;
}

void ag_tickets_discard(ag_tickets *tickets, ag_ticket_state *ticket)
{
    if (ticket->generation) {
        ag_ticket_state **link = bucket_for(tickets, ticket->generation);
        while (*link != ticket)
            link = &(*link)->next_in_bucket;
        *link = ticket->next_in_bucket;
        tickets->count--;
    }
    if (AG_SANITIZED || tickets->spare || ticket->size > LARGEST_SPARE)
        free_ticket(tickets->heap, ticket);
    else
        tickets->spare = ticket;
}

ag_ticket_state *ag_tickets_find(const ag_tickets *tickets, uint64_t generation)
{
    ag_ticket_state *ticket = tickets->count ? *bucket_for(tickets, generation) : NULL;
    while (ticket && ticket->generation != generation)
        ticket = ticket->next_in_bucket;
    return ticket;
}

ag_ticket_entry *ag_tickets_find_marked(const ag_tickets *tickets, uint32_t mark, ag_sprite sprite,
                                        ag_ticket_state **ticket)
{
    for (ag_ticket_state *at = *bucket_for(tickets, mark); at; at = at->next_in_bucket) {
        if (!at->pending || ag_ticket_mark(at) != mark)
            continue;
        ag_ticket_entry *entry = ag_ticket_find_entry(at, sprite);
        if (entry && !entry->withdrawn) {
            *ticket = at;
            return entry;
        }
    }
    return NULL;
}

void ag_tickets_note_failure(ag_tickets *tickets, uint64_t generation)
{
    tickets->failures[tickets->failure_count++ % AG_FAILURES_REMEMBERED] = generation;
}

bool ag_tickets_recall_failure(const ag_tickets *tickets, uint64_t generation)
{
    for (size_t at = 0; at < AG_MIN(tickets->failure_count, AG_FAILURES_REMEMBERED); at++)
        if (tickets->failures[at] == generation)
            return true;
    return false;
}

/* Where the sprite is in the index, or would go. */
static uint32_t *probe(const ag_ticket_state *ticket, ag_sprite sprite)
{
    for (uint32_t at = ag_sprite_hash(sprite);; at++) {
        uint32_t *cell = &ticket->index[at & ticket->index_mask];
        if (!*cell || ticket->entries[*cell - 1].sprite.bits == sprite.bits)
            return cell;
    }
}

static void build_index(ag_ticket_state *ticket)
{
    ticket->index_mask = index_size(ticket->count) - 1;
    memset(ticket->index, 0, index_size(ticket->count) * sizeof *ticket->index);
    for (uint32_t at = 0; at < ticket->count; at++)
        *probe(ticket, ticket->entries[at].sprite) = at + 1;
}

ag_ticket_entry *ag_ticket_find_entry(ag_ticket_state *ticket, ag_sprite sprite)
{
    uint32_t number = ticket->next_in_order + 1;
    if (ticket->entries[number - 1].sprite.bits != sprite.bits) {
        if (!ticket->index_mask)
            build_index(ticket);
        number = *probe(ticket, sprite);
        if (!number)
            return NULL;
    }
    ticket->next_in_order = number < ticket->count ? number : 0;
    return &ticket->entries[number - 1];
}
