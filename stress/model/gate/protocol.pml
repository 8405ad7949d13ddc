/* The gate's protocol, for Spin: an owner, two copy workers, two readers, a held snapshot and the
 * reclaimer, over any two tickets. Memory is sequentially consistent here; the orderings that the
 * C code relies on are ThreadSanitizer's to check. */
#include "guards.pml"
#include "state.pml"
#include "owner.pml"

#define HAS_ITS_REGIONS \
    (!IS_FREE(copy[job].to) && (copy[job].from == NONE || !IS_FREE(copy[job].from)))

/* A destination is garbage while it is being written, and stays so if the copy fails. */
inline write_pixels(value)
{
    claim(copy_has_its_regions, HAS_ITS_REGIONS || !GUARD(REPORT_AFTER_WRITING));
    region[copy[job].to].pixels = value
}

inline take(which)
{
    copy[which].state == QUEUED;
    job = which;
    copy[job].state = (GUARD(REPORT_AFTER_WRITING) -> RUNNING : FINISHED);
    write_pixels(GARBAGE)
}

inline report_as(outcome)
{
    copy[job].state = (GUARD(REPORT_AFTER_WRITING) -> outcome : copy[job].state);
    job = 0
}

#define SOURCE_PIXELS \
    (copy[job].from == NONE -> NEW_IMAGE(job / SPRITES) : region[copy[job].from].pixels)

proctype worker()
{
    byte job;
end_idle:
    do
    :: if
       :: d_step { take(0) }
       :: d_step { take(1) }
       :: d_step { take(2) }
       :: d_step { take(3) }
       fi;
       if
       :: d_step { texels = SOURCE_PIXELS; write_pixels(texels); report_as(FINISHED) }
       :: d_step { write_pixels(GARBAGE); report_as(FAILED) }
       fi
    od
}

/* A reader can put this off for as long as it likes, so one look stands for a look at any time. */
inline look()
{
    claim(snapshot_is_alive, snapshot[seen].alive);
    for (s : 0 .. SPRITES - 1) {
        r = snapshot[seen].shows[s];
        claim(ticket_is_whole,
              !HAS(snapshot[seen].changed, s) || r == NONE || region[r].born == seen ||
              IS_FREE(r));
        claim(pixels_are_right, (r == NONE -> NONE : region[r].pixels) == snapshot[seen].image[s])
    }
}

inline enter_section()
{
    inside = inside | BIT(me)
}

inline leave_section()
{
    inside = inside & ~BIT(me);
    awaited = awaited & ~BIT(me)
}

proctype reader(byte me)
{
    byte seen;
    enter_section();
    seen = current;
    d_step { look(); leave_section(); seen = 0 }
}

proctype holder(byte me)
{
    byte seen;
    inside = inside | (GUARD(ACQUIRE_IN_SECTION) -> BIT(me) : 0);
    seen = current;
    d_step { claim(snapshot_is_alive, snapshot[seen].alive); snapshot[seen].holders++ }
    d_step { leave_section() }
    if
    :: d_step { look(); snapshot[seen].holders--; seen = 0 }
    :: d_step { seen = 0 } /* holds it for ever */
    fi
}

proctype reclaimer()
{
    byte goal;
end_idle:
    do
    :: d_step { stamp > done; goal = stamp }
       awaited = inside;
       d_step {
           awaited == 0;
           done = (GUARD(STAMP_BEFORE_SYNCHRONIZE) -> goal : stamp);
           goal = 0
       }
    od
}

init
{
    atomic {
        READ_MISSING_GUARD;
        d_step {
            snapshot[0].alive = true;
            for (s : 0 .. SPRITES - 1) {
                snapshot[0].shows[s] = s;
                snapshot[0].image[s] = FIRST_IMAGE(s);
                region[s].owned = true;
                region[s].pixels = FIRST_IMAGE(s)
            }
            skip
        }
        run reader(0);
        run reader(1);
        run holder(2);
        run owner();
        run worker();
        run worker();
        run reclaimer()
    }
}
