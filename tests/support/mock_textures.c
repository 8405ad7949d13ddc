/* The mock's pages. */
#include "support/mock_internal.h"
#include "support/must_allocate.h"

mock_texture *mock_texture_as_of(const mock_gpu *mock, uint32_t page_id, uint64_t turn)
{
    mock_texture *texture = mock->textures;
    while (texture && (texture->page.id != page_id || texture->created_in > turn))
        texture = texture->next;
    return texture;
}

mock_texture *mock_find_texture(const mock_gpu *mock, uint32_t page_id)
{
    return mock_texture_as_of(mock, page_id, UINT64_MAX);
}

static void count_pages(mock_gpu *mock)
{
    mock->stats.pages = 0;
    for (const mock_texture *texture = mock->textures; texture; texture = texture->next)
        mock->stats.pages +=
            !texture->failed && !texture->destroyed_in && texture->page.id != AG_SCRATCH_PAGE;
    if (mock->stats.peak_pages < mock->stats.pages)
        mock->stats.peak_pages = mock->stats.pages;
}

static void create_texture(mock_gpu *mock, ag_page page, uint64_t turn)
{

    mock_texture *texture = must_allocate(1, sizeof *texture);
    *texture = (mock_texture){.next = mock->textures, .page = page, .created_in = turn};
    mock->textures = texture;
    if (mock->creations_to_fail) {
        mock->creations_to_fail--;
        texture->failed = true;
    }
    texture->texels = page_create(mock->spec.format, mock->spec.levels, page.width, page.height);
    if (page.index < AG_MAX_PAGES)
        mock->newest_at_index[page.index] = texture;
}

static void free_texture(mock_gpu *mock, mock_texture **link)
{
    mock_texture *texture = *link;
    *link = texture->next;
    if (texture->page.index < AG_MAX_PAGES && mock->newest_at_index[texture->page.index] == texture)
        mock->newest_at_index[texture->page.index] = NULL;
    page_destroy(&texture->texels);
    free(texture);
}

void mock_free_textures(mock_gpu *mock)
{
    while (mock->textures)
        free_texture(mock, &mock->textures);
    count_pages(mock);
}

void mock_take_page_op(mock_gpu *mock, const mock_job *job)
{
    ag_page page = job->batch.ops[0].page;
    if (job->summary.creates)
        create_texture(mock, page, job->turn);
    else
        mock_find_texture(mock, page.id)->destroyed_in = job->turn;
    count_pages(mock);
}

void mock_end_page_op(mock_gpu *mock, const mock_job *job, ag_report report)
{
    mock_texture **link = &mock->textures;
    while (*link && (*link)->created_in != job->turn && (*link)->destroyed_in != job->turn)
        link = &(*link)->next;
    if (!*link)
        return;
    if (job->summary.creates) {
        mock->stats.pages_created += report == AG_REPORT_FINISHED;
        (*link)->failed = report != AG_REPORT_FINISHED;
        if (report == AG_REPORT_CANCELLED)
            free_texture(mock, link);
    } else if (report == AG_REPORT_CANCELLED) {
        (*link)->destroyed_in = 0;
    } else {
        mock->stats.pages_destroyed += !(*link)->failed;
        free_texture(mock, link);
    }
    count_pages(mock);
}
