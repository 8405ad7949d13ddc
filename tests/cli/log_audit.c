#include "log_audit.h"

#include "program.h"

#define PAGE_IDS 256

/* A vacated texel has the number of frames until it is free. */
enum { FREE = 0, LIVE = UINT8_MAX };

typedef struct spot {
    unsigned page, x, y, width, height; /* page 0 if it was refused */
    uint32_t since;                     /* the first op of the frame that put it there */
} spot;

typedef struct audit {
    ag_trace trace;
    uint32_t frame_start, frame_end; /* ops */
    bool *answered;                  /* for each op */
    bool open[PAGE_IDS];
    uint8_t (*pages)[CHURN_PAGE * CHURN_PAGE];
    spot spots[CHURN_IDS];
    uint64_t budget, moved_area, moves;
    uint8_t frames_in_flight;
} audit;

static const char *mark(audit *self, spot at, uint8_t from, uint8_t to)
{
    if (at.page >= PAGE_IDS || !self->open[at.page])
        return "the page is not open";
    if (at.x + at.width > CHURN_PAGE || at.y + at.height > CHURN_PAGE)
        return "off the page";
    for (unsigned y = at.y; y < at.y + at.height; y++)
        for (unsigned x = at.x; x < at.x + at.width; x++) {
            uint8_t *texel = &self->pages[at.page][y * CHURN_PAGE + x];
            if (*texel != from)
                return "overlap";
            *texel = to;
        }
    return NULL;
}

/* The sprite of this frame's next op on `id`, if that op is a `verb`. */
static const ag_trace_sprite *answer(audit *self, unsigned id, ag_trace_verb verb)
{
    for (uint32_t i = self->frame_start; i < self->frame_end; i++) {
        const ag_trace_op *op = &self->trace.ops[i];
        if (self->answered[i] || strtoul(ag_trace_name(&self->trace, op->sprite), NULL, 10) != id)
            continue;
        self->answered[i] = true;
        return op->verb == verb ? &self->trace.sprites[op->sprite] : NULL;
    }
    return NULL;
}

static void start_frame(audit *self, uint32_t op)
{
    self->frame_start = self->frame_end = op;
    while (op < self->trace.op_count && self->trace.ops[self->frame_end].verb != AG_TRACE_FRAME)
        self->frame_end++;
    self->moved_area = self->moves = 0;
}

static const char *end_frame(audit *self)
{
    for (uint32_t i = self->frame_start; i < self->frame_end; i++)
        if (!self->answered[i])
            return "an operation has no line";
    if (self->moves > 1 && self->moved_area > self->budget)
        return "over the budget";
    for (unsigned page = 0; page < PAGE_IDS; page++)
        for (size_t i = 0; self->open[page] && i < CHURN_PAGE * CHURN_PAGE; i++)
            self->pages[page][i] -= self->pages[page][i] != FREE && self->pages[page][i] != LIVE;
    start_frame(self, self->frame_end + 1);
    return NULL;
}

static const char *page_line(audit *self, bool opens, unsigned page)
{
    if (page >= PAGE_IDS || (opens && self->open[page]))
        return "bad page";
    const char *broken =
        opens ? NULL : mark(self, (spot){page, 0, 0, CHURN_PAGE, CHURN_PAGE, 0}, FREE, FREE);
    self->open[page] = opens;
    return broken;
}

/* No frame in flight shows a place that was taken in this one. */
static uint8_t time_held(const audit *self, spot vacated)
{
    return vacated.since == self->frame_start ? 1 : self->frames_in_flight;
}

static const char *sprite_line(audit *self, const char *verb, unsigned id, spot to)
{
    spot from = self->spots[id];
    if (strcmp(verb, "move") == 0) {
        self->spots[id] = (spot){to.page, to.x, to.y, from.width, from.height, self->frame_start};
        self->moved_area += from.width * from.height;
        self->moves++;
        const char *broken = mark(self, from, LIVE, time_held(self, from));
        return broken ? broken : mark(self, self->spots[id], FREE, LIVE);
    }
    bool removes = strcmp(verb, "remove") == 0;
    const ag_trace_sprite *sprite = answer(self, id, removes ? AG_TRACE_REMOVE : AG_TRACE_ADD);
    if (!sprite)
        return "the trace does not ask for this";
    if (removes)
        return from.page ? mark(self, from, LIVE, time_held(self, from)) : NULL;
    self->spots[id] = (spot){to.page, to.x, to.y, sprite->width, sprite->height, self->frame_start};
    return strcmp(verb, "refuse") == 0 ? NULL : mark(self, self->spots[id], FREE, LIVE);
}

static const char *line(audit *self, const char *text)
{
    char verb[8];
    unsigned name = 0;
    spot to = {0};
    sscanf(text, "%7s %u %u %u %u", verb, &name, &to.page, &to.x, &to.y);
    if (strcmp(verb, "frame") == 0)
        return end_frame(self);
    if (strcmp(verb, "open") == 0 || strcmp(verb, "close") == 0)
        return page_line(self, verb[0] == 'o', name);
    return name < CHURN_IDS ? sprite_line(self, verb, name, to) : "bad id";
}

const char *audit_log(const char *trace_path, const char *log_path, uint64_t move_budget,
                      unsigned frames_in_flight)
{
    audit self = {.budget = move_budget, .frames_in_flight = (uint8_t)frames_in_flight};
    char *trace = read_text(trace_path), *log = read_text(log_path);
    ag_trace_error error;
    assert_true(read_trace_bytes(trace, strlen(trace), &self.trace, &error));
    self.answered = calloc(self.trace.op_count, sizeof *self.answered);
    self.pages = calloc(PAGE_IDS, sizeof *self.pages);
    start_frame(&self, 0);
    const char *broken = NULL;
    for (char *text = strtok(log, "\n"); text && !broken; text = strtok(NULL, "\n"))
        broken = line(&self, text);
    if (!broken && self.frame_start != self.trace.op_count)
        broken = "another number of frames";
    free(self.pages);
    free(self.answered);
    ag_trace_free(&self.trace);
    free(trace);
    free(log);
    return broken;
}
