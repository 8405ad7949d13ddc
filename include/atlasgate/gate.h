/* The gate: transactional relocation, for an engine with its own packer and copy queue.
 *
 *     begin(plan) -> ticket;  issue the copies;  report each;  try_commit;
 *     now and then: reclaim (it blocks, so perhaps elsewhere), and take_freed for the packer.
 *
 * "Owner" below means one thread at a time, of the caller's choosing. */
#ifndef ATLASGATE_GATE_H
#define ATLASGATE_GATE_H

#include "snapshot.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ag_gate ag_gate;

/** A plan that the gate accepted. 0 is none. */
typedef struct ag_ticket {
    uint64_t bits;
} ag_ticket;

/** A gate's tickets are numbered from 1. */
#define AG_TICKET_GENERATION(ticket) ((ticket).bits & UINT64_C(0xffffffffffff))

typedef struct ag_gate_desc {
    uint32_t struct_size;
    uint32_t flags;                /* none yet */
    const ag_allocator *allocator; /* NULL means the C library's */
    const ag_logger *logger;       /* NULL means silence */
} ag_gate_desc;

/** Creates a gate with no pages and an empty snapshot. `desc` may be NULL.
 *  Errors:  AG_BAD_ARGUMENT, AG_OUT_OF_MEMORY.
 *  Threads: any. */
AG_API ag_status ag_gate_create(const ag_gate_desc *desc, ag_gate **gate);

/** Waits for read sections under way, then frees the gate and its tickets. NULL is ignored.
 *  Errors:  AG_BUSY while a snapshot is held; AG_WOULD_DEADLOCK in a read section.
 *  Threads: owner, once no other thread is in a call on the gate or will start one. Only reads
 *           may still be under way. */
AG_API ag_status ag_gate_destroy(ag_gate *gate);

/** What readers read. It lasts as long as the gate.
 *  Threads: any. */
AG_API const ag_mapping *ag_gate_mapping(const ag_gate *gate);

/** Opens an empty page, with the lowest index that is free.
 *  Errors:  AG_BAD_ARGUMENT for a side of 0; AG_LIMIT; AG_OUT_OF_MEMORY.
 *  Threads: owner. */
AG_API ag_status ag_gate_open_page(ag_gate *gate, uint32_t width, uint32_t height, ag_page *page);

/** From now on no plan may have a destination on the page. Once all its regions have been freed,
 *  ag_gate_take_freed() hands the page back: only then may its texture be destroyed.
 *  Errors:  AG_STALE_HANDLE.
 *  Threads: owner. */
AG_API ag_status ag_gate_close_page(ag_gate *gate, uint32_t page_id);

/** Makes a handle, which shows nothing until an upload commits and lives until a remove does.
 *  Errors:  AG_LIMIT, AG_OUT_OF_MEMORY.
 *  Threads: any. */
AG_API ag_status ag_gate_make_sprite(ag_gate *gate, ag_sprite *sprite);

typedef enum ag_entry_kind {
    AG_ENTRY_MOVE = 1,   /* the caller copies `from` to `to` */
    AG_ENTRY_UPLOAD = 2, /* the caller writes a new sprite, or new pixels of any size, to `to` */
    AG_ENTRY_REMOVE = 3, /* needs only `sprite`, and no report */
    AG_ENTRY_KIND_MAX_ENUM = 0x7fffffff
} ag_entry_kind;

/** One line of a plan. `from` and `to` are regions: gutter and alignment included.
 *  An upload with `to_page` 0 and `to` all zero is a sprite without area, and needs no report. */
typedef struct ag_entry {
    ag_sprite sprite;
    ag_entry_kind kind;
    uint32_t from_page; /* moves: page id */
    ag_rect from;       /* moves: where the sprite is visible now */
    uint32_t to_page;   /* page id */
    uint32_t tag;       /* the caller's name for `to`, handed back when it comes free */
    ag_rect to;
    /* The rest is for uploads; a move keeps it. */
    ag_rect rect;    /* the image within `to`, in page texels; all zero means all of `to` */
    uint32_t levels; /* 0 means 1 */
    uint32_t flags;  /* AG_LOCATION_ROTATED */
    uint64_t user_data;
    uint64_t reserved;
} ag_entry;

/** Publishes, in one commit that takes no ticket, entries that have nothing to wait for: removes,
 *  and uploads whose pixels are in place already, such as an initial mapping.
 *  Errors:  as ag_gate_begin(); AG_BAD_ARGUMENT for a move.
 *  Threads: owner. Never blocks. */
AG_API ag_status ag_gate_adopt(ag_gate *gate, const ag_entry *entries, size_t count);

/** Copies the plan, and reserves its destinations and all the memory that its commit will need.
 *  It supersedes each pending ticket that moves a sprite which this plan moves. An upload or a
 *  remove withdraws just that sprite from a pending move. Other tickets stay pending.
 *  Whatever becomes of the ticket, report each of its copies.
 *  Errors:  AG_EMPTY_PLAN, AG_DUPLICATE, AG_BAD_RECT, AG_SIZE_CHANGED, AG_WRONG_SOURCE,
 *           AG_OVERLAP; AG_STALE_HANDLE for a sprite or page; AG_BUSY for a sprite with a pending
 *           upload or remove, or a move of one whose upload is only ordered; AG_OUT_OF_MEMORY.
 *           The log hook hears which entry it was.
 *  Threads: owner. Never blocks. */
AG_API ag_status ag_gate_begin(ag_gate *gate, const ag_entry *entries, size_t count,
                               ag_ticket *ticket);

/** Settles the copy of `sprite`, in constant time. FAILED or CANCELLED aborts the ticket.
 *  ORDERED lets an upload, never a move, commit before it is settled. A repeat does nothing.
 *  Errors:  AG_STALE_TICKET if the ticket has ended or the sprite was withdrawn from it: the
 *           report counts for no commit, but it does release what the copy had reserved.
 *           AG_STALE_HANDLE if the ticket never named the sprite, unless it has ended and has no
 *           copy out: then it is forgotten.
 *  Threads: owner. Never blocks. */
AG_API ag_status ag_gate_report(ag_gate *gate, ag_ticket ticket, ag_sprite sprite,
                                ag_report report);

/** Reports `sprites[0..count)` alike, as for one fence; NULL means every copy of the ticket.
 *  Errors:  AG_STALE_TICKET if the ticket had ended, as above; AG_STALE_HANDLE if it never named
 *           one of the sprites, and then none is reported.
 *  Threads: owner. Never blocks. */
AG_API ag_status ag_gate_report_batch(ag_gate *gate, ag_ticket ticket, const ag_sprite *sprites,
                                      size_t count, ag_report report);

/** Publishes every entry of `ticket` at once, on top of the newest snapshot, and ends the ticket.
 *  The old regions stay reserved until nothing can see them.
 *  Errors:  AG_INCOMPLETE while a copy is out; AG_COPY_FAILED if it is one of the last 256 tickets
 *           to be aborted by a report; AG_STALE_TICKET if it has ended otherwise.
 *  Threads: owner. Never blocks, and allocates nothing. */
AG_API ag_status ag_gate_try_commit(ag_gate *gate, ag_ticket ticket);

/** Ends a pending ticket, and also succeeds where a commit would say AG_COPY_FAILED.
 *  Each destination comes free once its copy has been reported.
 *  Errors:  AG_STALE_TICKET.
 *  Threads: owner. Never blocks. */
AG_API ag_status ag_gate_abort(ag_gate *gate, ag_ticket ticket);

/** Waits until every read section that could see a replaced snapshot has ended. Nothing that
 *  earlier commits replaced comes free before that. Returns at once if there is nothing to do.
 *  Errors:  AG_WOULD_DEADLOCK in a read section.
 *  Threads: any, also while the owner works. */
AG_API ag_status ag_gate_reclaim(ag_gate *gate);

/** A region that came free or, if `region` is all zero, a closed page that did. */
typedef struct ag_freed {
    ag_page page;
    ag_rect region;
    uint32_t tag; /* from the entry that reserved the region */
    uint32_t reserved;
} ag_freed;

/** Frees, and writes to `freed`, up to `capacity` regions and pages that no reader can see and no
 *  copy can touch. Returns how many. A region cannot be planned again until it was taken here.
 *  Threads: owner. Never blocks. */
AG_API size_t ag_gate_take_freed(ag_gate *gate, ag_freed *freed, size_t capacity);

/** Areas are in texels of the base level: live + reserved + waiting + free = total. */
typedef struct ag_gate_stats {
    uint32_t struct_size;
    uint32_t pages;
    uint32_t sprites; /* visible */
    uint32_t pending_tickets;
    uint64_t epoch;
    uint64_t generation; /* of the ticket that committed last */
    uint64_t total_area;
    uint64_t live_area;     /* shown by the newest snapshot */
    uint64_t reserved_area; /* for pending tickets and unreported copies */
    uint64_t waiting_area;  /* for readers, holders or ag_gate_take_freed() */
    uint64_t free_area;
    uint64_t held_snapshots; /* different snapshots, not holds */
    uint64_t retired_bytes;  /* waiting for a grace period */
    uint64_t memory_bytes;   /* all that is allocated */
} ag_gate_stats;

/** Set `stats->struct_size` first.
 *  Errors:  AG_BAD_ARGUMENT.
 *  Threads: owner. */
AG_API ag_status ag_gate_get_stats(const ag_gate *gate, ag_gate_stats *stats);

#ifdef __cplusplus
}
#endif
#endif
