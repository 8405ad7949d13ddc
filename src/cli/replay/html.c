#include "cli/replay/html.h"

#include <math.h>

/* The plot's place in the chart's view box. */
enum { VIEW_WIDTH = 960, VIEW_HEIGHT = 230, LEFT = 56, TOP = 10, WIDTH = 880, HEIGHT = 190 };

void write_html_text(FILE *html, const char *text)
{
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (*c == '<' || *c == '>' || *c == '&' || *c == '"' || *c == '\'')
            fprintf(html, "&#%d;", *c);
        else if (*c < ' ' || *c == 0x7f)
            fputs("&#xfffd;", html);
        else
            fputc(*c, html);
    }
}

/* The least of 1, 2, 5, 10, 20, ... that spans `range` in `most` steps. */
static uint64_t tick_step(double range, unsigned most)
{
    static const unsigned digits[] = {1, 2, 5};
    for (uint64_t scale = 1;; scale *= 10)
        for (size_t i = 0; i < 3; i++)
            if ((double)(digits[i] * scale * most) >= range)
                return digits[i] * scale;
}

static double largest(const double *values, uint64_t first, uint64_t end)
{
    double most = 0;
    for (uint64_t i = first; i < end; i++)
        most = fmax(most, values[i]);
    return most;
}

static void write_axes(FILE *html, uint64_t top, uint64_t step, uint32_t frame_count)
{
    for (uint64_t tick = 0; tick <= top; tick += step) {
        double y = TOP + HEIGHT * (1 - (double)tick / (double)top);
        double unit = tick >= 1000000 ? 1e6 : tick >= 1000 ? 1e3 : 1;
        const char *suffix = unit == 1e6 ? "M" : unit == 1e3 ? "k" : "";
        fprintf(html,
                "<path class=\"grid\" d=\"M%d %.1fh%d\"/>"
                "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%g%s</text>\n",
                LEFT, y, WIDTH, LEFT - 8, y + 4, (double)tick / unit, suffix);
    }
    fprintf(html, "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">frame</text>\n", LEFT - 8,
            TOP + HEIGHT + 20);
    uint32_t every = (uint32_t)tick_step(frame_count, 10);
    for (uint32_t frame = every; frame <= frame_count; frame += every)
        fprintf(html, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%u</text>\n",
                LEFT + WIDTH * (frame - 0.5) / frame_count, TOP + HEIGHT + 20, frame);
}

static void write_steps(FILE *html, const series *line, uint64_t top, uint32_t frame_count)
{
    uint64_t columns = frame_count < WIDTH ? frame_count : WIDTH;
    fprintf(html, "<path class=\"%s\" d=\"M%d %d", line->style, LEFT, TOP + HEIGHT);
    for (uint64_t column = 0; column < columns; column++) {
        double value = largest(line->values, column * frame_count / columns,
                               (column + 1) * frame_count / columns);
        fprintf(html, "V%.1fH%.1f", TOP + HEIGHT * (1 - value / (double)top),
                LEFT + WIDTH * (double)(column + 1) / (double)columns);
    }
    fprintf(html, "V%d\"/>\n", TOP + HEIGHT);
}

void write_chart(FILE *html, const char *title, const series *lines, size_t line_count,
                 uint32_t frame_count)
{
    fprintf(html, "<h2>%s</h2>\n<p class=\"legend\">", title);
    double most = 1;
    for (const series *line = lines; line < lines + line_count; line++) {
        fprintf(html, "<span class=\"%s\">%s</span>", line->style, line->label);
        most = fmax(most, largest(line->values, 0, frame_count));
    }
    uint64_t step = tick_step(most, 6);
    uint64_t top = (uint64_t)ceil(most / (double)step) * step;
    fprintf(html,
            "</p>\n<svg class=\"chart\" role=\"img\" aria-label=\"%s\" viewBox=\"0 0 %d %d\">\n",
            title, VIEW_WIDTH, VIEW_HEIGHT);
    write_axes(html, top, step, frame_count);
    for (const series *line = lines; line < lines + line_count; line++)
        write_steps(html, line, top, frame_count);
    fputs("</svg>\n", html);
}
