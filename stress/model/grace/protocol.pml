/* The grace period of src/sync/portable/rcu.c.
 *
 * Two readers compete for one slot, so either may have to use the shared counters. Each makes two
 * sections, perhaps nested, and may exit inside one. A writer replaces an object twice, and frees
 * the old one after a grace period. At any moment, or never, writers take over the readers' fence.
 *
 * Memory is x86's: a plain store waits in its thread's buffer until a fence, or until the buffer
 * happens to drain. Weaker processors also rely on the acquires and releases, which
 * ThreadSanitizer checks. */
#include "guards.pml"

#define READERS  2
#define SECTIONS 2
#define VERSIONS 3

byte published, freed_before;
bool writers_fence, taken, slot_used, current_counter;
byte sequence, counters[2], owners, exited;

/* Only the slot's owner stores to `sequence`, and only the writer to `published`. Each has run
 * ahead of memory by so many increments. */
byte sequence_buffered, published_buffered;

#define drain(variable, buffered) variable = variable + buffered; buffered = 0

proctype buffers()
{
end:
    do
    :: d_step { sequence_buffered > 0; sequence_buffered--; sequence++ }
    :: d_step { published_buffered > 0; published_buffered--; published++ }
    :: d_step { !writers_fence; writers_fence = true }
    od
}

inline claim_slot()
{
    if
    :: !taken ->
        d_step { has_slot = !taken || !GUARD(CLAIM_ATOMICALLY); taken = true; owners = owners + has_slot };
        d_step { claim(slot_is_ours, owners <= 1) };
        if
        :: d_step { has_slot && GUARD(RAISE_SLOTS_USED); slot_used = true }
        :: else
        fi
    :: else
    fi
}

inline enter()
{
    if
    :: has_slot ->
        sequence_buffered++;
        if
        :: d_step { !writers_fence && GUARD(FENCE_UNLESS_WRITERS_DO); drain(sequence, sequence_buffered) }
        :: else
        fi
    :: else ->
        if
        :: sections == 0 -> claim_slot()
        :: else
        fi;
        if
        :: has_slot ->
            sequence_buffered++;
            if
            :: d_step { GUARD(FENCE_FIRST_SECTION); drain(sequence, sequence_buffered) }
            :: else
            fi
        :: else -> counter = current_counter; counters[counter]++
        fi
    fi
}

inline leave()
{
    if
    :: d_step { has_slot; sequence_buffered++ }
    :: d_step { !has_slot; counters[counter]-- }
    fi
}

proctype reader()
{
    bool has_slot, counter, inside;
    byte sections, seen;
    do
    :: sections < SECTIONS && !inside ->
        enter();
        d_step { seen = published; inside = true; sections++ };
        if /* a nested section ends */
        :: !GUARD(END_ONLY_THE_OUTERMOST) -> leave(); inside = false
        :: true
        fi;
        d_step { claim(object_is_alive, seen >= freed_before); seen = 0 };
        if
        :: inside -> leave(); inside = false
        :: true
        fi
    :: break
    od;
    if
    :: inside && GUARD(END_SECTION_AT_EXIT) -> leave()
    :: else
    fi;
    d_step {
        if
        :: has_slot -> drain(sequence, sequence_buffered); taken = false; owners--
        :: else
        fi;
        exited++
    }
}

inline wait_for_counters()
{
    do
    :: current = current_counter;
       d_step { other_is_empty = counters[!current] == 0; seen_empty = seen_empty | other_is_empty << !current };
       seen_empty = seen_empty | (counters[current] == 0) << current;
       if
       :: seen_empty == 3 || (!GUARD(WAIT_FOR_BOTH_COUNTERS) && seen_empty >> current & 1) -> break
       :: else -> d_step { claim(writer_can_finish, exited < READERS || counters[0] + counters[1] == 0) }
       fi;
       if
       :: other_is_empty -> current_counter = !current
       :: else
       fi
    od;
    atomic { seen_empty = 0; current = 0; other_is_empty = 0 }
}

proctype writer()
{
    byte version, noted, seen_empty;
    bool current, other_is_empty;
    for (version : 1 .. VERSIONS - 1) {
        published_buffered++;
        if
        :: d_step { GUARD(FENCE_THE_WRITER); drain(published, published_buffered) }
        :: else
        fi;
        if
        :: d_step { writers_fence && GUARD(FENCE_ALL_THREADS); drain(sequence, sequence_buffered) }
        :: else
        fi;
        if
        :: slot_used -> noted = sequence
        :: else
        fi;
        if
        :: noted % 2 == 0 || sequence != noted || !GUARD(WAIT_FOR_EVERY_SLOT) -> noted = 0
        :: d_step { exited == READERS; claim(writer_can_finish, noted % 2 == 0 || sequence != noted); noted = 0 }
        fi;
        wait_for_counters();
        freed_before = version
    }
}

init
{
    atomic {
        READ_MISSING_GUARD;
        run reader();
        run reader();
        run writer();
        run buffers()
    }
}
