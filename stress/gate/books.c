/* Each call on a ticket, beside what it should answer and do. */
#include "common/checks.h"
#include "gate/engine.h"

#include <inttypes.h>

#define EPOCH_MASK UINT64_C(0xffffffff)
#define EXPECT(call, status) ALLOW(call, UINT64_C(1) << (status))

/* A line counts while its ticket is pending and its sprite has not been withdrawn. */
static bool counts(const line *entry)
{
    return entry->sprite->change == entry;
}

static void withdraw(line *entry)
{
    entry->sprite->change = NULL;
    if (entry->to)
        entry->to->wanted = false;
}

static void give_up(ticket *plan)
{
    for (line *entry = plan->lines; entry < plan->lines + plan->count; entry++)
        if (counts(entry))
            withdraw(entry);
    plan->pending = false;
}

static void count_copy(line *copy, bool out)
{
    uint32_t step = out ? 1 : -1u;
    copy->unreported = out;
    copy->ticket->unreported += step;
    copy->to->copies += step;
    if (copy->from)
        copy->from->copies += step;
}

void books_begin(engine *host, ticket *plan)
{
    plan->pending = true;
    for (line *entry = plan->lines; entry < plan->lines + plan->count; entry++) {
        line *earlier = entry->sprite->change;
        if (earlier && entry->entry.kind == AG_ENTRY_MOVE) {
            give_up(earlier->ticket);
            TALLY(&host->base, SUPERSEDED, 1);
        } else if (earlier) {
            withdraw(earlier);
            TALLY(&host->base, WITHDRAWN, 1);
        }
        entry->sprite->change = entry;
        if (entry->to) {
            entry->to->wanted = true;
            count_copy(entry, true);
            queue_put(&host->copies, &entry->link);
        }
    }
}

void books_report(engine *host, line *copy)
{
    ticket *plan = copy->ticket;
    ag_sprite sprite = copy->entry.sprite;
    EXPECT(ag_gate_report(host->gate, plan->id, sprite, copy->outcome),
           counts(copy) ? AG_OK : AG_STALE_TICKET);
    count_copy(copy, false);
    if (!counts(copy))
        TALLY(&host->base, LATE, 1);
    else if (copy->outcome != AG_REPORT_FINISHED)
        give_up(plan);
    if (one_in(8)) {
        ag_report again = one_in(2) ? AG_REPORT_FINISHED : AG_REPORT_FAILED;
        EXPECT(ag_gate_report_batch(host->gate, plan->id, &sprite, 1, again),
               plan->pending ? AG_OK : AG_STALE_TICKET);
        TALLY(&host->base, REPEATED, 1);
    }
}

static void apply(line *entry)
{
    engine_sprite *sprite = entry->sprite;
    if (sprite->home)
        sprite->home->wanted = false;
    sprite->home = entry->to;
    sprite->change = NULL;
    if (entry->to)
        sprite->image = entry->image;
    else
        sprite->handle.bits = 0;
}

/* Written before the commit, whose release orders it for readers. */
static void record_next_digest(engine *host)
{
    uint64_t digest = 0;
    for (const engine_sprite *at = host->sprites; at < host->sprites + GATE_SPRITES; at++) {
        if (!at->home)
            continue;
        ag_location location = {.page_id = at->home->page.id,
                                .rect = at->home->region,
                                .user_data = picture_bits(at->image)};
        digest += digest_sprite(at->handle, &location);
    }
    uint64_t epoch = ++host->epoch;
    POKE(host->digests[epoch % DIGESTS_KEPT], (digest & ~EPOCH_MASK) | (epoch & EPOCH_MASK));
}

void books_check_snapshot(subject *target, const ag_snapshot *snapshot)
{
    engine *host = (engine *)target;
    uint64_t epoch = ag_snapshot_epoch(snapshot);
    uint64_t recorded = PEEK(host->digests[epoch % DIGESTS_KEPT]);
    bool overwritten = (recorded ^ epoch) & EPOCH_MASK;
    REQUIRE(overwritten || !((check_mapping(target, snapshot) ^ recorded) & ~EPOCH_MASK),
            "gate: epoch %" PRIu64 " is not the whole of its commits", epoch);
}

static bool is_complete(const ticket *plan)
{
    for (const line *entry = plan->lines; entry < plan->lines + plan->count; entry++)
        if (counts(entry) && entry->unreported)
            return false;
    return true;
}

void books_try_commit(engine *host, ticket *plan)
{
    if (!plan->pending) {
        ALLOW(ag_gate_try_commit(host->gate, plan->id), STATUS(STALE_TICKET) | STATUS(COPY_FAILED));
        return;
    }
    if (!is_complete(plan)) {
        EXPECT(ag_gate_try_commit(host->gate, plan->id), AG_INCOMPLETE);
        return;
    }
    for (line *entry = plan->lines; entry < plan->lines + plan->count; entry++) {
        if (!counts(entry))
            continue;
        apply(entry);
        ag_entry_kind kind = entry->entry.kind;
        TALLY(&host->base, PLACED, kind == AG_ENTRY_UPLOAD);
        TALLY(&host->base, MOVED, kind == AG_ENTRY_MOVE);
        TALLY(&host->base, REMOVED, kind == AG_ENTRY_REMOVE);
    }
    plan->pending = false;
    record_next_digest(host);
    SUCCEED(ag_gate_try_commit(host->gate, plan->id));
}

void books_abort(engine *host, ticket *plan)
{
    SUCCEED(ag_gate_abort(host->gate, plan->id));
    give_up(plan);
    TALLY(&host->base, ABORTED, 1);
}
