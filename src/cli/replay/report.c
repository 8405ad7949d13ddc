#include "cli/replay/report.h"

#include "cli/common/options.h"
#include "cli/common/system.h"
#include "cli/replay/html.h"
#include "cli/replay/report_layout.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_CHOSEN_FRAMES 8u

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\""
    " content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<style>\n"
    ":root{color-scheme:light dark;--paper:#fff;--ink:#1d2330;--dim:#5d6678;--well:#eef0f5}\n"
    "@media(prefers-color-scheme:dark){"
    ":root{--paper:#14171f;--ink:#e8ebf2;--dim:#9aa3b5;--well:#252a37}}\n"
    "body{font:15px/1.45 system-ui,sans-serif;max-width:960px;margin:2em auto;padding:0 1em;"
    "background:var(--paper);color:var(--ink)}\n"
    "h1{font-size:1.5em;margin:0;overflow-wrap:anywhere}h2{font-size:1.1em;margin:1.6em 0 0}\n"
    "p,dt,figcaption{color:var(--dim);margin:.3em 0}\n"
    "dl{display:grid;grid-template-columns:repeat(auto-fit,minmax(9em,1fr));gap:.6em}\n"
    "dl div{background:var(--well);border-radius:6px;padding:.3em .8em .6em}\n"
    "dd{margin:0;font-size:1.3em;font-weight:600}.bad dd{color:#e5383b}\n"
    ".pages,.kept{--hue:#5b8def}.moved{--hue:#f08c2e}.placed{--hue:#2fb380}\n"
    ".bound{--hue:var(--ink)}\n"
    ".legend span{margin-right:1.4em;white-space:nowrap}\n"
    ".legend span::before{content:'';display:inline-block;width:.75em;height:.75em;"
    "margin-right:.4em;background:var(--hue)}\n"
    ".chart text{font-size:12px;fill:var(--dim)}.grid{stroke:var(--well)}\n"
    ".chart .pages,.chart .moved{fill:var(--hue)}.chart .bound{fill:none;stroke:var(--hue)}\n"
    ".frames{display:flex;flex-wrap:wrap;gap:.4em;margin-top:.6em}\n"
    ".frames input{position:absolute;opacity:0}\n"
    ".frames label{background:var(--well);border-radius:6px;padding:.3em .8em;cursor:pointer}\n"
    "input:checked+label{background:var(--ink);color:var(--paper)}\n"
    "input:focus-visible+label{outline:2px solid #5b8def}\n"
    "section{display:none;order:1;width:100%;gap:.6em;"
    "grid-template-columns:repeat(auto-fill,minmax(220px,1fr))}\n"
    "input:checked+label+section{display:grid}section p,figure:only-of-type{grid-column:1/-1}\n"
    "figure{margin:0;max-width:720px}figure svg{display:block;background:var(--well)}\n"
    "rect{fill:var(--hue);stroke:var(--paper);stroke-width:.5;vector-effect:non-scaling-stroke}\n"
    "rect:hover{fill:var(--ink)}\n"
    "</style>\n";

static bool choose_frames(report *self, const char *list, failure *why)
{
    uint32_t frame_count = self->trace->frame_count;
    if (!list) {
        for (uint64_t i = 1; i <= DEFAULT_CHOSEN_FRAMES; i++)
            self->chosen[self->chosen_count++] =
                (uint32_t)((i * frame_count + DEFAULT_CHOSEN_FRAMES - 1) / DEFAULT_CHOSEN_FRAMES);
        return true;
    }
    const char *rest = list;
    do {
        uint64_t frame;
        if (!scan_number(&rest, &frame) || (*rest && *rest != ',') || frame < 1 ||
            frame > frame_count)
            return FAIL(why, "--report-frames takes numbers from 1 to %u between commas, not '%s'",
                        frame_count, list);
        if (self->chosen_count == MOST_CHOSEN_FRAMES)
            return FAIL(why, "--report-frames takes at most %d frames", MOST_CHOSEN_FRAMES);
        self->chosen[self->chosen_count++] = (uint32_t)frame;
    } while (*rest++);
    return true;
}

bool create_report(report *self, const ag_trace *trace, const replay_settings *settings,
                   const char *frame_list, failure *why)
{
    *self = (report){.trace = trace, .settings = settings};
    if (!choose_frames(self, frame_list, why))
        return false;
    self->pages = calloc(trace->frame_count, sizeof *self->pages);
    self->bounds = calloc(trace->frame_count, sizeof *self->bounds);
    self->moved = calloc(trace->frame_count, sizeof *self->moved);
    self->layouts = open_temporary();
    if (!self->layouts)
        return FAIL(why, "cannot make a temporary file for the report: %s", strerror(errno));
    return (self->pages && self->bounds && self->moved) || FAIL(why, "out of memory");
}

void destroy_report(report *self)
{
    if (self->layouts)
        fclose(self->layouts);
    free(self->pages);
    free(self->bounds);
    free(self->moved);
}

static bool is_chosen(const report *self, uint32_t frame)
{
    for (size_t i = 0; i < self->chosen_count; i++)
        if (self->chosen[i] == frame)
            return true;
    return false;
}

bool report_frame(report *self, const replayed_frame *frame, failure *why)
{
    uint32_t number = frame->number;
    self->pages[number - 1] = frame->figures.pages;
    self->bounds[number - 1] = frame->figures.bound;
    self->moved[number - 1] = (double)frame->figures.texels_moved;
    if (!is_chosen(self, number))
        return true;
    /* Tabs without a script: the checked button shows the section that follows it. */
    fprintf(self->layouts,
            "<input type=\"radio\" name=\"frame\" id=\"f%u\"%s><label for=\"f%u\">%u</label>"
            "<section>\n",
            number, ftell(self->layouts) ? "" : " checked", number, number);
    bool drawn = write_layout(self->layouts, self->trace, self->settings, frame);
    fputs("</section>\n", self->layouts);
    return (drawn && fflush(self->layouts) == 0 && !ferror(self->layouts)) ||
           FAIL(why, "out of memory, or of room for a temporary file");
}

static void write_figure(FILE *html, const char *label, int decimals, double value, bool bad)
{
    fprintf(html, "<div%s><dt>%s</dt><dd>%.*f</dd></div>\n", bad ? " class=\"bad\"" : "", label,
            decimals, value);
}

static void write_figures(const report *self, FILE *html, const replay_result *result)
{
    const replay_settings *settings = self->settings;
    const totals *sums = &result->sums;
    fprintf(html,
            "<p>%" PRIu64 " frames and %u adds on at most %u pages of %u&times;%u. Gutter: %u. "
            "Move budget: %" PRIu64 " texels a frame.",
            sums->frames, self->trace->sprite_count, settings->max_pages, settings->page_width,
            settings->page_height, settings->gutter, settings->move_budget);
    if (settings->frames_in_flight > 1)
        fprintf(html, " Frames in flight: %u.", settings->frames_in_flight);
    fputs("</p>\n<dl>\n", html);
    write_figure(html, "Mean pages", 2, result->mean_pages, false);
    write_figure(html, "Mean bound", 2, result->mean_bound, false);
    write_figure(html, "Peak pages", 0, result->peak_pages, false);
    write_figure(html, "Sprites moved", 0, (double)sums->atlas.sprites_moved, false);
    write_figure(html, "Adds refused", 0, (double)result->sprites_refused, false);
    write_figure(html, "Wrong pixels", 0, (double)sums->pixels.wrong, sums->pixels.wrong > 0);
    fputs("</dl>\n", html);
}

void write_report(const report *self, FILE *html, const char *trace_name,
                  const replay_result *result)
{
    fprintf(html, "%s<title>atlasgate replay: ", head);
    write_html_text(html, trace_name);
    fputs("</title>\n<h1>Replay of ", html);
    write_html_text(html, trace_name);
    fputs("</h1>\n", html);
    write_figures(self, html, result);

    series pages[] = {{"open pages", "pages", self->pages}, {"lower bound", "bound", self->bounds}};
    write_chart(html, "Pages over time", pages, 2, self->trace->frame_count);
    series moved = {"texels moved", "moved", self->moved};
    write_chart(html, "Texels moved per frame", &moved, 1, self->trace->frame_count);

    fputs("<h2>Layout at chosen frames</h2>\n<p class=\"legend\">"
          "<span class=\"placed\">placed in the frame</span>"
          "<span class=\"moved\">moved in the frame</span>"
          "<span class=\"kept\">unchanged</span>Point at a sprite for its id.</p>\n"
          "<div class=\"frames\">\n",
          html);
    rewind(self->layouts);
    char piece[4096];
    for (size_t size; (size = fread(piece, 1, sizeof piece, self->layouts));)
        fwrite(piece, 1, size, html);
    fputs("</div>\n</html>\n", html);
}
