#include "../game.h"
#include "d3d11_device.h"

/* ---- The host's state ---- */

static ID3D11Predicate *set_predicate(void)
{
    ID3D11Predicate *predicate;
    const D3D11_QUERY_DESC desc = {.Query = D3D11_QUERY_OCCLUSION_PREDICATE};
    assert_int_equal(ID3D11Device_CreatePredicate(layer.real_device, &desc, &predicate), S_OK);
    ID3D11DeviceContext_Begin(layer.real_context, (ID3D11Asynchronous *)predicate);
    ID3D11DeviceContext_End(layer.real_context, (ID3D11Asynchronous *)predicate);
    ID3D11DeviceContext_SetPredication(layer.real_context, predicate, TRUE);
    return predicate;
}

static void clear_predicate(ID3D11Predicate *predicate)
{
    ID3D11DeviceContext_SetPredication(layer.real_context, NULL, FALSE);
    ID3D11Predicate_Release(predicate);
}

GAME_TEST(predicate_of_the_host_is_set_aside_and_put_back)
{
    ID3D11Predicate *set = set_predicate(), *found;
    BOOL value;
    game_fill_all(play);
    assert_ok(game_flush(play));
    ID3D11DeviceContext_GetPredication(layer.real_context, &found, &value);
    assert_ptr_equal(found, set);
    assert_true(value);
    ID3D11Predicate_Release(found);
    clear_predicate(set);
    game_draw(play);
}

static D3D11_TEXTURE2D_DESC square(UINT side, UINT levels, DXGI_FORMAT format)
{
    return (D3D11_TEXTURE2D_DESC){
        side, side, levels, 1, format, {1, 0}, .BindFlags = D3D11_BIND_SHADER_RESOURCE};
}

static uint32_t complaints_about_copy(void *to, UINT x, void *from, D3D11_BOX box)
{
    layer.expects_complaints = layer.faults.skip_copies = true;
    ID3D11DeviceContext_CopySubresourceRegion(&layer.context, to, 0, x, 0, 0, from, 0, &box);
    layer.expects_complaints = layer.faults.skip_copies = false;
    return tested->take_complaints();
}

GAME_TEST(layer_complains_of_copies_that_break_the_rules)
{
    (void)play;
    ID3D11Texture2D *one = d3d11_host_texture(square(8, 1, DXGI_FORMAT_BC1_UNORM));
    ID3D11Texture2D *other = d3d11_host_texture(square(8, 1, DXGI_FORMAT_BC1_UNORM));
    const D3D11_BOX block = {0, 0, 0, 4, 4, 1};
    assert_int_equal(complaints_about_copy(one, 4, other, block), 0);
    assert_int_equal(complaints_about_copy(one, 4, one, block), 1);
    assert_int_equal(complaints_about_copy(one, 2, other, block), 1);
    assert_int_equal(complaints_about_copy(one, 8, other, block), 1);
    ID3D11Predicate *predicate = set_predicate();
    assert_int_equal(complaints_about_copy(one, 4, other, block), 1);
    clear_predicate(predicate);
}

/* ---- Fences ---- */

GAME_TEST(more_flushes_in_a_frame_than_there_are_queries_all_finish)
{
    for (uint32_t index = 0; index < CELLS; index++) {
        game_fill(play, index);
        assert_ok(game_flush(play));
    }
    game_draw(play);
    assert_status(ag_d3d11_poll(d3d11.helper), AG_PENDING);
    game_finish_frames(play);
    assert_ok(ag_d3d11_poll(d3d11.helper));
    assert_int_equal(game_visible(play), CELLS);
}

/* ---- Removal ---- */

static void assert_recovers(game *play, size_t lost)
{
    assert_status(ag_d3d11_poll(d3d11.helper), AG_DEVICE_LOST);
    assert_ok(tested->recover(play->atlas));
    assert_int_equal(ag_atlas_list_lost(play->atlas, NULL, 0), lost);
    game_fill_all(play);
    game_frame(play);
}

GAME_TEST(removal_is_noticed_with_nothing_in_flight)
{
    game_fill(play, 0);
    game_frame(play);
    game_finish_frames(play);
    assert_ok(ag_d3d11_poll(d3d11.helper));
    tested->lose_device(play->atlas);
    game_fill(play, 1);
    assert_status(game_flush(play), AG_DEVICE_LOST);
    assert_logged(play, "removed: DXGI_ERROR_DEVICE_HUNG (0x887a0006)");
    assert_recovers(play, 2);
}

GAME_TEST(removal_while_a_page_is_made_keeps_the_handles)
{
    layer.faults.is_removed_by_next_texture = true;
    game_fill(play, 0);
    assert_status(game_flush(play), AG_DEVICE_LOST);
    assert_logged(play, "DXGI_ERROR_DEVICE_RESET");
    assert_recovers(play, 1);
}

GAME_TEST(query_that_fails_is_device_loss)
{
    game_fill(play, 0);
    assert_ok(game_flush(play));
    layer.faults.query_fails = true;
    assert_recovers(play, 1);
    assert_logged(play, "query failed");
}

GAME_TEST(host_can_give_up_a_device_and_take_it_again)
{
    game_fill_all(play);
    assert_ok(game_flush(play));
    ag_d3d11_device_lost(d3d11.helper);
    assert_status(ag_d3d11_poll(d3d11.helper), AG_DEVICE_LOST);
    assert_ok(ag_atlas_recover(play->atlas, ag_d3d11_backend(d3d11.helper)));
    assert_int_equal(ag_atlas_list_lost(play->atlas, NULL, 0), CELLS);
    game_fill_all(play);
    game_frame(play);
}

GAME_TEST(atlas_does_not_recover_on_the_removed_device)
{
    tested->lose_device(play->atlas);
    assert_status(ag_d3d11_poll(d3d11.helper), AG_DEVICE_LOST);
    assert_status(ag_atlas_recover(play->atlas, ag_d3d11_backend(d3d11.helper)), AG_DEVICE_LOST);
    assert_recovers(play, 0);
}

/* ---- Imports ---- */

static ag_status import(game *play, ID3D11Texture2D *texture, uint32_t side, ag_sprite *sprite)
{
    ag_sprite_desc desc = {
        .struct_size = sizeof desc, .width = side, .height = side, .texture = (uintptr_t)texture};
    assert_ok(ag_atlas_add(play->atlas, &desc, sprite, NULL));
    ag_status status = game_flush(play);
    game_draw(play);
    return status;
}

static void assert_import_fails(game *play, ID3D11Texture2D *texture, const char *cause)
{
    assert_status(import(play, texture, 16, NULL), AG_COPY_FAILED);
    assert_logged(play, cause);
}

GAME_TEST(unfit_textures_fail_their_sprites_with_the_cause, .atlas.levels = 2)
{
    const DXGI_FORMAT rgba = DXGI_FORMAT_R8G8B8A8_UNORM;
    D3D11_TEXTURE2D_DESC multisampled = square(16, 1, rgba);
    multisampled.SampleDesc.Count = 4;
    multisampled.BindFlags = D3D11_BIND_RENDER_TARGET;
    game_fill(play, 0);
    game_frame(play);
    assert_import_fails(play, ag_d3d11_get_page(d3d11.helper, 0).texture, "is the page");
    assert_import_fails(play, d3d11_host_texture(square(16, 2, DXGI_FORMAT_B8G8R8A8_UNORM)),
                        "format");
    assert_import_fails(play, d3d11_host_texture(multisampled), "multisampled");
    assert_import_fails(play, d3d11_host_texture(square(16, 1, rgba)), "fewer levels");
    assert_import_fails(play, d3d11_host_texture(square(15, 2, rgba)), "whole image");
    assert_int_equal(game_visible(play), 1);
    assert_ok(
        import(play, d3d11_host_texture(square(16, 5, DXGI_FORMAT_R8G8B8A8_TYPELESS)), 16, NULL));
}

/* The levels of an image of 20 texels have 10 and 5, and so end in the middle of a block. */
TEST(blocks_are_imported_only_from_levels_that_hold_them_whole)
{
    enum { IMAGE_SIDE = 20, PADDED = 32, LEVELS = 3, BLOCK_BYTES = 8, ACROSS = PADDED / 4 };
    const DXGI_FORMAT bc1 = DXGI_FORMAT_BC1_UNORM;
    game *play = game_start((game_rules){.atlas = {.format = AG_FORMAT_BC1, .levels = LEVELS}});
    assert_status(
        import(play, d3d11_host_texture(square(IMAGE_SIDE, LEVELS, bc1)), IMAGE_SIDE, NULL),
        AG_COPY_FAILED);
    assert_logged(play, "whole blocks");

    ID3D11Texture2D *source = d3d11_host_texture(square(PADDED, LEVELS, bc1));
    uint8_t blocks[LEVELS][ACROSS][ACROSS * BLOCK_BYTES];
    for (size_t i = 0; i < sizeof blocks; i++)
        ((uint8_t *)blocks)[i] = (uint8_t)rng_next(&play->random);
    for (UINT level = 0; level < LEVELS; level++)
        ID3D11DeviceContext_UpdateSubresource(layer.real_context, (ID3D11Resource *)source, level,
                                              NULL, blocks[level], sizeof **blocks, 0);
    ag_sprite sprite;
    assert_ok(import(play, source, IMAGE_SIDE, &sprite));
    ag_location at;
    assert_ok(ag_snapshot_lookup(play->frames[play->drawn].snapshot, sprite, &at));

    ID3D11Texture2D *page = ag_d3d11_get_page(d3d11.helper, at.page_index).texture;
    D3D11_TEXTURE2D_DESC desc;
    ID3D11Texture2D_GetDesc(page, &desc);
    desc.Usage = D3D11_USAGE_STAGING;
    desc.BindFlags = 0;
    desc.CPUAccessFlags = D3D11_CPU_ACCESS_READ;
    ID3D11Resource *readback = (ID3D11Resource *)d3d11_host_texture(desc);
    ID3D11DeviceContext_CopyResource(layer.real_context, readback, (ID3D11Resource *)page);
    for (UINT level = 0; level < LEVELS; level++) {
        D3D11_MAPPED_SUBRESOURCE mapped;
        assert_int_equal(ID3D11DeviceContext_Map(layer.real_context, readback, level,
                                                 D3D11_MAP_READ, 0, &mapped),
                         S_OK);
        size_t count = ((IMAGE_SIDE >> level) + 3) / 4;
        for (size_t row = 0; row < count; row++)
            assert_memory_equal((char *)mapped.pData +
                                    ((at.rect.y >> level) / 4 + row) * mapped.RowPitch +
                                    (size_t)(at.rect.x >> level) / 4 * BLOCK_BYTES,
                                blocks[level][row], count * BLOCK_BYTES);
        ID3D11DeviceContext_Unmap(layer.real_context, readback, level);
    }
    game_end(play);
}

/* ---- Refusals ---- */

static void assert_upload_fails(d3d11_faults faults, const char *cause)
{
    game *play = game_start((game_rules){0});
    layer.faults = faults;
    game_fill(play, 0);
    assert_status(game_flush(play), AG_COPY_FAILED);
    assert_logged(play, cause);
    game_draw(play);
    layer.faults = (d3d11_faults){0};
    game_fill(play, 0);
    game_frame(play);
    game_end(play);
}

TEST(texture_or_view_without_memory_fails_its_sprite)
{
    assert_upload_fails((d3d11_faults){.no_storage = true}, "no storage");
    assert_upload_fails((d3d11_faults){.no_view = true}, "no view");
}

static void assert_atlas_is_refused(d3d11_faults faults, ag_atlas_desc atlas, const char *cause)
{
    game *play = game_start((game_rules){.device.layered = true, .atlas.max_pages = 1});
    assert_ok(ag_atlas_destroy(play->atlas));
    layer.faults = faults;
    atlas.struct_size = sizeof atlas;
    atlas.backend = play->rules.atlas.backend;
    assert_status(ag_atlas_create(&atlas, &play->atlas), AG_UNSUPPORTED);
    assert_logged(play, cause);
    game_end(play);
}

TEST(what_a_device_or_its_feature_level_lacks_is_named)
{
    const d3d11_faults old = {.level = D3D_FEATURE_LEVEL_10_1};
    assert_atlas_is_refused(old, (ag_atlas_desc){.format = AG_FORMAT_BC7},
                            "BC7 needs feature level 11_0, but the device has 10_1");
    assert_atlas_is_refused(old, (ag_atlas_desc){.page_width = 8200}, "allows 8192x8192");
    assert_atlas_is_refused(old, (ag_atlas_desc){.max_pages = 513}, "allows 512 layers");
    assert_atlas_is_refused((d3d11_faults){0}, (ag_atlas_desc){.format = AG_FORMAT_ASTC_4X4},
                            "Direct3D 11 does not have ASTC_4X4");
    assert_atlas_is_refused((d3d11_faults){.lacking_support = D3D11_FORMAT_SUPPORT_TEXTURE2D},
                            (ag_atlas_desc){.format = AG_FORMAT_BGRA8}, "TEXTURE2D for BGRA8");
    assert_atlas_is_refused((d3d11_faults){.lacking_support = D3D11_FORMAT_SUPPORT_SHADER_SAMPLE},
                            (ag_atlas_desc){0}, "SHADER_SAMPLE for RGBA8");
    assert_atlas_is_refused((d3d11_faults){.lacking_support = D3D11_FORMAT_SUPPORT_MIP},
                            (ag_atlas_desc){.levels = 2}, "MIP for RGBA8");
}

static void assert_helper_is_refused(const game *play, ag_d3d11_desc desc, ag_status status,
                                     const char *cause)
{
    ag_d3d11 *helper = d3d11.helper;
    assert_int_equal(ag_d3d11_create(&desc, &helper), status);
    assert_logged(play, cause);
    assert_null(helper);
}

GAME_TEST(unfit_devices_are_refused_with_the_cause)
{
    layer.faults = (d3d11_faults){.level = D3D_FEATURE_LEVEL_9_3};
    assert_helper_is_refused(play, d3d11.desc, AG_UNSUPPORTED, "10_0, but the device has 9_3");
    layer.faults = (d3d11_faults){.no_query = true};
    assert_helper_is_refused(play, d3d11.desc, AG_OUT_OF_MEMORY, "event query");
    layer.faults = (d3d11_faults){.removed_for = DXGI_ERROR_DEVICE_REMOVED};
    assert_helper_is_refused(play, d3d11.desc, AG_DEVICE_LOST, "DXGI_ERROR_DEVICE_REMOVED");
}

GAME_TEST(bad_descs_are_refused_with_the_cause)
{
    ag_d3d11_desc desc = d3d11.desc;
    desc.copy_mode = (ag_copy_mode)7;
    assert_helper_is_refused(play, desc, AG_BAD_ARGUMENT, "copy mode");
    desc.device = NULL;
    assert_helper_is_refused(play, desc, AG_BAD_ARGUMENT, "needs a device");
    desc.flags = 0x80;
    assert_helper_is_refused(play, desc, AG_BAD_ARGUMENT, "flag");
    ag_d3d11 *helper;
    assert_status(ag_d3d11_create(NULL, &helper), AG_BAD_ARGUMENT);
    assert_status(ag_d3d11_create(&d3d11.desc, NULL), AG_BAD_ARGUMENT);
    assert_status(ag_d3d11_poll(NULL), AG_BAD_ARGUMENT);
    assert_ok(ag_d3d11_destroy(NULL));
    assert_status(ag_d3d11_destroy(d3d11.helper), AG_BUSY);
}
