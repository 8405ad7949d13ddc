/* What the next frames will add, judged by the last ones, and how many frames space takes to come
 * back. Eviction has to run that far ahead. Lengths are in texels. */
#ifndef AG_CACHE_FORECAST_H
#define AG_CACHE_FORECAST_H

#include "base/geometry.h"

enum { AG_FORECAST_FRAMES = 64, AG_FORECAST_KINDS = 9, AG_LONGEST_FORECAST = 10 };

/* So many holes of one size. */
typedef struct ag_holes_wanted {
    uint32_t width, height, count;
    bool may_rotate;
} ag_holes_wanted;

/* The small adds, or the large ones whose sides have the same highest bits. Each array is a ring,
 * by frame. */
typedef struct ag_add_kind {
    uint32_t name; /* 0 if it is unused */
    uint64_t last_frame;
    uint32_t counts[AG_FORECAST_FRAMES], areas[AG_FORECAST_FRAMES];
    uint16_t widths[AG_FORECAST_FRAMES], heights[AG_FORECAST_FRAMES]; /* the greatest */
} ag_add_kind;

/* All zeros to start with. */
typedef struct ag_forecast {
    uint64_t frame;
    uint32_t areas[AG_FORECAST_FRAMES];   /* added; a ring, by frame */
    uint64_t retired[AG_FORECAST_FRAMES]; /* all area that had been, when that frame ended */
    uint64_t freed;                       /* all area, when the last frame ended */
    uint32_t lag;                         /* 0 until it has been measured */
    uint32_t last_lag, recent_lag;        /* of the last frame; the longest of this period */
    uint32_t delay, recent_delay;         /* of upkeep, likewise */
    bool is_overdue;                      /* some space has been away for longer than any lag */
    ag_add_kind kinds[AG_FORECAST_KINDS]; /* the small ones first */
} ag_forecast;

void ag_forecast_note(ag_forecast *forecast, uint32_t width, uint32_t height, bool is_large);
/* Upkeep has taken so many frames to choose victims. */
void ag_forecast_note_delay(ag_forecast *forecast, uint64_t frames);
/* `freed` is all area that has ever come back, and `returning` what is on its way. */
void ag_forecast_end_frame(ag_forecast *forecast, uint64_t freed, uint64_t returning);

/* The frames whose adds must do with what is free or on its way back now. */
uint32_t ag_forecast_horizon(const ag_forecast *forecast);
/* What so many frames will add. One burst is no trend, but a second is expected to come again. */
uint64_t ag_forecast_area(const ag_forecast *forecast, uint32_t frames);
/* Likewise the holes that they need, the largest first. Returns how many sizes there are.
 * Even one burst of many adds has its holes made again, as far as they take at most `spare_area`.
 */
size_t ag_forecast_holes(const ag_forecast *forecast, uint32_t frames, uint64_t spare_area,
                         ag_holes_wanted holes[AG_FORECAST_KINDS]);

static inline uint64_t ag_hole_area(ag_holes_wanted holes)
{
    return (uint64_t)holes.width * holes.height;
}

#endif
