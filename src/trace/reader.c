#include "trace/reader.h"

#include "trace/reader_ids.h"
#include "trace/reader_lines.h"

#include <string.h>
#include <strings.h>

#define MOST_WORDS 5 /* an add, and one more to complain about */

typedef struct ag_trace_store {
    ag_heap heap;
    ag_trace_ids ids;
    size_t op_capacity, sprite_capacity;
} ag_trace_store;

typedef struct parser {
    ag_lines lines;
    ag_trace *trace;
    ag_trace_error *error;
    uint32_t live_sprites;
    bool frame_open; /* something has followed the last frame line */
} parser;

/* Blames the current line, and is false. Words are cut short so that the cause always fits. */
#define MISTAKE(self, ...) (ag_trace_blame((self)->error, (self)->lines.number, __VA_ARGS__), false)
#define WORD "'%.64s'"

static bool read_side(parser *self, const char *what, const char *word, uint32_t least,
                      uint32_t *side)
{
    const char *digits = word + (*word == '+');
    if (!*digits || digits[strspn(digits, "0123456789")])
        return MISTAKE(self, "the %s is " WORD ", but must be a whole number from %u to %u", what,
                       word, least, AG_MAX_PAGE_SIDE);
    for (*side = 0; *digits && *side <= AG_MAX_PAGE_SIDE; digits++)
        *side = *side * 10 + (uint32_t)(*digits - '0');
    if (*side > AG_MAX_PAGE_SIDE)
        return MISTAKE(self, "the %s " WORD " is over the limit of %u", what, word,
                       AG_MAX_PAGE_SIDE);
    return *side >= least || MISTAKE(self, "the %s must be at least %u", what, least);
}

static bool append_op(parser *self, ag_trace_verb verb, uint32_t sprite)
{
    ag_trace *trace = self->trace;
    if (!AG_GROW(&trace->store->heap, trace->ops, trace->store->op_capacity, trace->op_count + 1))
        return MISTAKE(self, "out of memory");
    trace->ops[trace->op_count++] = (ag_trace_op){verb, sprite};
    trace->frame_count += verb == AG_TRACE_FRAME;
    self->frame_open = verb != AG_TRACE_FRAME;
    return true;
}

static bool read_page(parser *self, char **words)
{
    if (self->trace->page_width || self->trace->op_count)
        return MISTAKE(self, "'page' comes once, before everything else");
    self->frame_open = true;
    return read_side(self, "page's width", words[0], 1, &self->trace->page_width) &&
           read_side(self, "page's height", words[1], 1, &self->trace->page_height);
}

static bool read_add(parser *self, char **words)
{
    ag_trace *trace = self->trace;
    ag_trace_store *store = trace->store;
    ag_trace_sprite sprite;
    if (!read_side(self, "width", words[1], 0, &sprite.width) ||
        !read_side(self, "height", words[2], 0, &sprite.height))
        return false;
    if (self->live_sprites == AG_MAX_SPRITES)
        return MISTAKE(self, "more sprites at once than the limit of %u", AG_MAX_SPRITES);
    ag_trace_id *id = ag_trace_ids_get(&store->ids, &store->heap, words[0]);
    if (!id ||
        !AG_GROW(&store->heap, trace->sprites, store->sprite_capacity, trace->sprite_count + 1))
        return MISTAKE(self, "out of memory");
    if (id->live)
        return MISTAKE(self, WORD " was added on line %u and has not been removed", words[0],
                       id->line);
    id->live = true;
    id->line = self->lines.number;
    id->sprite = trace->sprite_count++;
    sprite.id = (uint32_t)(id - store->ids.items);
    trace->sprites[id->sprite] = sprite;
    trace->id_count = (uint32_t)store->ids.count;
    self->live_sprites++;
    return append_op(self, AG_TRACE_ADD, id->sprite);
}

static bool read_remove(parser *self, char **words)
{
    ag_trace_store *store = self->trace->store;
    ag_trace_id *id = ag_trace_ids_get(&store->ids, &store->heap, words[0]);
    if (!id)
        return MISTAKE(self, "out of memory");
    if (!id->line)
        return MISTAKE(self, WORD " was never added", words[0]);
    if (!id->live)
        return MISTAKE(self, WORD " was removed already, on line %u", words[0], id->line);
    id->live = false;
    id->line = self->lines.number;
    self->live_sprites--;
    return append_op(self, AG_TRACE_REMOVE, id->sprite);
}

static bool read_frame(parser *self, char **words)
{
    (void)words;
    return append_op(self, AG_TRACE_FRAME, 0);
}

static const struct form {
    const char *verb, *arguments;
    size_t word_count;
    bool (*read)(parser *self, char **words);
} forms[] = {
    {"add", " ID WIDTH HEIGHT", 4, read_add},
    {"remove", " ID", 2, read_remove},
    {"frame", "", 1, read_frame},
    {"page", " WIDTH HEIGHT", 3, read_page},
};

static bool read_line(parser *self)
{
    char *words[MOST_WORDS];
    size_t count = ag_split_words(self->lines.line, words, MOST_WORDS);
    if (count == 0 || words[0][0] == '#')
        return true;
    for (const struct form *form = forms; form < forms + sizeof forms / sizeof *forms; form++) {
        if (strcasecmp(words[0], form->verb) != 0)
            continue;
        if (count < form->word_count)
            return MISTAKE(self, "too few words; expected '%s%s'", form->verb, form->arguments);
        if (count > form->word_count && words[form->word_count][0] != '#')
            return MISTAKE(self, WORD " is a word too many; expected '%s%s'",
                           words[form->word_count], form->verb, form->arguments);
        return form->read(self, words + 1);
    }
    return MISTAKE(self, "unknown operation " WORD "; expected page, add, remove or frame",
                   words[0]);
}

static bool read_lines(parser *self)
{
    ag_lines_result result;
    while ((result = ag_lines_next(&self->lines, self->error)) == AG_LINES_GOT)
        if (!read_line(self))
            return false;
    if (result == AG_LINES_FAILED || (self->frame_open && !read_frame(self, NULL)))
        return false;
    if (self->trace->op_count == 0)
        ag_trace_blame(self->error, 0, "the trace is empty");
    return self->trace->op_count > 0;
}

bool ag_trace_read(FILE *file, ag_trace *trace, ag_trace_error *error)
{
    *trace = (ag_trace){0};
    void *store;
    if (ag_alloc_with_heap(NULL, sizeof(ag_trace_store), &store) != AG_OK) {
        ag_trace_blame(error, 0, "out of memory");
        return false;
    }
    trace->store = store;
    parser self = {.trace = trace, .error = error};
    bool ok = ag_lines_open(&self.lines, file, error) && read_lines(&self);
    if (!ok)
        ag_trace_free(trace);
    return ok;
}

void ag_trace_free(ag_trace *trace)
{
    ag_trace_store *store = trace->store;
    ag_free(&store->heap, trace->ops, store->op_capacity * sizeof *trace->ops);
    ag_free(&store->heap, trace->sprites, store->sprite_capacity * sizeof *trace->sprites);
    ag_trace_ids_free(&store->ids, &store->heap);
    ag_free_with_heap(store, sizeof *store);
    *trace = (ag_trace){0};
}

const char *ag_trace_name(const ag_trace *trace, uint32_t sprite)
{
    const ag_trace_ids *ids = &trace->store->ids;
    return ids->names + ids->items[trace->sprites[sprite].id].name;
}
