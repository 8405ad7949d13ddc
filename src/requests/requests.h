/* The requests that the owner has taken: a list for each state, and the order of each sprite's
 * changes. Only the owner calls these. */
#ifndef AG_REQUESTS_REQUESTS_H
#define AG_REQUESTS_REQUESTS_H

#include "requests/order.h"

typedef struct ag_requests {
    ag_link in_state[AG_REQUEST_STATES];
    uint64_t area[AG_REQUEST_STATES]; /* of their regions */
    ag_link open;                     /* those without an outcome, by serial */
    ag_order order;
    ag_link *bookmark; /* in a state's list, or NULL; it moves on when its request leaves */
    ag_request *first_concluded, **next_concluded; /* the ledger has yet to hear of these */
} ag_requests;

void ag_requests_init(ag_requests *requests, ag_heap *heap);
/* Frees them all, without an outcome. */
void ag_requests_release(ag_requests *requests);
const char *ag_requests_validate(const ag_requests *requests);

/* Puts it at the end of that state's list. */
void ag_requests_set_state(ag_requests *requests, ag_request *request, ag_request_state next);
void ag_requests_move_all(ag_requests *requests, ag_request_state from, ag_request_state to);
void ag_requests_add_area(ag_requests *requests, ag_request *request, uint64_t area);

/* A lone update that the item makes pointless, or NULL. */
ag_request *ag_requests_superseded_by(const ag_requests *requests, const ag_item *item);
/* Takes in a submitted request, behind the earlier changes of its sprites. Those that it makes
 * wait for a remove stop waiting for room. */
void ag_requests_admit(ag_requests *requests, ag_request *request);
/* Gives it its outcome, and lets the changes behind it go on. */
void ag_requests_conclude(ag_requests *requests, ag_request *request, ag_status status);
/* Those concluded since the last call, in that order, by `next_concluded`. */
ag_request *ag_requests_take_concluded(ag_requests *requests);
/* Makes `finished` the list of those that are, which are the caller's to free. */
void ag_requests_take_finished(ag_requests *requests, ag_link *finished);
/* Orders a state's requests as the layout likes to be given them. Allocates nothing. */
void ag_requests_sort_for_placing(ag_requests *requests, ag_request_state state);

static inline bool ag_requests_any(const ag_requests *requests, ag_request_state state)
{
    return !ag_list_is_empty(&requests->in_state[state]);
}

/* NULL if there is none. */
static inline ag_request *ag_requests_first(const ag_requests *requests, ag_request_state state)
{
    return ag_requests_any(requests, state) ? ag_request_of(requests->in_state[state].next) : NULL;
}

#endif
