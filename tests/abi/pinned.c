/* What compiled programs rely on and abidiff can miss: the order of members, and the values of
 * macros. Written by scripts/check-abi --renew; it holds on every 64-bit platform. */
#include "pin.h"

#include "atlasgate/atlasgate.h"

PIN_VALUE(AG_ATLAS_COUNTED_KEYS, 0x80u);
PIN_VALUE(AG_ATLAS_FITTED_PAGES, 0x200u);
PIN_VALUE(AG_ATLAS_NO_COMPACTION, 0x4u);
PIN_VALUE(AG_ATLAS_NO_GUTTER, 0x2u);
PIN_VALUE(AG_ATLAS_NO_THREADS, 0x1u);
PIN_VALUE(AG_ATLAS_ONE_GROWING_PAGE, 0x8u);
PIN_VALUE(AG_ATLAS_POISON, 0x40u);
PIN_VALUE(AG_ATLAS_PREMULTIPLIED, 0x20u);
PIN_VALUE(AG_ATLAS_SRGB, 0x10u);
PIN_VALUE(AG_BACKEND_CONCURRENT, 0x1u);
PIN_VALUE(AG_BACKEND_IMPORTS, 0x2u);
PIN_VALUE(AG_BACKEND_IN_ORDER, 0x4u);
PIN_VALUE(AG_FOREVER, UINT64_MAX);
PIN_VALUE(AG_LOCATION_GONE, 0x4u);
PIN_VALUE(AG_LOCATION_PENDING, 0x2u);
PIN_VALUE(AG_LOCATION_ROTATED, 0x8u);
PIN_VALUE(AG_LOCATION_VISIBLE, 0x1u);
PIN_VALUE(AG_MAX_AGE, 100000000u);
PIN_VALUE(AG_MAX_GROUP, 65536u);
PIN_VALUE(AG_MAX_GUTTER, 256u);
PIN_VALUE(AG_MAX_KEY_BYTES, 65536u);
PIN_VALUE(AG_MAX_LEVELS, 12u);
PIN_VALUE(AG_MAX_PAGES, 4096u);
PIN_VALUE(AG_MAX_PAGE_SIDE, 32768u);
PIN_VALUE(AG_MAX_SPRITES, 16777216u);
PIN_VALUE(AG_MAX_WORKERS, 256u);
PIN_VALUE(AG_PAGES_SRGB, 0x1u);
PIN_VALUE(AG_PAGES_VARY_SIZE, 0x2u);
PIN_VALUE(AG_SCRATCH_PAGE, 0xffffffffu);
PIN_VALUE(AG_SPRITE_ALPHA_IS_DATA, 0x40u);
PIN_VALUE(AG_SPRITE_BORROW_PIXELS, 0x20u);
PIN_VALUE(AG_SPRITE_CLEAR_GUTTER, 0x8u);
PIN_VALUE(AG_SPRITE_EVICTABLE, 0x1u);
PIN_VALUE(AG_SPRITE_MAY_BE_LATE, 0x2000u);
PIN_VALUE(AG_SPRITE_MAY_ROTATE, 0x4u);
PIN_VALUE(AG_SPRITE_NO_GUTTER, 0x100u);
PIN_VALUE(AG_SPRITE_PATCH, 0x1000u);
PIN_VALUE(AG_SPRITE_PINNED, 0x2u);
PIN_VALUE(AG_SPRITE_RGB8, 0x200u);
PIN_VALUE(AG_SPRITE_SPREAD_COLOUR, 0x800u);
PIN_VALUE(AG_SPRITE_STRAIGHT_ALPHA, 0x400u);
PIN_VALUE(AG_SPRITE_WAIT_FOR_ROOM, 0x10u);
PIN_VALUE(AG_SPRITE_WRAP_GUTTER, 0x80u);
PIN_VALUE(AG_THREADS_NO_WORKERS, 0x2u);
PIN_VALUE(AG_THREADS_SPIN, 0x1u);
PIN_VALUE(AG_WAITING_FOR_BACKEND, 0x4u);
PIN_VALUE(AG_WAITING_FOR_HOLDERS, 0x2u);
PIN_VALUE(AG_WAITING_FOR_READERS, 0x1u);
PIN_VALUE(AG_WAITING_FOR_ROOM, 0x8u);
PIN_VALUE(AG_WAITING_FOR_TICK, 0x10u);

PIN_SIZE(ag_sprite, 8);
PIN_OFFSET(ag_sprite, bits, 0);

PIN_SIZE(ag_rect, 16);
PIN_OFFSET(ag_rect, x, 0);
PIN_OFFSET(ag_rect, y, 4);
PIN_OFFSET(ag_rect, width, 8);
PIN_OFFSET(ag_rect, height, 12);

PIN_SIZE(ag_page, 16);
PIN_OFFSET(ag_page, id, 0);
PIN_OFFSET(ag_page, index, 4);
PIN_OFFSET(ag_page, width, 8);
PIN_OFFSET(ag_page, height, 12);

PIN_SIZE(ag_allocator, 24);
PIN_OFFSET(ag_allocator, user, 0);
PIN_OFFSET(ag_allocator, allocate, 8);
PIN_OFFSET(ag_allocator, release, 16);

PIN_SIZE(ag_logger, 16);
PIN_OFFSET(ag_logger, user, 0);
PIN_OFFSET(ag_logger, write, 8);

PIN_SIZE(ag_block, 12);
PIN_OFFSET(ag_block, width, 0);
PIN_OFFSET(ag_block, height, 4);
PIN_OFFSET(ag_block, bytes, 8);

PIN_LEAST_SIZE(ag_page_spec, 28);
PIN_OFFSET(ag_page_spec, struct_size, 0);
PIN_OFFSET(ag_page_spec, flags, 4);
PIN_OFFSET(ag_page_spec, format, 8);
PIN_OFFSET(ag_page_spec, levels, 12);
PIN_OFFSET(ag_page_spec, width, 16);
PIN_OFFSET(ag_page_spec, height, 20);
PIN_OFFSET(ag_page_spec, max_pages, 24);

PIN_LEAST_SIZE(ag_backend, 48);
PIN_OFFSET(ag_backend, struct_size, 0);
PIN_OFFSET(ag_backend, flags, 4);
PIN_OFFSET(ag_backend, copy_mode, 8);
PIN_OFFSET(ag_backend, batch_bytes, 12);
PIN_OFFSET(ag_backend, user, 16);
PIN_OFFSET(ag_backend, attach, 24);
PIN_OFFSET(ag_backend, drain, 32);
PIN_OFFSET(ag_backend, detach, 40);

PIN_SIZE(ag_op, 80);
PIN_OFFSET(ag_op, kind, 0);
PIN_OFFSET(ag_op, reserved, 4);
PIN_OFFSET(ag_op, page, 8);
PIN_OFFSET(ag_op, region, 24);
PIN_OFFSET(ag_op, source_page, 40);
PIN_OFFSET(ag_op, source, 56);
PIN_OFFSET(ag_op, upload, 72);

PIN_SIZE(ag_batch, 40);
PIN_OFFSET(ag_batch, id, 0);
PIN_OFFSET(ag_batch, ops, 8);
PIN_OFFSET(ag_batch, op_count, 16);
PIN_OFFSET(ag_batch, upload_bytes, 24);
PIN_OFFSET(ag_batch, reserved, 32);

PIN_SIZE(ag_import, 48);
PIN_OFFSET(ag_import, texture, 0);
PIN_OFFSET(ag_import, level, 8);
PIN_OFFSET(ag_import, reserved, 12);
PIN_OFFSET(ag_import, source, 16);
PIN_OFFSET(ag_import, region, 32);

PIN_SIZE(ag_location, 48);
PIN_OFFSET(ag_location, u0, 0);
PIN_OFFSET(ag_location, v0, 4);
PIN_OFFSET(ag_location, u1, 8);
PIN_OFFSET(ag_location, v1, 12);
PIN_OFFSET(ag_location, rect, 16);
PIN_OFFSET(ag_location, user_data, 32);
PIN_OFFSET(ag_location, page_id, 40);
PIN_OFFSET(ag_location, page_index, 44);
PIN_OFFSET(ag_location, levels, 46);
PIN_OFFSET(ag_location, flags, 47);

PIN_SIZE(ag_sprite_info, 72);
PIN_OFFSET(ag_sprite_info, sprite, 0);
PIN_OFFSET(ag_sprite_info, location, 8);
PIN_OFFSET(ag_sprite_info, region, 56);

PIN_SIZE(ag_table_row, 32);
PIN_OFFSET(ag_table_row, sprite_low, 0);
PIN_OFFSET(ag_table_row, sprite_high, 4);
PIN_OFFSET(ag_table_row, page_index, 8);
PIN_OFFSET(ag_table_row, flags, 12);
PIN_OFFSET(ag_table_row, u0, 16);
PIN_OFFSET(ag_table_row, v0, 20);
PIN_OFFSET(ag_table_row, u1, 24);
PIN_OFFSET(ag_table_row, v1, 28);

PIN_SIZE(ag_row_range, 8);
PIN_OFFSET(ag_row_range, first, 0);
PIN_OFFSET(ag_row_range, count, 4);

PIN_LEAST_SIZE(ag_threads_desc, 32);
PIN_OFFSET(ag_threads_desc, struct_size, 0);
PIN_OFFSET(ag_threads_desc, flags, 4);
PIN_OFFSET(ag_threads_desc, workers, 8);
PIN_OFFSET(ag_threads_desc, grace_interval_us, 12);
PIN_OFFSET(ag_threads_desc, allocator, 16);
PIN_OFFSET(ag_threads_desc, logger, 24);

PIN_LEAST_SIZE(ag_event, 96);
PIN_OFFSET(ag_event, kind, 0);
PIN_OFFSET(ag_event, status, 4);
PIN_OFFSET(ag_event, serial, 8);
PIN_OFFSET(ag_event, sprite, 16);
PIN_OFFSET(ag_event, location, 24);
PIN_OFFSET(ag_event, page, 72);
PIN_OFFSET(ag_event, commit_ns, 88);

PIN_LEAST_SIZE(ag_atlas_desc, 168);
PIN_OFFSET(ag_atlas_desc, struct_size, 0);
PIN_OFFSET(ag_atlas_desc, flags, 4);
PIN_OFFSET(ag_atlas_desc, backend, 8);
PIN_OFFSET(ag_atlas_desc, format, 16);
PIN_OFFSET(ag_atlas_desc, levels, 20);
PIN_OFFSET(ag_atlas_desc, page_width, 24);
PIN_OFFSET(ag_atlas_desc, page_height, 28);
PIN_OFFSET(ag_atlas_desc, max_pages, 32);
PIN_OFFSET(ag_atlas_desc, gutter, 36);
PIN_OFFSET(ag_atlas_desc, min_side, 40);
PIN_OFFSET(ag_atlas_desc, headroom_percent, 44);
PIN_OFFSET(ag_atlas_desc, move_budget, 48);
PIN_OFFSET(ag_atlas_desc, max_queued_changes, 56);
PIN_OFFSET(ag_atlas_desc, max_queued_bytes, 64);
PIN_OFFSET(ag_atlas_desc, max_retired_bytes, 72);
PIN_OFFSET(ag_atlas_desc, threads, 80);
PIN_OFFSET(ag_atlas_desc, allocator, 88);
PIN_OFFSET(ag_atlas_desc, logger, 96);
PIN_OFFSET(ag_atlas_desc, user, 104);
PIN_OFFSET(ag_atlas_desc, observe, 112);
PIN_OFFSET(ag_atlas_desc, wake, 120);
PIN_OFFSET(ag_atlas_desc, record, 128);
PIN_OFFSET(ag_atlas_desc, area_budget, 136);
PIN_OFFSET(ag_atlas_desc, max_age, 144);
PIN_OFFSET(ag_atlas_desc, late_budget, 152);
PIN_OFFSET(ag_atlas_desc, own_page_width, 160);
PIN_OFFSET(ag_atlas_desc, own_page_height, 164);

PIN_SIZE(ag_mip, 16);
PIN_OFFSET(ag_mip, pixels, 0);
PIN_OFFSET(ag_mip, stride, 8);

PIN_LEAST_SIZE(ag_sprite_desc, 120);
PIN_OFFSET(ag_sprite_desc, struct_size, 0);
PIN_OFFSET(ag_sprite_desc, flags, 4);
PIN_OFFSET(ag_sprite_desc, width, 8);
PIN_OFFSET(ag_sprite_desc, height, 12);
PIN_OFFSET(ag_sprite_desc, pixels, 16);
PIN_OFFSET(ag_sprite_desc, stride, 24);
PIN_OFFSET(ag_sprite_desc, mips, 32);
PIN_OFFSET(ag_sprite_desc, key, 40);
PIN_OFFSET(ag_sprite_desc, key_size, 48);
PIN_OFFSET(ag_sprite_desc, user_data, 56);
PIN_OFFSET(ag_sprite_desc, timeout_ns, 64);
PIN_OFFSET(ag_sprite_desc, release, 72);
PIN_OFFSET(ag_sprite_desc, release_user, 80);
PIN_OFFSET(ag_sprite_desc, texture, 88);
PIN_OFFSET(ag_sprite_desc, texture_x, 96);
PIN_OFFSET(ag_sprite_desc, texture_y, 100);
PIN_OFFSET(ag_sprite_desc, patch_x, 104);
PIN_OFFSET(ag_sprite_desc, patch_y, 108);
PIN_OFFSET(ag_sprite_desc, tag, 112);

PIN_SIZE(ag_change, 16);
PIN_OFFSET(ag_change, sprite, 0);
PIN_OFFSET(ag_change, desc, 8);

PIN_SIZE(ag_miss, 24);
PIN_OFFSET(ag_miss, serial, 0);
PIN_OFFSET(ag_miss, sprite, 8);
PIN_OFFSET(ag_miss, status, 16);
PIN_OFFSET(ag_miss, reserved, 20);

PIN_LEAST_SIZE(ag_atlas_stats, 176);
PIN_OFFSET(ag_atlas_stats, struct_size, 0);
PIN_OFFSET(ag_atlas_stats, waiting_for, 4);
PIN_OFFSET(ag_atlas_stats, pages, 8);
PIN_OFFSET(ag_atlas_stats, sprites, 12);
PIN_OFFSET(ag_atlas_stats, total_area, 16);
PIN_OFFSET(ag_atlas_stats, live_area, 24);
PIN_OFFSET(ag_atlas_stats, reserved_area, 32);
PIN_OFFSET(ag_atlas_stats, waiting_area, 40);
PIN_OFFSET(ag_atlas_stats, free_area, 48);
PIN_OFFSET(ag_atlas_stats, held_snapshots, 56);
PIN_OFFSET(ag_atlas_stats, queued_changes, 64);
PIN_OFFSET(ag_atlas_stats, queued_bytes, 72);
PIN_OFFSET(ag_atlas_stats, retired_bytes, 80);
PIN_OFFSET(ag_atlas_stats, memory_bytes, 88);
PIN_OFFSET(ag_atlas_stats, commits, 96);
PIN_OFFSET(ag_atlas_stats, sprites_added, 104);
PIN_OFFSET(ag_atlas_stats, sprites_updated, 112);
PIN_OFFSET(ag_atlas_stats, sprites_removed, 120);
PIN_OFFSET(ag_atlas_stats, sprites_evicted, 128);
PIN_OFFSET(ag_atlas_stats, sprites_refused, 136);
PIN_OFFSET(ag_atlas_stats, sprites_moved, 144);
PIN_OFFSET(ag_atlas_stats, texels_moved, 152);
PIN_OFFSET(ag_atlas_stats, sprites_late, 160);
PIN_OFFSET(ag_atlas_stats, headroom_area, 168);

PIN_SIZE(ag_ticket, 8);
PIN_OFFSET(ag_ticket, bits, 0);

PIN_LEAST_SIZE(ag_gate_desc, 24);
PIN_OFFSET(ag_gate_desc, struct_size, 0);
PIN_OFFSET(ag_gate_desc, flags, 4);
PIN_OFFSET(ag_gate_desc, allocator, 8);
PIN_OFFSET(ag_gate_desc, logger, 16);

PIN_SIZE(ag_entry, 96);
PIN_OFFSET(ag_entry, sprite, 0);
PIN_OFFSET(ag_entry, kind, 8);
PIN_OFFSET(ag_entry, from_page, 12);
PIN_OFFSET(ag_entry, from, 16);
PIN_OFFSET(ag_entry, to_page, 32);
PIN_OFFSET(ag_entry, tag, 36);
PIN_OFFSET(ag_entry, to, 40);
PIN_OFFSET(ag_entry, rect, 56);
PIN_OFFSET(ag_entry, levels, 72);
PIN_OFFSET(ag_entry, flags, 76);
PIN_OFFSET(ag_entry, user_data, 80);
PIN_OFFSET(ag_entry, reserved, 88);

PIN_SIZE(ag_freed, 40);
PIN_OFFSET(ag_freed, page, 0);
PIN_OFFSET(ag_freed, region, 16);
PIN_OFFSET(ag_freed, tag, 32);
PIN_OFFSET(ag_freed, reserved, 36);

PIN_LEAST_SIZE(ag_gate_stats, 96);
PIN_OFFSET(ag_gate_stats, struct_size, 0);
PIN_OFFSET(ag_gate_stats, pages, 4);
PIN_OFFSET(ag_gate_stats, sprites, 8);
PIN_OFFSET(ag_gate_stats, pending_tickets, 12);
PIN_OFFSET(ag_gate_stats, epoch, 16);
PIN_OFFSET(ag_gate_stats, generation, 24);
PIN_OFFSET(ag_gate_stats, total_area, 32);
PIN_OFFSET(ag_gate_stats, live_area, 40);
PIN_OFFSET(ag_gate_stats, reserved_area, 48);
PIN_OFFSET(ag_gate_stats, waiting_area, 56);
PIN_OFFSET(ag_gate_stats, free_area, 64);
PIN_OFFSET(ag_gate_stats, held_snapshots, 72);
PIN_OFFSET(ag_gate_stats, retired_bytes, 80);
PIN_OFFSET(ag_gate_stats, memory_bytes, 88);

#ifdef HAVE_VULKAN
#include "atlasgate/vulkan.h"

PIN_VALUE(AG_VULKAN_ARRAY, 0x1u);

PIN_LEAST_SIZE(ag_vulkan_desc, 112);
PIN_OFFSET(ag_vulkan_desc, struct_size, 0);
PIN_OFFSET(ag_vulkan_desc, flags, 4);
PIN_OFFSET(ag_vulkan_desc, staging_bytes, 8);
PIN_OFFSET(ag_vulkan_desc, copy_mode, 12);
PIN_OFFSET(ag_vulkan_desc, timeline, 16);
PIN_OFFSET(ag_vulkan_desc, instance, 24);
PIN_OFFSET(ag_vulkan_desc, physical_device, 32);
PIN_OFFSET(ag_vulkan_desc, device, 40);
PIN_OFFSET(ag_vulkan_desc, get_instance_proc_addr, 48);
PIN_OFFSET(ag_vulkan_desc, vulkan_allocator, 56);
PIN_OFFSET(ag_vulkan_desc, allocator, 64);
PIN_OFFSET(ag_vulkan_desc, logger, 72);
PIN_OFFSET(ag_vulkan_desc, user, 80);
PIN_OFFSET(ag_vulkan_desc, create_image, 88);
PIN_OFFSET(ag_vulkan_desc, destroy_image, 96);
PIN_OFFSET(ag_vulkan_desc, page_stages, 104);
PIN_OFFSET(ag_vulkan_desc, reserved, 108);

PIN_SIZE(ag_vulkan_page, 24);
PIN_OFFSET(ag_vulkan_page, image, 0);
PIN_OFFSET(ag_vulkan_page, view, 8);
PIN_OFFSET(ag_vulkan_page, layer, 16);
PIN_OFFSET(ag_vulkan_page, id, 20);
#endif

#ifdef HAVE_GL
#include "atlasgate/gl.h"

PIN_VALUE(AG_GL_ARRAY, 0x1u);
PIN_VALUE(AG_GL_DISCARD_STATE, 0x4u);
PIN_VALUE(AG_GL_SHARED, 0x2u);

PIN_LEAST_SIZE(ag_gl_storage, 28);
PIN_OFFSET(ag_gl_storage, struct_size, 0);
PIN_OFFSET(ag_gl_storage, target, 4);
PIN_OFFSET(ag_gl_storage, levels, 8);
PIN_OFFSET(ag_gl_storage, internal_format, 12);
PIN_OFFSET(ag_gl_storage, width, 16);
PIN_OFFSET(ag_gl_storage, height, 20);
PIN_OFFSET(ag_gl_storage, layers, 24);

PIN_LEAST_SIZE(ag_gl_desc, 64);
PIN_OFFSET(ag_gl_desc, struct_size, 0);
PIN_OFFSET(ag_gl_desc, flags, 4);
PIN_OFFSET(ag_gl_desc, staging_bytes, 8);
PIN_OFFSET(ag_gl_desc, copy_mode, 12);
PIN_OFFSET(ag_gl_desc, allocator, 16);
PIN_OFFSET(ag_gl_desc, logger, 24);
PIN_OFFSET(ag_gl_desc, user, 32);
PIN_OFFSET(ag_gl_desc, get_proc_address, 40);
PIN_OFFSET(ag_gl_desc, create_texture, 48);
PIN_OFFSET(ag_gl_desc, destroy_texture, 56);

PIN_SIZE(ag_gl_page, 16);
PIN_OFFSET(ag_gl_page, texture, 0);
PIN_OFFSET(ag_gl_page, target, 4);
PIN_OFFSET(ag_gl_page, layer, 8);
PIN_OFFSET(ag_gl_page, id, 12);
#endif

#ifdef HAVE_SDL_GPU
#include "atlasgate/sdl_gpu.h"

PIN_VALUE(AG_SDL_GPU_ARRAY, 0x1u);
PIN_VALUE(AG_SDL_GPU_NO_SCRATCH, 0x2u);

PIN_LEAST_SIZE(ag_sdl_gpu_desc, 72);
PIN_OFFSET(ag_sdl_gpu_desc, struct_size, 0);
PIN_OFFSET(ag_sdl_gpu_desc, flags, 4);
PIN_OFFSET(ag_sdl_gpu_desc, staging_bytes, 8);
PIN_OFFSET(ag_sdl_gpu_desc, reserved, 12);
PIN_OFFSET(ag_sdl_gpu_desc, device, 16);
PIN_OFFSET(ag_sdl_gpu_desc, allocator, 24);
PIN_OFFSET(ag_sdl_gpu_desc, logger, 32);
PIN_OFFSET(ag_sdl_gpu_desc, user, 40);
PIN_OFFSET(ag_sdl_gpu_desc, get_proc_address, 48);
PIN_OFFSET(ag_sdl_gpu_desc, create_texture, 56);
PIN_OFFSET(ag_sdl_gpu_desc, destroy_texture, 64);

PIN_SIZE(ag_sdl_gpu_page, 16);
PIN_OFFSET(ag_sdl_gpu_page, texture, 0);
PIN_OFFSET(ag_sdl_gpu_page, layer, 8);
PIN_OFFSET(ag_sdl_gpu_page, id, 12);
#endif
