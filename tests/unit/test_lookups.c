/* The fast paths of reading, at the sizes where one gives way to another. */
#include "mapping/tree.h"
#include "support/testing.h"

/* Neither side is a power of two, so that an inexact UV shows. */
enum { PAGE_WIDTH = 1000, PAGE_HEIGHT = 300, CELL = 5, COLUMNS = PAGE_WIDTH / CELL, ASKED = 300 };

typedef struct question {
    ag_sprite sprite;
    ag_location answer;
} question;

static question show_sprite(ag_gate *gate, ag_page page, uint32_t number)
{
    ag_rect rect = {number % COLUMNS * CELL, number / COLUMNS * CELL, CELL - 1, CELL - 2};
    ag_entry entry = {.kind = AG_ENTRY_UPLOAD,
                      .to_page = page.id,
                      .to = rect,
                      .levels = 1 + number % 3,
                      .flags = number % 2 ? AG_LOCATION_ROTATED : 0,
                      .user_data = ~(uint64_t)number};
    assert_ok(ag_gate_make_sprite(gate, &entry.sprite));
    assert_ok(ag_gate_adopt(gate, &entry, 1));
    return (question){entry.sprite,
                      {.u0 = (float)rect.x / (float)page.width,
                       .v0 = (float)rect.y / (float)page.height,
                       .u1 = (float)(rect.x + rect.width) / (float)page.width,
                       .v1 = (float)(rect.y + rect.height) / (float)page.height,
                       .rect = rect,
                       .user_data = entry.user_data,
                       .page_id = page.id,
                       .page_index = (uint16_t)page.index,
                       .levels = (uint8_t)entry.levels,
                       .flags = (uint8_t)(entry.flags | AG_LOCATION_VISIBLE)}};
}

/* Every length of batch, each in arrays of exactly that length for a sanitizer's sake. */
static void ask(const ag_snapshot *snapshot, const question *questions)
{
    size_t visible = 0;
    for (size_t count = 1; count <= ASKED; count++) {
        ag_sprite *sprites = calloc(count, sizeof *sprites);
        ag_location *locations = calloc(count, sizeof *locations), alone;
        for (size_t at = 0; at < count; at++)
            sprites[at] = questions[at].sprite;
        visible += ag_snapshot_lookup(snapshot, sprites[count - 1], &alone) == AG_OK;
        assert_memory_equal(&alone, &questions[count - 1].answer, sizeof alone);
        assert_int_equal(ag_snapshot_lookup_batch(snapshot, sprites, count, locations), visible);
        for (size_t at = 0; at < count; at++)
            assert_memory_equal(&locations[at], &questions[at].answer, sizeof *locations);
        free(sprites);
        free(locations);
    }
    assert_int_equal(ag_snapshot_lookup_batch(snapshot, NULL, 0, NULL), 0);
}

static void check_snapshot_of(uint32_t sprites, uint32_t empty_slots)
{
    ag_gate *gate;
    ag_page pages[3];
    assert_ok(ag_gate_create(NULL, &gate));
    for (uint32_t at = 0; at < COUNT_OF(pages); at++)
        assert_ok(ag_gate_open_page(gate, PAGE_WIDTH + at, PAGE_HEIGHT + at, &pages[at]));
    ag_sprite pending;
    for (uint32_t slot = 0; slot < empty_slots; slot++)
        assert_ok(ag_gate_make_sprite(gate, &pending));
    question *shown = calloc(sprites + 1, sizeof *shown);
    for (uint32_t number = 0; number < sprites; number++)
        shown[number] = show_sprite(gate, pages[number % COUNT_OF(pages)], number);
    assert_ok(ag_gate_make_sprite(gate, &pending));

    const ag_location gone = {.flags = AG_LOCATION_GONE};
    const question absent[] = {
        {pending, {.flags = AG_LOCATION_PENDING}},
        {{0}, gone},
        {{UINT64_MAX}, gone},
        {{shown[0].sprite.bits ^ UINT64_C(1) << 63}, gone},   /* another gate's */
        {{shown[0].sprite.bits + (UINT64_C(1) << 24)}, gone}, /* another generation's */
        /* Slots past the end, whose low bits are those of a sprite that is shown. */
        {{shown[0].sprite.bits + (UINT64_C(1) << 22)}, gone},
        {{shown[0].sprite.bits + (UINT64_C(1) << 23)}, gone},
        {{pending.bits + (UINT64_C(1) << 23)}, gone},
        {{pending.bits + AG_BRANCH_SLOTS}, gone},
    };
    const ag_snapshot *snapshot = ag_snapshot_acquire(ag_gate_mapping(gate));
    /* Absent sprites in every run of a batch, in some of them, and in none. */
    const uint32_t periods[] = {3, 29, ASKED + 1};
    for (size_t kind = 0; kind < COUNT_OF(periods); kind++) {
        question questions[ASKED];
        for (uint32_t at = 0; at < ASKED; at++)
            questions[at] = sprites && (at + 1) % periods[kind]
                                ? shown[sprites - 1 - at * 97 % sprites]
                                : absent[at % COUNT_OF(absent)];
        ask(snapshot, questions);
    }
    ag_snapshot_release(snapshot);
    free(shown);
    assert_ok(ag_gate_destroy(gate));
}

TEST(batches_of_every_length_answer_exactly_at_every_size_of_tree)
{
    const uint32_t sizes[] = {0, 1, AG_LEAF_SLOTS + 1, AG_BRANCH_SLOTS, AG_BRANCH_SLOTS + 1};
    for (size_t at = 0; at < COUNT_OF(sizes); at++)
        check_snapshot_of(sizes[at], 0);
    check_snapshot_of(ASKED, 2 * AG_BRANCH_SLOTS - ASKED / 2); /* roots that are no power of two */
    check_snapshot_of(ASKED, 1 << 18); /* large enough to prefetch further ahead */
}

static uint64_t recall(uint64_t changed, uint64_t born)
{
    ag_leaf leaf = {.node.born = born, .changed[7] = (uint32_t)changed};
    return ag_slot_changed(&leaf, AG_LEAF_SLOTS + 7);
}

TEST(a_change_is_never_dated_too_early_once_epochs_pass_32_bits)
{
    const uint64_t wrap = UINT64_C(1) << 32;
    assert_int_equal(recall(5, 9), 5);
    assert_int_equal(recall(wrap - 1, wrap + 3), wrap - 1);
    assert_int_equal(recall(3 * wrap + 2, 3 * wrap + 2), 3 * wrap + 2);
    assert_int_equal(recall(5, wrap + 4), 5);
    assert_int_equal(recall(5, wrap + 9), wrap + 5);
}
