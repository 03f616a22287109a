# `play` in a real terminal: editing, signals, the mouse, and last the walk of docs/tutorial.md.
source "$(dirname "$0")/../common.sh"
need tmux tmux

sed '/state="inside" age=/s/10m/20m/' plots/stranger.xml >"$SCRATCH/stranger.xml"
cp plots/pub.xml "$SCRATCH"
cd "$SCRATCH"
ln -s "$PETRIPLOT" petriplot

terminal() { LC_ALL=C.UTF-8 tmux -f /dev/null -S "$SCRATCH/socket" "$@"; }
trap 'terminal kill-server; rm -rf "$SCRATCH"' EXIT
press() { terminal send-keys "$@"; }
# see TEXT: waits until it is on the screen.
see() {
    for _ in $(seq 200); do
        [[ $(terminal capture-pane -p) == *"$1"* ]] && return
        sleep 0.1
    done
    echo "the screen does not show: $1"
    terminal capture-pane -p
    exit 1
}
# The shell is back, and the terminal is as it was.
see_shell() {
    see "$1"
    press 'clear; [ "$(stty -g)" = "$before" ] && echo "modes" "restored"' Enter
    see "modes restored"
    [ "$(terminal display -p '#{alternate_on}#{mouse_any_flag}#{cursor_flag}')" = 001 ]
}

printf '#!/bin/sh\necho "editing $*"\nread -r _\n' >editor
chmod +x editor
terminal new-session -d -x 80 -y 24 "env -u NO_COLOR VISUAL=./editor bash --norc"
press 'before=$(stty -g); ./petriplot play stranger.xml --seed 7 --paused' Enter
see "no play reaches the ending"
press n 1 n 2 e
see "The end: caught"
press b / hide-s Enter
see "old, needs 20m"
press Escape
see "Containers"
press u

sed -i 's/age="20m"/age="2Om"/' stranger.xml
see "stranger.xml:32"
sed -i 's/age="2Om"/age="10m"/' stranger.xml
see 'First difference: `hide-stranger` now comes at'
see "The end: saved"
press t Enter
see "Saved stranger-saved.test.xml"

# `o` hands the terminal to the editor, at the first test that is false, and takes it back.
press / hide-s Enter o
see "editing +31 stranger.xml"
press Enter
see "Fed by"
press Escape
see "Containers"

terminal resize-window -x 160 -y 50
see "He trusts you at last, and climbs down into the cellar."
press C-z
see_shell "Stopped"
press fg Enter
see "The end: saved"
press q
see_shell 'ended with `saved`'
./petriplot test stranger.xml

# The clock runs by itself, a click works a will, and NO_COLOR is obeyed.
press 'NO_COLOR=1 ./petriplot play pub.xml --seed 7' Enter
see "15:02"
press -l $'\e[<0;67;3M\e[<0;67;3m'
see "The magician enters the pub."
if terminal capture-pane -p -e | grep -E $'\e\\[([0-9]+;)*(3[0-8]|9[0-7])[;m]'; then
    echo "NO_COLOR is not obeyed"
    exit 1
fi
press C-c
see_shell "pub, seed 7: left at"

# A story that fires and grows for ever still answers keys.
cat >endless.xml <<'PLOT'
<plot version="1">
  <container name="heap"/>
  <action name="dig"><put into="heap" count="3"/></action>
  <action name="sift"><take from="heap" age="uniform(1m, 9m)"/></action>
  <ending name="rich"><has in="heap" count="4000000000"/></ending>
</plot>
PLOT
press './petriplot play endless.xml --paused' Enter
see "paused"
press e
see "Esc stops"
sleep 1
press Space
see "paused"
press q
see_shell "left at day"

press './petriplot new riders.plot && ./petriplot play riders.plot --seed 7 --paused' Enter
see "if you do nothing"
press n 1 e
see "The end: company"
sed 's/takes 10m/takes 20m/' "$OLDPWD/plots/riders.plot" >riders.plot
see "no play reaches the ending"
press 2 e
see "The end: caught"
press b / Hide Enter
see "trust is 0, needs trust >= 1"
press Escape
see "Containers"
sed -i 's/takes 20m/takes 10m/' riders.plot
see "Reloaded"
press 3 e
see "The end: saved"
press t Enter
see "Saved riders-saved.test.plot"
press q
see_shell 'ended with `saved`'
./petriplot test riders.plot
