/* What the threads share. Two sprites start in regions 0 and 1 of snapshot 0. */
#define SPRITES 2
#define TICKETS 2
#define SNAPSHOTS (TICKETS + 1)
#define COPIES (TICKETS * SPRITES)
#define REGIONS (SPRITES + COPIES)
#define NONE 255

/* What a region can hold besides an image. */
#define GARBAGE 0
#define FIRST_IMAGE(sprite) (1 + sprite)
#define NEW_IMAGE(ticket) (1 + SPRITES + ticket)

mtype = { MOVE, UPDATE, REMOVE };
mtype = { PENDING, ENDED };
mtype = { QUEUED, RUNNING, FINISHED, FAILED };

typedef Region {
    byte pixels;
    bool owned;        /* by a pending ticket, or by the snapshots that show it */
    byte pins;         /* unsettled copies that read or write it */
    byte born;         /* the first epoch that shows it */
    byte list = NONE   /* once replaced: the snapshot whose end it waits for */
}

typedef Snapshot {
    bool alive;
    byte shows[SPRITES]; /* a region, or NONE */
    byte holders;
    byte stamp;          /* once replaced: the grace period that it waits for */
    /* Only the checks read these two. */
    byte image[SPRITES]; /* what the caller last committed for each sprite, or NONE */
    byte changed         /* a bit for each sprite of the ticket that made it */
}

typedef Ticket {
    mtype state;
    mtype kind;
    byte sprites; /* a bit for each that has not been withdrawn */
    byte copied   /* a bit for each that was reported as finished */
}

/* Copy number ticket * SPRITES + sprite. Its state is 0 before it is issued and once settled. */
typedef Copy {
    mtype state;
    byte from = NONE, to = NONE
}

Region region[REGIONS];
Snapshot snapshot[SNAPSHOTS]; /* by epoch */
Ticket ticket[TICKETS];
Copy copy[COPIES];

byte current;     /* the published pointer */
byte stamp, done; /* grace periods asked for, and over */
byte inside;      /* a bit for each thread in a read section */
byte awaited;     /* those of them that the running grace period waits for */

#define BIT(n) (1 << (n))
#define HAS(set, n) ((set & BIT(n)) != 0)
#define IS_FREE(r) (!region[r].owned && region[r].pins == 0)

/* Scratch for the inside of one indivisible step. */
hidden byte r, s, other, c, older, shown, texels;
