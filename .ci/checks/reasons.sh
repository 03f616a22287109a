# Timing flaws that are planted in the town are found, and explained in its own words.
source "$(dirname "$0")/../common.sh"

"$PETRIPLOT" flatten plots/saltby.plot -o "$SCRATCH/town.xml"

# planted EDIT ENDING REASON...
planted() {
    sed "$1" "$SCRATCH/town.xml" >"$SCRATCH/flawed.xml"
    local status=0
    "$PETRIPLOT" check "$SCRATCH/flawed.xml" --only "ending:$2" --time-limit 5m >"$SCRATCH/report" || status=$?
    for reason in "${@:3}"; do
        grep -qF "$reason" "$SCRATCH/report" || status="without: $reason"
    done
    if [ "$status" != 1 ] || grep -q '~' "$SCRATCH/report"; then
        cat "$SCRATCH/report"
        echo "$2: $status"
        exit 1
    fi
}

planted 's/from="23:30" until="00:30"/from="22:30" until="23:15"/' hush-money \
    '`Hear what Ilse knows` needs both Ilse to be in the kitchen and it to be 23:30 to 00:30' \
    'Ilse can be in the kitchen only from 12:00 until 13:00 and from 22:30 until 23:15' \
    '`Ask Ilse about the wall money` sends Ilse to the kitchen'
planted 's/17:00 chapel, 21:30 cottages/17:00 chapel, 19:30 cottages/' high-ground \
    'Father Oswin to be at the chapel and it to be Sunday 20:00 to Sunday 22:00' \
    'Father Oswin can be at the chapel only from 07:00 until 14:41 and from 17:00 until 19:06'
planted '/name="hang-gate"/s/takes="2h"/takes="3h30m"/' dry-feet \
    '`Hang the gate on the new pin` takes 3h30m, and is always cut short: it goes on for 3h at most' \
    'All the while it needs it to be 3h to 6h into a round of 12h30m'
