/* What the threads share. Sprite 0 starts in the last of two regions; sprite 1 may be added. */
#define SPRITES 2
#define REGIONS 2
#define TICKS 2
#define CHANGES 2
#define NONE 255

#define OWNER 0
#define UPKEEP 1

mtype = { IDLE, RUNNING, DONE };

typedef Slice {
    mtype state = IDLE;
    /* On the way out: the regions that changed, and what they hold now. */
    byte changed;
    byte holds[REGIONS];
    /* On the way back: a move from the last region to the first, and a victim. */
    byte mover = NONE;
    byte victim = NONE, word_seen;
    /* Only the checks read these. */
    byte user = NONE;
    byte true_layout[REGIONS];
    byte frame_of_choice
}

Slice slice;
byte layout[REGIONS] = NONE; /* the owner's: the sprite in each region */
byte changed;                /* the owner's: a bit for each region that upkeep has not heard of */
byte copy[REGIONS] = NONE;   /* upkeep's */

/* A use word is the frame in which the sprite was last touched, or this. */
#define LEAVING 254
byte use[SPRITES] = LEAVING;
byte last_touch[SPRITES]; /* only the checks read it */

byte frame;       /* the number of ticks */
byte frame_sent;  /* the owner's: the last tick that it has sent the slice for */
byte frame_served; /* only the checks read it: the last tick whose slice upkeep has run */
byte asked, committed; /* the host's changes */

/* For each of the two threads. */
bool woken[2];
bool signalled[2];     /* its event count has moved on since it read it */
bool visiting[2]; /* it is at work on this atlas; the client list's lock guards this and `leaving` */
bool leaving[2];

bool upkeep_is_stuck, destroyed;

#define BIT(n) (1 << (n))
#define HAS(set, n) ((set & BIT(n)) != 0)

/* Scratch for the inside of one indivisible step. */
hidden byte r;

inline take_slice(thread)
{
    claim(atlas_is_alive, !destroyed);
    claim(slice_has_one_user, slice.user == NONE);
    slice.user = thread
}

/* Only the one who sets the flag rings. */
inline wake(thread)
{
    if
    :: GUARD(RING_AFTER_FLAGGING) ->
       if
       :: d_step { !woken[thread]; woken[thread] = true }; signalled[thread] = true
       :: woken[thread]
       fi
    :: else -> signalled[thread] = true; woken[thread] = true
    fi
}

/* The loop of either thread is: begin_round, work if `wanted`, end_round. */
inline begin_round(thread)
{
    d_step {
        signalled[thread] = false;
        visiting[thread] = !leaving[thread] || !GUARD(SKIP_WHAT_IS_LEAVING)
    };
    d_step {
        if
        :: visiting[thread] ->
           claim(atlas_is_alive, !destroyed);
           wanted = woken[thread];
           woken[thread] = false
        :: else
        fi
    }
}

inline end_round(thread)
{
    d_step {
        visiting[thread] = false;
        wanted = false;
        signalled[thread] = signalled[thread] && GUARD(READ_COUNT_BEFORE_FLAG)
    };
end_asleep:
    signalled[thread]
}
