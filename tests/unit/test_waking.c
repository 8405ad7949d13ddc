/* The event count and the queue, in either implementation. */
#include "support/testing.h"
#include "sync/event_count.h"
#include "sync/mpsc.h"

enum { PLAYERS = 3, TURNS = 6000 / SLOWDOWN, NODES = 20000 / SLOWDOWN };

TEST(a_wait_ends_at_once_after_a_signal_and_otherwise_at_its_deadline)
{
    ag_event_count events = {0};
    uint32_t seen = ag_event_count_read(&events);
    uint64_t deadline = ag_deadline_in(2 * AG_MILLISECOND);
    assert_false(ag_event_count_wait(&events, seen, deadline));
    assert_true(ag_now() >= deadline);
    ag_event_count_signal(&events);
    assert_true(ag_event_count_wait(&events, seen, AG_NEVER));
}

typedef struct game {
    ag_event_count events;
    atomic_uint joined, turn;
    atomic_bool slept_through;
} game;

static void *take_turns(void *argument)
{
    game *g = argument;
    for (unsigned own = g->joined++; own < TURNS && !g->slept_through;) {
        uint32_t seen = ag_event_count_read(&g->events);
        if (g->turn == own) {
            g->turn++;
            own += PLAYERS;
            ag_event_count_signal(&g->events);
            continue;
        }
        uint64_t deadline = ag_deadline_in(10 * AG_SECOND);
        ag_event_count_wait(&g->events, seen, deadline);
        if (ag_now() >= deadline)
            g->slept_through = true;
    }
    return NULL;
}

TEST(every_sleeper_wakes_for_every_signal)
{
    game g = {0};
    pthread_t players[PLAYERS];
    for (size_t at = 0; at < PLAYERS; at++)
        players[at] = start_thread(take_turns, &g);
    for (size_t at = 0; at < PLAYERS; at++)
        pthread_join(players[at], NULL);
    assert_false(g.slept_through);
    assert_int_equal(g.turn, TURNS);
}

typedef struct letter {
    ag_mpsc_node node;
    size_t sender, number;
} letter;

typedef struct post {
    ag_mpsc queue;
    atomic_size_t joined;
    letter letters[PLAYERS][NODES];
} post;

static void *send_letters(void *argument)
{
    post *p = argument;
    size_t sender = p->joined++;
    for (size_t number = 0; number < NODES; number++) {
        p->letters[sender][number] = (letter){.sender = sender, .number = number};
        ag_mpsc_push(&p->queue, &p->letters[sender][number].node);
    }
    return NULL;
}

TEST(the_queue_gives_each_node_once_and_in_its_producers_order)
{
    post *p = must_allocate(1, sizeof *p);
    pthread_t senders[PLAYERS];
    for (size_t at = 0; at < PLAYERS; at++)
        senders[at] = start_thread(send_letters, p);
    size_t next[PLAYERS] = {0}, received = 0;
    for (uint64_t deadline = ag_deadline_in(HANG_NS); received < (size_t)PLAYERS * NODES;) {
        REQUIRE(ag_now() < deadline);
        for (ag_mpsc_node *node = ag_mpsc_take_all(&p->queue); node; node = node->next, received++)
            REQUIRE_EQUAL(((letter *)node)->number, next[((letter *)node)->sender]++);
    }
    for (size_t at = 0; at < PLAYERS; at++)
        pthread_join(senders[at], NULL);
    assert_true(ag_mpsc_is_empty(&p->queue));
    free(p);
}
