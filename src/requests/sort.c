/* A merge sort of a state's list: highest rank first, and otherwise in the order they are in. */
#include "requests/requests.h"

#include "base/geometry.h"

static uint64_t rank_of(const ag_link *link)
{
    return ag_request_of(link)->rank;
}

/* Both are sorted, linked by `next` alone, and end with NULL. */
static ag_link *merge(ag_link *earlier, ag_link *later)
{
    ag_link *first, **last = &first;
    while (earlier && later) {
        ag_link **from = rank_of(earlier) >= rank_of(later) ? &earlier : &later;
        *last = *from;
        last = &(*from)->next;
        *from = *last;
    }
    *last = AG_OR(earlier, later);
    return first;
}

void ag_requests_sort_for_placing(ag_requests *requests, ag_request_state state)
{
    ag_link *head = &requests->in_state[state];
    /* Like a binary counter: run k is empty, or has 2^k requests. */
    ag_link *runs[64], *sorted = NULL;
    size_t used = 0;
    AG_EACH_LINK(link, head) {
        ag_link *carry = link;
        carry->next = NULL;
        size_t at = 0;
        for (; at < used && runs[at]; runs[at++] = NULL)
            carry = merge(runs[at], carry);
        used += at == used;
        runs[at] = carry;
    }
    for (size_t at = 0; at < used; at++)
        sorted = merge(runs[at], sorted);
    ag_list_init(head);
    for (ag_link *next; sorted; sorted = next) {
        next = sorted->next;
        ag_list_insert_before(head, sorted);
    }
}
