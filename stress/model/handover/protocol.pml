/* The hand-over between the owner and upkeep, for Spin. They take turns at one errand:
 *
 *     AT_HOME --the owner has filled it--> OUT --upkeep has planned--> BACK --collected--> AT_HOME
 *
 * A host ticks, asks for changes and may destroy the atlas, a reader touches sprites, and upkeep
 * may stop for ever. Memory is sequentially consistent here, as in the gate's model. */
#include "guards.pml"
#include "state.pml"
#include "owner.pml"

inline update_copy()
{
    for (r : 0 .. REGIONS - 1) {
        copy[r] = (HAS(errand.changed, r) -> errand.holds[r] : copy[r]);
        claim(copy_is_faithful, copy[r] == errand.true_layout[r]);
        errand.holds[r] = 0;
        errand.true_layout[r] = 0
    }
    errand.changed = 0;
    frame_served = frame_sent
}

/* The victim is any sprite of the copy that has not been used in this frame. */
inline choose_victim(region)
{
    copy[region] != NONE && use[copy[region]] < frame;
    errand.victim = copy[region];
    errand.word_seen = use[errand.victim];
    errand.frame_of_choice = frame
}

inline run_errand()
{
    d_step {
        take_errand(UPKEEP);
        update_copy();
        errand.mover = (copy[0] == NONE -> copy[1] : NONE);
        errand.state = (GUARD(RETURN_AFTER_PLANNING) -> errand.state : BACK)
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
    :: GUARD(SUMMON_AFTER_RETURNING) ->
       d_step { claim(atlas_is_alive, !destroyed); errand.user = NONE; errand.state = BACK };
       summon(OWNER)
    :: else ->
       summon(OWNER);
       d_step { errand.user = NONE; errand.state = BACK }
    fi
}

proctype upkeep()
{
    bool wanted;
    do
    :: begin_round(UPKEEP);
       if
       :: wanted && errand.state == OUT -> run_errand()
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
       summon(OWNER)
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
           claim(nobody_oversleeps, !summoned[OWNER]);
           claim(nobody_oversleeps, !summoned[UPKEEP] || upkeep_is_stuck);
           claim(every_tick_is_served,
                 upkeep_is_stuck || (frame_served == frame && errand.state == AT_HOME));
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
