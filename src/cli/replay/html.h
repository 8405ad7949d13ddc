/* The pieces of the report: text that stays text, and charts. */
#ifndef AG_CLI_REPLAY_HTML_H
#define AG_CLI_REPLAY_HTML_H

#include <stdint.h>
#include <stdio.h>

/* Safe in an element and in a quoted attribute. */
void write_html_text(FILE *html, const char *text);

/* One value a frame. `style` is its CSS class. */
typedef struct series {
    const char *label, *style;
    const double *values;
} series;

/* A step chart with its legend. Where frames share a column, it shows their largest value. */
void write_chart(FILE *html, const char *title, const series *lines, size_t line_count,
                 uint32_t frame_count);

#endif
