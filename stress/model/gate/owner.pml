/* The owner. Work on its private state is one step; each access to shared state is its own. */
byte begun; /* tickets */

/* A region is spoilt as soon as it is free, which stands for every way of reusing it. */
inline spoil_if_free(which)
{
    if
    :: IS_FREE(which) -> region[which].pixels = GARBAGE; region[which].born = 0
    :: else
    fi
}

inline disown(which)
{
    region[which].owned = false;
    region[which].list = NONE;
    spoil_if_free(which)
}

inline pin(which, guard, amount)
{
    if
    :: which != NONE && GUARD(guard) ->
        region[which].pins = region[which].pins + amount;
        spoil_if_free(which)
    :: else
    fi
}

inline withdraw(from_ticket, these)
{
    for (s : 0 .. SPRITES - 1) {
        if
        :: HAS(ticket[from_ticket].sprites & these, s) && ticket[from_ticket].kind != REMOVE ->
            disown(copy[from_ticket * SPRITES + s].to)
        :: else
        fi
    }
    ticket[from_ticket].sprites = ticket[from_ticket].sprites & ~these
}

inline end_ticket(which)
{
    ticket[which].state = ENDED;
    ticket[which].kind = 0;
    ticket[which].sprites = 0;
    ticket[which].copied = 0
}

inline abort(which)
{
    withdraw(which, ticket[which].sprites);
    end_ticket(which)
}

inline issue_copy(plan_kind)
{
    c = begun * SPRITES + s;
    r = 0;
    do
    :: IS_FREE(r) -> break
    :: else -> r++
    od;
    region[r].owned = true;
    copy[c].state = QUEUED;
    copy[c].to = r;
    copy[c].from = (plan_kind == MOVE -> snapshot[current].shows[s] : NONE);
    pin(copy[c].to, PIN_DESTINATION, 1);
    pin(copy[c].from, PIN_SOURCE, 1)
}

/* The gate refuses a sprite that is gone, or that has an update or remove pending. */
#define CHANGING(which, these) \
    (ticket[which].state == PENDING && ticket[which].kind != MOVE && \
     (ticket[which].sprites & these))
#define MAY_BEGIN(these) \
    (begun < TICKETS && !CHANGING(0, these) && \
     !(HAS(these, 0) && snapshot[current].shows[0] == NONE))

inline begin(plan_kind, these)
{
    MAY_BEGIN(these);
    for (other : 0 .. TICKETS - 1) {
        if
        :: ticket[other].state == PENDING && (ticket[other].sprites & these) ->
            if
            :: plan_kind == MOVE && GUARD(SUPERSEDE_MOVE) -> abort(other)
            :: plan_kind != MOVE && GUARD(WITHDRAW_FROM_MOVE) -> withdraw(other, these)
            :: else
            fi
        :: else
        fi
    }
    ticket[begun].state = PENDING;
    ticket[begun].kind = plan_kind;
    ticket[begun].sprites = these;
    for (s : 0 .. SPRITES - 1) {
        if
        :: HAS(these, s) && plan_kind != REMOVE -> issue_copy(plan_kind)
        :: else
        fi
    }
    begun++
}

inline settle(which)
{
    copy[which].state == FINISHED || copy[which].state == FAILED;
    other = (GUARD(MATCH_REPORT_TO_TICKET) -> which / SPRITES : begun - 1);
    if
    :: HAS(ticket[other].sprites, which % SPRITES) ->
        if
        :: copy[which].state == FAILED && GUARD(ABORT_ON_FAILURE) -> abort(other)
        :: else -> ticket[other].copied = ticket[other].copied | BIT(which % SPRITES)
        fi
    :: else
    fi;
    copy[which].state = 0;
    pin(copy[which].to, PIN_DESTINATION, -1);
    pin(copy[which].from, PIN_SOURCE, -1)
}

#define MAY_COMMIT(which) \
    (ticket[which].state == PENDING && \
     (ticket[which].kind == REMOVE || (ticket[which].sprites & ~ticket[which].copied) == 0 || \
      (!GUARD(WAIT_FOR_EVERY_COPY) && ticket[which].copied != 0)))

inline start_snapshot()
{
    next = current + 1;
    snapshot[next].alive = true;
    snapshot[next].changed = ticket[committing].sprites;
    for (s : 0 .. SPRITES - 1) {
        snapshot[next].shows[s] = snapshot[current].shows[s];
        snapshot[next].image[s] = snapshot[current].image[s]
    }
}

inline apply_entry(sprite)
{
    c = committing * SPRITES + sprite;
    r = snapshot[next].shows[sprite];
    if
    :: HAS(ticket[committing].sprites, sprite) ->
        if
        :: ticket[committing].kind == MOVE ->
            claim(changes_win,
                  copy[c].from == r || snapshot[next].image[sprite] == FIRST_IMAGE(sprite));
            claim(source_is_visible, copy[c].from == r)
        :: ticket[committing].kind == UPDATE -> snapshot[next].image[sprite] = NEW_IMAGE(committing)
        :: ticket[committing].kind == REMOVE -> snapshot[next].image[sprite] = NONE
        fi;
        region[r].list = next - 1;
        snapshot[next].shows[sprite] = copy[c].to;
        if
        :: copy[c].to != NONE -> region[copy[c].to].born = next
        :: else
        fi
    :: else
    fi
}

inline bump_stamp()
{
    stamp++;
    snapshot[next - 1].stamp = stamp
}

inline commit(which)
{
    d_step {
        MAY_COMMIT(which);
        committing = which;
        start_snapshot();
        if
        :: GUARD(PUBLISH_AFTER_BUILDING) -> apply_entry(0); apply_entry(1)
        :: else -> apply_entry(0)
        fi;
        if
        :: !GUARD(STAMP_AFTER_PUBLISHING) -> bump_stamp()
        :: else
        fi
    }
    current = next;
    d_step {
        if
        :: !GUARD(PUBLISH_AFTER_BUILDING) -> apply_entry(1)
        :: else
        fi;
        if
        :: GUARD(STAMP_AFTER_PUBLISHING) -> bump_stamp()
        :: else
        fi;
        end_ticket(committing);
        committing = 0;
        next = 0
    }
}

/* Each region on the snapshot's list goes to the nearest older one that shows it, or is free. */
inline free_snapshot(epoch)
{
    older = NONE;
    for (s : 0 .. SNAPSHOTS - 1) {
        if
        :: s < epoch && snapshot[s].alive && GUARD(PASS_TO_OLDER_SNAPSHOT) -> older = s
        :: else
        fi
    }
    for (r : 0 .. REGIONS - 1) {
        if
        :: region[r].list != epoch
        :: else ->
            if
            :: older != NONE && (region[r].born <= older || !GUARD(PASS_ONLY_WHAT_IT_SHOWS)) ->
                region[r].list = older
            :: else -> disown(r)
            fi
        fi
    }
    snapshot[epoch].alive = false
}

#define REPLACED(epoch) (epoch < current && snapshot[epoch].alive)
#define GRACE_IS_OVER(epoch) (done >= snapshot[epoch].stamp || !GUARD(WAIT_FOR_GRACE))
#define UNHELD(epoch) (snapshot[epoch].holders == 0 || !GUARD(COUNT_HOLDERS))

/* `done` only grows, so reading it and then the count is the same as reading both at the count. */
inline collect(epoch)
{
    if
    :: d_step {
        GUARD(COUNT_AFTER_GRACE) && REPLACED(epoch) && GRACE_IS_OVER(epoch) && UNHELD(epoch);
        free_snapshot(epoch)
    }
    :: !GUARD(COUNT_AFTER_GRACE) && REPLACED(epoch) && UNHELD(epoch);
       d_step { GRACE_IS_OVER(epoch); free_snapshot(epoch) }
    fi
}

/* When all is at rest, only what the newest snapshot or a held one shows may be taken. */
inline check_nothing_else_is_kept()
{
    for (r : 0 .. REGIONS - 1) {
        shown = false;
        for (s : 0 .. SNAPSHOTS - 1) {
            shown = shown || ((s == current || snapshot[s].holders > 0) &&
                              (snapshot[s].shows[0] == r || snapshot[s].shows[1] == r))
        }
        claim(nothing_else_is_kept, IS_FREE(r) || shown)
    }
}

proctype owner()
{
    byte committing, next;
    do
    :: d_step { begin(MOVE, BIT(0) | BIT(1)) }
    :: d_step { begin(MOVE, BIT(1)) }
    :: d_step { begin(UPDATE, BIT(0)) }
    :: d_step { begin(REMOVE, BIT(0)) }
    :: d_step { settle(0) }
    :: d_step { settle(1) }
    :: d_step { settle(2) }
    :: d_step { settle(3) }
    :: d_step { ticket[0].state == PENDING; abort(0) }
    :: d_step { ticket[1].state == PENDING; abort(1) }
    :: commit(0)
    :: commit(1)
    :: collect(0)
    :: collect(1)
    :: timeout -> d_step { check_nothing_else_is_kept(); skip }; break
    od
}
