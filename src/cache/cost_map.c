#include "cache/cost_map.h"

#include <string.h>

/* The lines [first, end) of an axis. */
typedef struct line_span {
    uint32_t first, end;
} line_span;

static uint32_t line_near(const ag_map_axis *axis, uint32_t position)
{
    return (position + (1U << axis->shift) - 1) >> axis->shift;
}

static void start_axis(ag_map_axis *axis, uint32_t side, uint32_t length)
{
    *axis = (ag_map_axis){.length = length, .last = side - length};
    while (line_near(axis, axis->last) >= AG_MAP_LINES)
        axis->shift++;
    axis->count = line_near(axis, axis->last) + 1;
    for (uint32_t line = 0; line < axis->count; line++)
        axis->lines[line] = (uint16_t)AG_MIN(line << axis->shift, axis->last);
}

void ag_cost_map_start(ag_cost_map *map, ag_box page, uint32_t width, uint32_t height)
{
    start_axis(&map->across, page.width, width);
    start_axis(&map->down, page.height, height);
    memset(map->costs, 0, (map->down.count + 1) * sizeof *map->costs);
}

static void pull_line(ag_map_axis *axis, uint32_t edge, uint64_t cost)
{
    uint32_t line = line_near(axis, edge);
    if (edge <= axis->last && cost > axis->pulls[line]) {
        axis->pulls[line] = cost;
        axis->lines[line] = (uint16_t)edge;
    }
}

void ag_cost_map_align(ag_cost_map *map, ag_box sprite, uint64_t cost)
{
    pull_line(&map->across, (uint32_t)sprite.x + sprite.width, cost);
    pull_line(&map->down, (uint32_t)sprite.y + sprite.height, cost);
}

static uint32_t first_line_from(const ag_map_axis *axis, uint32_t position)
{
    if (position > axis->last)
        return axis->count;
    uint32_t line = line_near(axis, position);
    return line + (axis->lines[line] < position);
}

static line_span lines_overlapping(const ag_map_axis *axis, uint32_t start, uint32_t length)
{
    return (line_span){first_line_from(axis, start + 1 - AG_MIN(start + 1, axis->length)),
                       first_line_from(axis, start + length)};
}

void ag_cost_map_add(ag_cost_map *map, ag_box sprite, uint64_t cost)
{
    line_span columns = lines_overlapping(&map->across, sprite.x, sprite.width);
    line_span rows = lines_overlapping(&map->down, sprite.y, sprite.height);
    map->costs[rows.first][columns.first] += cost;
    map->costs[rows.first][columns.end] -= cost;
    map->costs[rows.end][columns.first] -= cost;
    map->costs[rows.end][columns.end] += cost;
}

void ag_cost_map_sum(ag_cost_map *map)
{
    uint64_t above[AG_MAP_LINES] = {0};
    for (uint32_t row = 0, columns = map->across.count; row < map->down.count; row++) {
        uint64_t sum = 0, least = UINT64_MAX;
        for (uint32_t column = 0; column < columns; column++) {
            sum += map->costs[row][column];
            map->costs[row][column] = above[column] += sum;
            least = AG_MIN(least, above[column]);
        }
        map->least_in_row[row] = least;
    }
}

static void block_in_row(ag_cost_map *map, uint32_t row, line_span columns)
{
    uint64_t *costs = map->costs[row], least = UINT64_MAX;
    for (uint32_t column = columns.first; column < columns.end; column++)
        costs[column] = AG_BLOCKED_SITE;
    for (uint32_t column = 0; column < map->across.count; column++)
        least = AG_MIN(least, costs[column]);
    map->least_in_row[row] = least;
}

uint64_t ag_cost_map_take(ag_cost_map *map, ag_box *site)
{
    uint32_t row = 0, column = 0;
    for (uint32_t other = 1; other < map->down.count; other++)
        row = map->least_in_row[other] < map->least_in_row[row] ? other : row;
    uint64_t cost = map->least_in_row[row];
    while (map->costs[row][column] != cost)
        column++;
    *site = (ag_box){map->across.lines[column], map->down.lines[row], (uint16_t)map->across.length,
                     (uint16_t)map->down.length};
    line_span columns = lines_overlapping(&map->across, site->x, site->width);
    line_span rows = lines_overlapping(&map->down, site->y, site->height);
    for (row = rows.first; row < rows.end; row++)
        block_in_row(map, row, columns);
    return cost;
}
