# Use Case Maps give what the paper's engine and jUCMNav gave, and the dungeon catches a cheat.
source "$(dirname "$0")/../common.sh"
need tmux tmux

python3 .ci/checks/maps.py "$PETRIPLOT" "$SHARED/outside/ucm" "$SCRATCH"

cargo build --quiet --locked --example dungeon
terminal() { tmux -S "$SCRATCH/tmux" "$@"; }
trap 'terminal kill-server; rm -rf "$SCRATCH"' EXIT

# shows TEXT: waits until it is on the screen.
shows() {
    for _ in {1..100}; do
        grep -qF "$1" <<<"$(terminal capture-pane -p)" && return
        sleep 0.1
    done
    echo "the dungeon never showed: $1"
    terminal capture-pane -p
    exit 1
}

terminal new-session -d -x 80 -y 24 "target/debug/examples/dungeon $SCRATCH/log; echo gone; cat"
shows "Coins: 0 of 3"
terminal send-keys -l gwddddddddddds
terminal send-keys -l a
shows 'Caught: "Take the wing coin" is out of sequence'
# Coin, red lever, coin, blue lever, coin, exit.
terminal send-keys ss sdddd wwddddddw sssdd wwdddddddw ssss
shows "You are out, with all three coins."
shows gone
status=0
"$PETRIPLOT" audit examples/dungeon/dungeon.jucm "$SCRATCH/log" >"$SCRATCH/audit" || status=$?
[ "$status" = 1 ]
grep "log:1: event 1 is out of sequence" "$SCRATCH/audit"
