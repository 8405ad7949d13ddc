/* Each call on a ticket, beside what it should answer and do. */
#include "common/checks.h"
#include "gate/engine.h"

#include <inttypes.h>

#define EPOCH_MASK UINT64_C(0xffffffff)

/* An entry counts while its ticket is pending and its sprite has not been withdrawn. */
static bool counts(const plan_entry *entry)
{
    return entry->sprite->change == entry;
}

static void withdraw(plan_entry *entry)
{
    entry->sprite->change = NULL;
    if (entry->to)
        entry->to->wanted = false;
}

static void give_up(ticket *plan)
{
    for (plan_entry *entry = plan->entries; entry < plan->entries + plan->count; entry++)
        if (counts(entry))
            withdraw(entry);
    plan->pending = false;
}

static void count_copy(plan_entry *copy, bool out)
{
    uint32_t step = out ? 1 : -1u;
    copy->unreported = out;
    copy->ticket->unreported += step;
    copy->to->copies += step;
    if (copy->from)
        copy->from->copies += step;
}

void checked_begin(engine *game, ticket *plan)
{
    plan->pending = true;
    for (plan_entry *entry = plan->entries; entry < plan->entries + plan->count; entry++) {
        plan_entry *earlier = entry->sprite->change;
        if (earlier && entry->entry.kind == AG_ENTRY_MOVE) {
            give_up(earlier->ticket);
            TALLY(&game->base, SUPERSEDED, 1);
        } else if (earlier) {
            withdraw(earlier);
            TALLY(&game->base, WITHDRAWN, 1);
        }
        entry->sprite->change = entry;
        if (entry->to) {
            entry->to->wanted = true;
            count_copy(entry, true);
            queue_put(&game->copies, &entry->link);
        }
    }
}

void checked_report(engine *game, plan_entry *copy)
{
    ticket *plan = copy->ticket;
    ag_sprite sprite = copy->entry.sprite;
    REQUIRE_STATUS(ag_gate_report(game->gate, plan->id, sprite, copy->outcome),
                   counts(copy) ? AG_OK : AG_STALE_TICKET);
    count_copy(copy, false);
    if (!counts(copy))
        TALLY(&game->base, LATE, 1);
    else if (copy->outcome != AG_REPORT_FINISHED)
        give_up(plan);
    if (one_in(8)) {
        ag_report again = one_in(2) ? AG_REPORT_FINISHED : AG_REPORT_FAILED;
        REQUIRE_STATUS(ag_gate_report_batch(game->gate, plan->id, &sprite, 1, again),
                       plan->pending ? AG_OK : AG_STALE_TICKET);
        TALLY(&game->base, REPEATED, 1);
    }
}

static void apply(plan_entry *entry)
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
static void record_next_digest(engine *game)
{
    uint64_t digest = 0;
    for (const engine_sprite *at = game->sprites; at < game->sprites + GATE_SPRITES; at++) {
        if (!at->home)
            continue;
        ag_location location = {.page_id = at->home->page.id,
                                .rect = at->home->region,
                                .user_data = picture_bits(at->image)};
        digest += digest_sprite(at->handle, &location);
    }
    uint64_t epoch = ++game->epoch;
    POKE(game->digests[epoch % DIGESTS_KEPT], (digest & ~EPOCH_MASK) | (epoch & EPOCH_MASK));
}

void check_against_expected(subject *target, const ag_snapshot *snapshot)
{
    engine *game = (engine *)target;
    uint64_t epoch = ag_snapshot_epoch(snapshot);
    uint64_t recorded = PEEK(game->digests[epoch % DIGESTS_KEPT]);
    bool overwritten = (recorded ^ epoch) & EPOCH_MASK;
    REQUIRE_THAT(overwritten || !((check_mapping(target, snapshot) ^ recorded) & ~EPOCH_MASK),
                 "gate: epoch %" PRIu64 " is not the whole of its commits", epoch);
}

static bool is_complete(const ticket *plan)
{
    for (const plan_entry *entry = plan->entries; entry < plan->entries + plan->count; entry++)
        if (counts(entry) && entry->unreported)
            return false;
    return true;
}

void checked_try_commit(engine *game, ticket *plan)
{
    if (!plan->pending) {
        REQUIRE_ONE_OF(ag_gate_try_commit(game->gate, plan->id),
                       ONLY(AG_STALE_TICKET) | ONLY(AG_COPY_FAILED));
        return;
    }
    if (!is_complete(plan)) {
        REQUIRE_STATUS(ag_gate_try_commit(game->gate, plan->id), AG_INCOMPLETE);
        return;
    }
    for (plan_entry *entry = plan->entries; entry < plan->entries + plan->count; entry++) {
        if (!counts(entry))
            continue;
        apply(entry);
        ag_entry_kind kind = entry->entry.kind;
        TALLY(&game->base, PLACED, kind == AG_ENTRY_UPLOAD);
        TALLY(&game->base, MOVED, kind == AG_ENTRY_MOVE);
        TALLY(&game->base, REMOVED, kind == AG_ENTRY_REMOVE);
    }
    plan->pending = false;
    record_next_digest(game);
    REQUIRE_OK(ag_gate_try_commit(game->gate, plan->id));
}

void checked_abort(engine *game, ticket *plan)
{
    REQUIRE_OK(ag_gate_abort(game->gate, plan->id));
    give_up(plan);
    TALLY(&game->base, ABORTED, 1);
}
