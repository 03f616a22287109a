# Every command in the README and the tutorial runs, and every link in the docs leads somewhere.
source "$(dirname "$0")/../common.sh"
need tmux tmux

for page in README.md docs/*.md; do
    for link in $(grep -oP '\]\(\K[^):#]+(?=[)#])' "$page" || true); do
        [ -e "$(dirname "$page")/$link" ] || { echo "$page: no $link"; exit 1; }
    done
done

# `play` must show its screen, and end well on `q`.
in_terminal() {
    local terminal=(tmux -f /dev/null -S "$SCRATCH/socket$RANDOM")
    "${terminal[@]}" new-session -d -x 80 -y 24 "$PETRIPLOT $*; echo status \$?; sleep 60"
    for text in Endings "status 0"; do
        timeout 30 bash -c 'until "${@:2}" capture-pane -p | grep -q "$1"; do sleep 0.1; done' - "$text" "${terminal[@]}"
        "${terminal[@]}" send-keys q
    done
    "${terminal[@]}" kill-server
}
petriplot() { if [ "$1" = play ]; then in_terminal "$@"; else "$PETRIPLOT" "$@" >/dev/null; fi; }

for page in README.md docs/tutorial.md; do
    mkdir "$SCRATCH/desk"
    cp -r plots "$SCRATCH/desk"
    # The tests and the installation have had their turn, and the program is built already.
    sed -n '/^```sh/,/^```/p' "$page" | sed -n 's/^cargo.run -- /petriplot /; /^petriplot/p' >"$SCRATCH/commands"
    [ -s "$SCRATCH/commands" ]
    (cd "$SCRATCH/desk" && source "$SCRATCH/commands")
    rm -r "$SCRATCH/desk"
done
