/* The owner's pump: it commits the host's changes, collects the slice, and sends it out again. */

inline put(region, sprite)
{
    layout[region] = sprite;
    changed = changed | BIT(region)
}

inline take_out(sprite)
{
    use[sprite] = LEAVING;
    for (r : 0 .. REGIONS - 1) {
        if
        :: layout[r] == sprite -> put(r, NONE)
        :: else
        fi
    }
    skip
}

#define MAY_ADD_TO(region) (layout[region] == NONE && !has_added)

inline add_to(region)
{
    put(region, 1);
    use[1] = frame;
    last_touch[1] = frame;
    has_added = true
}

/* A remove and an add can put another sprite where the source of a move was. */
inline commit_changes()
{
    do
    :: committed < asked ->
       atomic {
           claim(atlas_is_alive, !destroyed);
           if
           :: d_step { take_out(0) }
           :: d_step { MAY_ADD_TO(0); add_to(0) }
           :: d_step { MAY_ADD_TO(1); add_to(1) }
           fi;
           committed++
       }
    :: else -> break
    od
}

inline begin_move()
{
    if
    :: slice.mover != NONE && (layout[1] == slice.mover || !GUARD(CHECK_THE_SOURCE)) &&
       (layout[0] == NONE || !GUARD(CHECK_THE_DESTINATION)) ->
       claim(move_still_holds, layout[1] == slice.mover && layout[0] == NONE);
       put(0, slice.mover);
       put(1, NONE)
    :: else
    fi
}

#define VICTIM_IS_AS_SEEN \
    (slice.victim != NONE && use[slice.victim] != LEAVING && \
     (use[slice.victim] == slice.word_seen || !GUARD(CLAIM_THE_WORD_SEEN)))

inline evict()
{
    claim(used_sprite_stays, last_touch[slice.victim] < slice.frame_of_choice);
    take_out(slice.victim)
}

inline collect()
{
    if
    :: slice.state == DONE || (slice.state == RUNNING && !GUARD(COLLECT_ONLY_WHEN_BACK)) ->
       d_step { take_slice(OWNER); begin_move() };
       if
       :: d_step { VICTIM_IS_AS_SEEN && GUARD(CLAIM_IN_ONE_STEP); evict() }
       :: VICTIM_IS_AS_SEEN && !GUARD(CLAIM_IN_ONE_STEP) -> d_step { evict() }
       :: !VICTIM_IS_AS_SEEN
       fi;
       d_step {
           slice.mover = NONE;
           slice.victim = NONE;
           slice.word_seen = 0;
           slice.frame_of_choice = 0;
           slice.user = NONE;
           slice.state = IDLE
       }
    :: else
    fi
}

inline fill()
{
    slice.changed = changed;
    changed = 0;
    for (r : 0 .. REGIONS - 1) {
        slice.holds[r] = (HAS(slice.changed, r) -> layout[r] : 0);
        slice.true_layout[r] = layout[r]
    }
    slice.user = NONE
}

#define IS_AWAY (slice.state != IDLE)

inline send()
{
    if
    :: frame_sent < frame && (!IS_AWAY || !GUARD(SEND_ONLY_FROM_HOME)) ->
       d_step {
           frame_sent = frame;
           slice.state = (GUARD(SEND_AFTER_FILLING) -> slice.state : RUNNING);
           take_slice(OWNER)
       };
       if
       :: GUARD(SEND_AFTER_FILLING) && GUARD(WAKE_AFTER_SENDING) ->
          d_step { fill(); slice.state = RUNNING };
          wake(UPKEEP)
       :: else ->
          wake(UPKEEP);
          d_step { fill(); slice.state = RUNNING }
       fi;
end_blocked:
       GUARD(GO_ON_WHILE_OUT) || slice.state == DONE
    :: else ->
       d_step {
           frame_sent = (IS_AWAY && !GUARD(REMEMBER_TICK_WHILE_OUT) -> frame : frame_sent);
           changed = (IS_AWAY && !GUARD(KEEP_CHANGES_WHILE_OUT) -> 0 : changed)
       }
    fi
}

proctype owner()
{
    bool wanted, has_added;
    do
    :: begin_round(OWNER);
       if
       :: wanted ->
          commit_changes();
          if
          :: GUARD(COLLECT_BEFORE_SENDING) -> collect(); send()
          :: else -> send(); collect()
          fi
       :: else
       fi;
       end_round(OWNER)
    od
}
