/* Read sections and grace periods from C11 atomics. Nothing here locks, allocates or can fail.
 *
 * A thread's first section claims a slot, which it gives back as it exits. The slot's sequence is
 * odd while the thread is inside. A grace period notes the odd ones, and waits until each changes.
 *
 * Why that is enough. A reader marks its slot, fences, and loads a pointer. A writer unlinks,
 * fences, and loads the marks. Whichever fence comes second sees the other side's store: either the
 * writer waits for the reader, or the reader cannot reach what was unlinked. Where the system lets
 * a writer put a fence into every thread, readers leave theirs out.
 *
 * A thread without a slot counts itself in one of two shared counters. A writer must see each at
 * zero once, and points new sections at the empty one so that the other drains.
 *
 * stress/model/grace models this, with a store buffer for each reader. */
#include "sync/rcu.h"

#include "platform/clock.h"
#include "platform/futex.h"
#include "platform/memory.h"
#include "platform/sanitizer.h"
#include "platform/thread.h"
#include "sync/portable/readers.h"

#include <stdalign.h>

typedef struct reader_slot {
    alignas(AG_CACHE_LINE) _Atomic(uint32_t) sequence;
    atomic_bool taken;
} reader_slot;

/* Process-wide, since a section covers every atlas. */
static struct {
    alignas(AG_CACHE_LINE) atomic_bool writers_fence; /* never cleared */
    atomic_uint slots_used;                           /* no later slot has ever been taken */
    alignas(AG_CACHE_LINE) atomic_uint current_counter;
    atomic_uint counters[2];
    reader_slot slots[AG_READER_SLOTS];
} readers;

static AG_FAST_THREAD_LOCAL struct {
    reader_slot *slot;
    atomic_uint *counter; /* of its latest section, if it found no slot */
    size_t depth;
} this_reader;

static inline void advance_sequence(reader_slot *slot)
{
    uint32_t next = atomic_load_explicit(&slot->sequence, memory_order_relaxed) + 1;
    /* [section] Release; pairs with the acquires in ag_rcu_synchronize(). Without it a free could
     * overtake the reads of the section before. A writer may see only the next one's beginning. */
    atomic_store_explicit(&slot->sequence, next, memory_order_release);
}

static void give_slot_back(reader_slot *slot)
{
    if (atomic_load(&slot->sequence) % 2)
        advance_sequence(slot);
    atomic_store(&slot->taken, false);
}

/* A later destructor of the host's may read again, and then claims a slot again. */
static void forget_this_reader(void *slot)
{
    if (slot != &readers)
        give_slot_back(slot);
    else if (this_reader.depth)
        atomic_fetch_sub(this_reader.counter, 1);
    this_reader.slot = NULL;
    this_reader.counter = NULL;
    this_reader.depth = 0;
}

static reader_slot *claim_slot(void)
{
    for (unsigned at = 0; at < AG_READER_SLOTS; at++) {
        reader_slot *slot = &readers.slots[at];
        if (atomic_load(&slot->taken) || atomic_exchange(&slot->taken, true))
            continue;
        unsigned used = atomic_load(&readers.slots_used);
        while (used <= at && !atomic_compare_exchange_weak(&readers.slots_used, &used, at + 1)) {
        }
        if (ag_call_at_thread_exit(forget_this_reader, slot))
            return slot;
        give_slot_back(slot);
        break;
    }
    ag_call_at_thread_exit(forget_this_reader, &readers);
    return NULL;
}

static AG_NOINLINE void enter_without_slot(void)
{
    if (!this_reader.counter)
        this_reader.slot = claim_slot();
    if (this_reader.slot) {
        advance_sequence(this_reader.slot);
    } else {
        this_reader.counter = &readers.counters[atomic_load(&readers.current_counter)];
        atomic_fetch_add(this_reader.counter, 1);
    }
    /* [mark] Pairs with fence_against_readers(). */
    ag_full_fence();
}

void ag_rcu_enter(void)
{
    if (this_reader.depth++)
        return;
    if (AG_UNLIKELY(!this_reader.slot)) {
        enter_without_slot();
        return;
    }
    advance_sequence(this_reader.slot);
    /* [mark] Pairs with fence_against_readers(). Without a fence from one side or the other, the
     * mark could still be in this core's store buffer while the writer looks. */
    if (atomic_load_explicit(&readers.writers_fence, memory_order_acquire))
        atomic_signal_fence(memory_order_seq_cst);
    else
        ag_full_fence();
}

void ag_rcu_leave(void)
{
    if (--this_reader.depth)
        return;
    if (AG_LIKELY(this_reader.slot))
        advance_sequence(this_reader.slot);
    else /* [section] At least release. */
        atomic_fetch_sub(this_reader.counter, 1);
}

bool ag_rcu_inside(void)
{
    return this_reader.depth != 0;
}

void ag_rcu_prepare(void)
{
    ag_rcu_enter();
    ag_rcu_leave();
    if (!atomic_load(&readers.writers_fence) && ag_fence_all_threads())
        atomic_store(&readers.writers_fence, true);
}

static void fence_against_readers(void)
{
    /* [mark] Pairs with ag_rcu_enter(). If the flag is still clear after this fence, a reader that
     * sees it set sees the unlinking too. */
    ag_full_fence();
    /* A sandbox may have begun to refuse the call. No store stays buffered this long. */
    if (atomic_load(&readers.writers_fence) && !ag_fence_all_threads())
        for (uint64_t end = ag_deadline_in(20 * AG_MILLISECOND); ag_now() < end;)
            ag_sleep(ag_time_until(end));
}

/* Readers wake nobody, so a writer polls: at once for one that is running, then ever more rarely.
 */
static void pause_for_readers(uint64_t *polls)
{
    enum { SPINS = 128, FIRST_NAP_NS = 32000, MOST_DOUBLINGS = 8 };
    uint64_t done = (*polls)++;
    if (done < SPINS) {
        ag_spin_hint();
        return;
    }
    uint64_t doublings = (done - SPINS) / 4;
    ag_sleep((uint64_t)FIRST_NAP_NS << (doublings < MOST_DOUBLINGS ? doublings : MOST_DOUBLINGS));
}

static void wait_for_counters(void)
{
    bool seen_empty[2] = {false, false};
    for (uint64_t polls = 0;; pause_for_readers(&polls)) {
        unsigned current = atomic_load(&readers.current_counter);
        bool other_is_empty = !atomic_load(&readers.counters[!current]);
        seen_empty[!current] |= other_is_empty;
        seen_empty[current] |= !atomic_load(&readers.counters[current]);
        if (seen_empty[0] && seen_empty[1])
            return;
        if (other_is_empty)
            atomic_store(&readers.current_counter, !current);
    }
}

void ag_rcu_synchronize(void)
{
    fence_against_readers();
    /* All are noted first, so that no time goes on a section that began during the wait. */
    uint32_t noted[AG_READER_SLOTS];
    unsigned used = atomic_load(&readers.slots_used);
    /* [section] At least acquire, here and below; pairs with advance_sequence(). */
    for (unsigned at = 0; at < used; at++)
        noted[at] = atomic_load(&readers.slots[at].sequence);
    uint64_t polls = 0;
    for (unsigned at = 0; at < used; at++)
        while (noted[at] % 2 && atomic_load(&readers.slots[at].sequence) == noted[at])
            pause_for_readers(&polls);
    wait_for_counters();
}

static void forget_other_threads(void)
{
    for (reader_slot *slot = readers.slots; slot < readers.slots + AG_READER_SLOTS; slot++)
        if (slot != this_reader.slot)
            give_slot_back(slot);
    for (atomic_uint *counter = readers.counters; counter < readers.counters + 2; counter++)
        atomic_store(counter, this_reader.depth && counter == this_reader.counter);
    ag_futex_forget_sleepers();
}

bool ag_rcu_survive_fork(void)
{
    return ag_call_around_fork(NULL, NULL, forget_other_threads);
}

size_t ag_reader_slots_taken(void)
{
    size_t taken = 0;
    for (size_t at = 0; at < AG_READER_SLOTS; at++)
        taken += atomic_load(&readers.slots[at].taken);
    return taken;
}
