/* The hand-over between the owner and upkeep, for Spin. They take turns at one slice:
 *
 *     IDLE --the owner has filled it--> RUNNING --upkeep has planned--> DONE --collected--> IDLE
 *
 * A host ticks, asks for changes and may destroy the atlas, a reader touches sprites, and upkeep
 * may stop for ever. Memory is sequentially consistent here, as in the gate's model. */
#include "guards.pml"
#include "state.pml"
#include "owner.pml"

inline update_copy()
{
    for (r : 0 .. REGIONS - 1) {
        copy[r] = (HAS(slice.changed, r) -> slice.holds[r] : copy[r]);
        claim(copy_is_faithful, copy[r] == slice.true_layout[r]);
        slice.holds[r] = 0;
        slice.true_layout[r] = 0
    }
    slice.changed = 0;
    frame_served = frame_sent
}

/* The victim is any sprite of the copy that has not been used in this frame. */
inline choose_victim(region)
{
    copy[region] != NONE && use[copy[region]] < frame;
    slice.victim = copy[region];
    slice.word_seen = use[slice.victim];
    slice.frame_of_choice = frame
}

inline run_slice()
{
    d_step {
        take_slice(UPKEEP);
        update_copy();
        slice.mover = (copy[0] == NONE -> copy[1] : NONE);
        slice.state = (GUARD(RETURN_AFTER_PLANNING) -> slice.state : DONE)
    };
    if
    :: d_step { choose_victim(0) }
    :: d_step { choose_victim(1) }
    :: skip
    :: upkeep_is_stuck = true;
end_stuck:
       false
    fi;
    if
    :: GUARD(WAKE_AFTER_RETURNING) ->
       d_step { claim(atlas_is_alive, !destroyed); slice.user = NONE; slice.state = DONE };
       wake(OWNER)
    :: else ->
       wake(OWNER);
       d_step { slice.user = NONE; slice.state = DONE }
    fi
}

proctype upkeep()
{
    bool wanted;
    do
    :: begin_round(UPKEEP);
       if
       :: wanted && slice.state == RUNNING -> run_slice()
       :: else
       fi;
       end_round(UPKEEP)
    od
}

/* A touch is a compare-and-swap, which fails once the sprite is leaving. */
inline touch(sprite)
{
    use[sprite] < frame && !leaving[UPKEEP];
    use[sprite] = frame;
    last_touch[sprite] = frame
}

proctype reader()
{
end_idle:
    do
    :: d_step { touch(0) }
    :: d_step { touch(1) }
    od
}

inline leave(thread, guard)
{
    leaving[thread] = true;
end_waiting:
    !visiting[thread] || !GUARD(guard)
}

proctype host()
{
    do
    :: if
       :: d_step { frame < TICKS; frame++ }
       :: d_step { asked < CHANGES; asked++ }
       fi;
       wake(OWNER)
    :: leave(UPKEEP, DESTROY_WAITS_FOR_UPKEEP);
       leave(OWNER, DESTROY_WAITS_FOR_OWNER);
       destroyed = true;
       break
    :: break
    od
}

/* Runs when no thread can take a step, so whatever is undone now stays undone. */
proctype judge()
{
    timeout;
    d_step {
        claim(owner_never_waits, !visiting[OWNER]);
        if
        :: !leaving[UPKEEP] ->
           claim(nobody_oversleeps, !woken[OWNER]);
           claim(nobody_oversleeps, !woken[UPKEEP] || upkeep_is_stuck);
           claim(every_tick_is_served,
                 upkeep_is_stuck || (frame_served == frame && slice.state == IDLE));
           claim(owner_never_waits, committed == asked)
        :: else -> claim(nobody_oversleeps, destroyed || upkeep_is_stuck)
        fi
    }
}

init
{
    atomic {
        READ_MISSING_GUARD;
        d_step { put(1, 0); use[0] = 0 }
        run owner();
        run upkeep();
        run reader();
        run host();
        run judge()
    }
}
