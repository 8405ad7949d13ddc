/* What a caller is told, and when its memory is its own again. */
#include "api/api.h"
#include "api/validate.h"
#include "support/testing.h"

/* All that a call is given, in one block that the first release spoils. */
typedef struct call_block {
    ag_sprite_desc descs[2];
    ag_change changes[2];
    ag_sprite sprite;
    ag_serial serial;
    uint8_t pixels[4];
} call_block;

typedef struct lender {
    call_block *block;
    ag_serial serial;
    atomic_int releases;
} lender;

static void spoil_block(void *user)
{
    lender *owner = user;
    if (owner->releases++)
        return;
    owner->serial = owner->block->serial;
    memset(owner->block, 0xa5, sizeof *owner->block);
}

static bool is_still_spoilt(const call_block *block)
{
    const uint8_t *bytes = (const uint8_t *)block;
    return bytes[0] == 0xa5 && memcmp(bytes, bytes + 1, sizeof *block - 1) == 0;
}

/* As the owner thread might, at the first moment that it can. */
static void step_at_once(void *user)
{
    static bool stepping;
    if (stepping)
        return;
    stepping = true;
    ag_atlas_step(((host *)user)->atlas);
    stepping = false;
}

HOST_TEST(nothing_of_the_callers_is_touched_after_a_release, .cpu = true, .own_pixels = true)
{
    HOST_START(h, .page_width = 64, .user = h, .wake = step_at_once);
    for (uint32_t way = 0; way < 4; way++) {
        call_block block = {0};
        lender owner = {.block = &block};
        for (size_t i = 0; i < 2; i++) {
            block.descs[i] = (ag_sprite_desc){sizeof *block.descs,
                                              way % 2 ? AG_SPRITE_BORROW_PIXELS : 0,
                                              1,
                                              1,
                                              block.pixels,
                                              .release = spoil_block,
                                              .release_user = &owner};
            block.changes[i].desc = &block.descs[i];
        }
        bool group = way / 2;
        assert_ok(group ? ag_atlas_apply(h->atlas, block.changes, 2, &block.serial)
                        : ag_atlas_add(h->atlas, block.descs, &block.sprite, &block.serial));
        assert_int_equal(owner.releases, 1 + group);
        assert_ok(host_outcome(h, owner.serial));
        assert_true(is_still_spoilt(&block));
    }
}

static void fail_many(host *h, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        host_add(h, 64, 64, 0);
        assert_int_not_equal(host_flush(h), AG_OK);
    }
}

HOST_TEST(an_add_that_finds_its_key_is_never_told_that_it_was_forgotten, .gpu.no_texels = true)
{
    host_start_tiny(h, 0);
    ag_sprite sprite = host_add_keyed(h, "A", 8, 8, 0);
    ag_serial first = h->serial;
    assert_ok(host_flush(h));
    for (size_t failures = 0; failures < 3 * AG_LEDGER_OUTCOMES; failures += 1024) {
        assert_int_equal(host_add_keyed(h, "A", 8, 8, 0).bits, sprite.bits);
        ag_serial serial = h->serial;
        assert_true(failures || serial == first);
        fail_many(h, 1024);
        assert_ok(host_outcome(h, serial));
    }
    assert_status(host_outcome(h, first), AG_FORGOTTEN);
}

HOST_TEST(a_change_that_waited_while_many_failed_is_known_to_have_succeeded, .gpu.no_texels = true)
{
    host_start_tiny(h, 0);
    ag_sprite tenant = host_show(h, 64, 64);
    host_add(h, 8, 8, AG_SPRITE_WAIT_FOR_ROOM);
    ag_serial serial = h->serial;
    fail_many(h, AG_LEDGER_OUTCOMES + 1);
    host_remove(h, tenant);
    host_frames_while_pending(h, 10);
    assert_ok(host_outcome(h, serial));
}

HOST_TEST(batch_ids_wrap_without_spilling_into_the_tag, .gpu.on_drain = MOCK_HOLD)
{
    HOST_START(h, .page_width = 64);
    ag_taken *taken = &h->atlas->shared.outbox.taken;
    taken->last_number = (UINT64_C(1) << 48) - 3;
    for (int round = 0; round < 6; round++) {
        ag_sprite sprite = host_add(h, 8, 8, 0);
        assert_status(host_flush(h), AG_PENDING);
        mock_batch batch;
        mock_unfinished(h->mock, &batch, 1);
        assert_true(batch.id >> 48 == taken->tag_bits >> 48);
        mock_settle_all(h->mock, MOCK_FINISH);
        assert_ok(host_flush(h));
        assert_true(host_shows(h, sprite));
        assert_status(ag_atlas_report(h->atlas, batch.id, AG_REPORT_FINISHED), AG_STALE_TICKET);
    }
}

HOST_TEST(validate_finds_a_broken_invariant_in_each_part, .gpu.on_drain = MOCK_ORDER)
{
    HOST_START(h, .page_width = 64);
    host_show(h, 8, 8);
    ag_pump *pump = &h->atlas->pump;
    const struct {
        size_t *count;
        const char *part;
    } breaks[] = {
        {&pump->requests.order.chain_count, "requests"},
        {&pump->jobs.move_jobs, "jobs"},
        {&pump->shared->outbox.batch_count, "outbox"},
        {&pump->space.page_capacity, "space"},
    };
    for (size_t i = 0; i < COUNT_OF(breaks); i++) {
        size_t right = *breaks[i].count;
        *breaks[i].count = !right;
        const char *broken = ag_atlas_validate(h->atlas);
        *breaks[i].count = right;
        assert_true(broken && strstr(broken, breaks[i].part));
        assert_null(ag_atlas_validate(h->atlas));
    }
}
