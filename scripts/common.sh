# shellcheck shell=bash
# What the scripts share. Source it; it leaves the working directory alone.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Runs a command, and shows its output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || {
        echo "$output" >&2
        return 1
    }
}

# configure NAME MESON_OPTION...: sets up build-NAME, afresh if its options have changed.
configure() {
    local folder=$root/build-$1
    shift
    if [[ ! -f $folder/options || $(<"$folder/options") != "$root $*" ]]; then
        rm -rf "$folder"
        quietly meson setup "$@" "$folder" "$root" || return
        echo "$root $*" >"$folder/options"
    fi
}

# compile NAME [TARGET...]: shows progress on a terminal, and elsewhere only a failure.
compile() {
    local command=(flock "$root/build-$1" ninja -C "$root/build-$1" -j "$(nproc)" "${@:2}")
    if [[ -t 2 ]]; then
        "${command[@]}" >&2
    else
        quietly "${command[@]}"
    fi
}

# Prints the comment at the top of the running script.
usage() {
    sed -n '2,/^set /s/^# \{0,1\}//p' "$0"
}

# ThreadSanitizer before LLVM 18 and gcc 14 cannot start where mappings are widely randomized.
without_aslr() {
    if setarch -R true 2>/dev/null; then
        setarch -R "$@"
    else
        "$@"
    fi
}

# Debian's Emscripten does not look there for its own modules if node has come from elsewhere.
export NODE_PATH=${NODE_PATH:+$NODE_PATH:}/usr/share/nodejs

# Where scripts/need puts SDL 3.
export PKG_CONFIG_PATH=${PKG_CONFIG_PATH:+$PKG_CONFIG_PATH:}$root/build-sysroot/sdl3/lib/pkgconfig

# with_wine COMMAND...: keeps one wine server warm for the command, and ends it afterwards.
with_wine() (
    export WINEPREFIX=$root/build-sysroot/wine WINEDEBUG=-all LC_ALL=C.UTF-8
    export WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe,winedbg.exe='
    mkdir -p "$WINEPREFIX"
    trap 'wineserver --kill || true' EXIT
    # Wine's own services would otherwise inherit a test's output, and keep it open.
    wineserver --persistent=30 &>/dev/null || true
    wineboot &>/dev/null
    "$@"
)

# with_display COMMAND...: runs the command, which may be a function, on a virtual display.
with_display() (
    # shellcheck disable=SC2016 # xvfb-run sets these; it ends when `cat` does, with this subshell
    coproc xvfb-run -a sh -c 'echo "$DISPLAY $XAUTHORITY" && exec cat'
    read -r DISPLAY XAUTHORITY <&"${COPROC[0]}"
    export DISPLAY XAUTHORITY
    "$@"
)

passed=0
failed=0

# check TITLE COMMAND...: runs one check and counts it. A function that is run this way stops at
# its first failing command, which it would not do as the condition of an `if`.
check() {
    local title=$1 output status
    shift
    set +e
    output=$(
        set -e
        "$@" 2>&1
    )
    status=$?
    set -e
    if ((status == 0)); then
        echo "ok      $title"
        passed=$((passed + 1))
    else
        printf 'FAILED  %s\n%s\n' "$title" "$output"
        failed=$((failed + 1))
    fi
}

# Prints the closing line, and fails if a check did.
conclude() {
    echo "$passed passed, $failed failed"
    ((failed == 0))
}
