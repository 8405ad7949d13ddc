# shellcheck shell=bash
# Runs CI's stages two at a time, so that one's serial steps overlap the other's parallel ones.
# A stage's output is shown in one piece when it ends.

results=$(mktemp -d)
trap 'rm -rf "$results"' EXIT
stages=()

run_stage() {
    local name=$1 verdict=ok TIMEFORMAT='%0R %0U %0S' wall user system
    shift
    # A grace period blocks signals, so only KILL is sure to end a hung stage.
    { time timeout --foreground --signal=KILL "${ATLASGATE_STAGE_LIMIT:-30m}" "$@" \
        &>"$results/$name.log" </dev/null; } 2>"$results/$name.time" || verdict=FAILED
    read -r wall user system < <(tail -n 1 "$results/$name.time")
    printf '%-16s %-6s %4d s wall %4d s CPU\n' "$name" "$verdict" "$wall" $((user + system)) \
        >"$results/$name.verdict"
    flock "$results" cat <(echo "==== $name: $*") "$results/$name".{log,verdict}
}

# stage NAME COMMAND...: starts the command as soon as fewer than two are running.
stage() {
    while (($(jobs -pr | wc -l) >= 2)); do
        wait -n || true
    done
    stages+=("$1")
    run_stage "$@" &
}

await() {
    until [[ -f $results/$1.verdict || -z $(jobs -pr) ]]; do
        sleep 1
    done
}

succeeded() {
    grep -qs "^$1 *ok " "$results/$1.verdict"
}

# Prints the times, adds up the stages' own closing lines, and exits.
conclude() {
    local name passed=0 failed=0 skipped=0 stage_passed stage_failed stage_skipped
    wait
    echo "==== $SECONDS s in all"
    for name in "${stages[@]}"; do
        cat "$results/$name.verdict" || true
        read -r stage_passed _ stage_failed _ stage_skipped _ < <(
            echo 0 passed, 0 failed | cat - "$results/$name.log" |
                grep -aE '^[0-9]+ passed, [0-9]+ failed' | tail -n 1
        )
        succeeded "$name" || ((stage_failed > 0)) || stage_failed=1
        passed=$((passed + stage_passed))
        failed=$((failed + stage_failed))
        skipped=$((skipped + ${stage_skipped:-0}))
    done
    ((skipped == 0)) || echo "$skipped skipped"
    echo "$passed passed, $failed failed"
    exit $((failed > 0))
}
