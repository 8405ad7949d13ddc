# shellcheck shell=bash
# The bugs that scripts/plant-bugs plants. Each is a few replacements in the real source, followed
# by what must catch it: a test of any folder by its name, a subject of the stress, or both.

publish_before_the_last_copy() {
    replace src/gate/transaction.c 'if (found->awaited)' 'if (found->awaited > (found->count > 1))'
    replace src/jobs/jobs.c 'if (!job->unfinished)' 'if (job->unfinished <= 1)'
    test_fails pixels_come_before_the_mapping
    stress_fails workers
}

ignore_the_generation() {
    replace src/gate/transaction.c 'tickets, generation_of(gate, ticket));' \
        'tickets, gate->tickets.last_generation);'
    test_fails stale_reports_advance_nothing
    stress_fails gate
}

commit_after_a_failed_copy() {
    replace src/gate/transaction.c 'return report != AG_REPORT_FINISHED &&' 'return false &&'
    replace src/jobs/jobs.c 'hear_failure(jobs, batch, report);' '(void)hear_failure;'
    test_fails failure_keeps_the_old_mapping
    stress_fails workers
}

skip_the_grace_period() {
    replace src/mapping/collect.c 'snapshot_at(oldest)->epoch >= passed' '(passed && false)'
    test_fails no_reuse_before_a_grace_period
    stress_fails gate
}

block_the_signals_of_faults() {
    replace src/platform/posix.c 'sigdelset(&blocked' 'sigaddset(&blocked'
    test_fails the_hosts_handler_runs_when_a_worker_faults
}

count_a_second_release() {
    replace src/mapping/read.c 'while (count && ' 'while ('
    test_fails a_second_release_is_ignored
}

reuse_a_snapshot_as_soon_as_it_has_gone() {
    replace src/mapping/collect.c 'quarantine(mapping, going);' \
        'ag_pool_give(&mapping->snapshots, mapping->heap, going);'
    test_fails a_second_release_of_a_snapshot_that_has_gone_ends_no_newer_hold
}

end_a_section_that_is_not_open() {
    replace src/mapping/read.c 'AG_UNLIKELY(!open_sections)' 'false'
    test_fails an_end_past_the_outermost_section_is_ignored
}

detach_from_the_threads_in_the_middle_of_a_call() {
    replace src/sync/client_list.c 'while (list->visited == entry)' 'while (false)'
    test_fails leaving_waits_for_each_function_that_is_running
}

skip_the_wait_for_readers() {
    replace src/sync/liburcu/rcu.c 'urcu_bp_synchronize_rcu();' ''
    stress_fails gate
}

fence_neither_reader_nor_writer() {
    use_portable_sync
    replace src/sync/portable/rcu.c 'writers_fence) && !ag_fence_all_threads())' 'writers_fence) && false)'
    test_fails no_section_sees_what_a_grace_period_has_let_go
}

miss_the_last_reader() {
    use_portable_sync
    replace src/sync/portable/rcu.c 'used = atomic_load(&readers.slots_used);
    /*' 'used = atomic_load(&readers.slots_used) - 1;
    /*'
    test_fails a_grace_period_waits_for_whichever_reader_is_left
}

miss_a_reader_without_a_slot() {
    use_portable_sync
    replace src/sync/portable/rcu.c 'seen_empty[0] && seen_empty[1]' 'seen_empty[0] || seen_empty[1]'
    test_fails a_grace_period_waits_for_a_reader_that_found_no_slot
}

lose_a_wake_up() {
    use_portable_sync
    replace src/sync/portable/event_count.c 'atomic_compare_exchange_strong(&events->word, &word, word | HAS_SLEEPER)' \
        '(ag_sleep(1), word = atomic_fetch_or(&events->word, HAS_SLEEPER), true)'
    test_fails every_sleeper_wakes_for_every_signal
}

ignore_held_snapshots() {
    replace src/mapping/collect.c 'if (is_held(snapshot))' 'if (false)'
    test_fails no_reuse_while_an_older_snapshot_shows_it
    stress_fails gpu
}

free_a_region_that_an_older_snapshot_shows() {
    replace src/gate/freeing.c 'if (older && is_shown_by(' 'if (false && is_shown_by('
    test_fails no_reuse_while_an_older_snapshot_shows_it
    stress_fails cpu
}

free_all_dead_regions_in_one_slice() {
    replace src/gate/freeing.c 'going->dead_regions && *allowance;' 'going->dead_regions;'
    test_fails a_long_held_snapshot_is_freed_in_slices
}

hide_the_removals_in_a_pruned_leaf() {
    replace src/mapping/changes.c 'since && since < branch->pruned_changed' 'false'
    test_fails a_follower_of_any_age_catches_up_across_pruning
}

trust_the_date_of_an_ancient_sprite() {
    replace src/mapping/commit.c 'draft->epoch > UINT32_MAX &&' 'false &&'
    test_fails a_region_older_than_32_bits_of_epochs_is_kept_for_its_holder
}

free_a_destination_while_its_copy_is_out() {
    replace src/gate/regions.h 'region->copy_in || ' ''
    test_fails no_reuse_while_a_copy_can_land
    stress_fails gate
}

free_a_source_while_its_copy_is_out() {
    replace src/gate/regions.h ' || region->copies_out' ''
    test_fails no_reuse_while_a_copy_can_land
    stress_fails gate
}

bring_back_a_removed_sprite_at_commit() {
    replace src/gate/transaction.c 'withdraw_entry(gate, other, earlier);' \
        'if (kind != AG_ENTRY_REMOVE) withdraw_entry(gate, other, earlier);'
    replace src/gate/publish.c 'ag_box from = record->region;' \
        'ag_box from = record->region; record->stamp |= 1;'
    test_fails a_remove_wins_over_a_move
    stress_fails gate
}

write_to_a_published_leaf() {
    replace src/mapping/commit.c 'if ((*link)->node.born != draft->epoch)' 'if (!(*link)->node.born)'
    test_fails a_reader_sees_a_whole_ticket_or_none_of_it
    stress_fails growing
}

report_a_copy_before_writing_it() {
    replace src/backend/cpu/cpu.c 'bool ok = true;' \
        'bool ok = true;
        if (batch->ops[0].kind == AG_OP_COPY) {
            ag_atlas_report(atlas, batch->id, AG_REPORT_FINISHED);
            nanosleep(&(struct timespec){0, 1000000}, NULL);
        }'
    stress_fails cpu
}

publish_a_move_that_is_only_ordered() {
    replace src/gate/transaction.c 'if (entry->kind == AG_ENTRY_UPLOAD)' ''
    test_fails pixels_come_before_the_mapping
}

evict_a_sprite_in_the_frame_that_touched_it() {
    replace src/cache/uses.c 'if (!(use & AG_USE_EVICTABLE) ||' 'if (true ||'
    stress_fails cpu
}

plan_inside_a_flush() {
    replace src/api/waking.c 'ag_threads_wake_upkeep(atlas->threads, &atlas->client);' \
        'ag_upkeep_run(&pump->upkeep);'
    test_fails with_threads_no_flush_plans_and_nothing_waits_for_planning
}

free_all_that_has_piled_up_in_one_frame() {
    replace src/pump/pump.c 'LEAST_COLLECTED = 512' 'LEAST_COLLECTED = 1 << 30'
    test_fails what_an_old_snapshot_kept_comes_back_in_slices
}

let_adds_into_a_page_that_is_being_copied() {
    replace src/space/resize.c 'ag_layout_bar(space->layout, 0, cells, count);' '(void)cells;'
    test_fails under_steady_demand_no_add_waits_for_the_page_to_grow
}

evict_what_the_last_frame_drew() {
    replace src/cache/uses.h 'AG_IDLE_AGE = 2' 'AG_IDLE_AGE = 1'
    test_fails a_cache_that_is_asked_for_too_much_still_keeps_what_is_drawn
}

evict_only_one_frame_ahead() {
    replace src/cache/forecast.c 'AG_OR(forecast->lag, ASSUMED_LAG) + forecast->delay' 'forecast->delay'
    test_fails a_cache_at_its_cap_misses_no_frame_and_keeps_what_is_drawn
}

leave_a_busy_cache_to_the_upkeep_thread() {
    replace src/pump/choosing.c 'PART_OF_CAP_A_FRAME = 128' 'PART_OF_CAP_A_FRAME = 1'
    test_fails a_cache_misses_no_frame_while_upkeep_is_held_back
}

put_small_sprites_among_large_ones() {
    replace src/layout/place/choose.c 'demand.large_passing &&' 'demand.large_passing && false &&'
    test_fails a_cache_at_its_cap_misses_no_frame_and_keeps_what_is_drawn
}

evict_for_an_add_that_cannot_fit() {
    replace src/cache/room.c '(need->area && search->displaced.count)' '0'
    test_fails nothing_is_evicted_for_an_add_that_would_still_not_fit
}

forget_to_wake_the_owner_for_a_report() {
    replace src/api/seam.c 'follow_up(atlas, effect);' \
        'if (effect == AG_REPORT_QUEUED_AGAIN) follow_up(atlas, effect);'
    stress_hangs workers
}

forget_to_wake_the_host_for_a_batch() {
    replace src/api/waking.c 'outbox.concurrent)
        ag_wake_host(atlas);' 'outbox.concurrent) (void)atlas;'
    stress_hangs gpu
}
