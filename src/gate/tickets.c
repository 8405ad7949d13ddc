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

ag_ticket_state *ag_tickets_prepare(ag_tickets *tickets, uint32_t capacity)
{
    if (!make_room(tickets))
        return NULL;
    uint32_t index_size = 2;
    while (index_size < 2 * capacity)
        index_size *= 2;
    size_t index_bytes = index_size * sizeof(uint32_t);
    size_t size = sizeof(ag_ticket_state) + capacity * sizeof(ag_line) + index_bytes;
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
    *ticket = (ag_ticket_state){.size = size, .index_mask = index_size - 1};
    ticket->index = memset(&ticket->lines[capacity], 0, index_bytes);
    return ticket;
}

void ag_tickets_register(ag_tickets *tickets, ag_ticket_state *ticket)
{
    do
        ticket->generation = ++tickets->last_generation;
    while (!ag_ticket_mark(ticket));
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

ag_line *ag_tickets_find_marked(const ag_tickets *tickets, uint32_t mark, ag_sprite sprite,
                                ag_ticket_state **ticket)
{
    for (ag_ticket_state *at = mark ? *bucket_for(tickets, mark) : NULL; at;
         at = at->next_in_bucket) {
        if (!at->pending || ag_ticket_mark(at) != mark)
            continue;
        ag_line *line = ag_ticket_find_line(at, sprite);
        if (line && !line->withdrawn) {
            *ticket = at;
            return line;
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
        if (!*cell || ticket->lines[*cell - 1].sprite.bits == sprite.bits)
            return cell;
    }
}

ag_line *ag_ticket_add_line(ag_ticket_state *ticket, ag_sprite sprite)
{
    uint32_t *cell = probe(ticket, sprite);
    if (*cell)
        return NULL;
    ag_line *line = &ticket->lines[ticket->count];
    *cell = ++ticket->count;
    *line = (ag_line){.sprite = sprite};
    return line;
}

ag_line *ag_ticket_find_line(ag_ticket_state *ticket, ag_sprite sprite)
{
    uint32_t number = *probe(ticket, sprite);
    return number ? &ticket->lines[number - 1] : NULL;
}
