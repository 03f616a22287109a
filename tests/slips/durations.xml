<plot version="2">
  <clock step="7m"/>
  <variable name="gold" max="100000"/>
  <container name="shelf"><token/></container>
  <action name="a"><time reached="08:00" before="18:00" daily="true"/></action> <!--~ error: this recurs after 1d, which is no whole number of steps of 7m (give the <clock> a `step` that divides it) -->
  <action name="b"><time reached="uniform(08:00, 09:00)" days="1"/></action> <!--~ error: this recurs after 1d, which is no whole number of steps of 7m (give the <clock> a `step` that divides it) --> <!--~ error: `uniform(08:00, 09:00)` is not a fixed time of day (such as 08:00 or 6pm) -->
  <action name="c"><time every="14m" reached="7m" before="7m"/></action> <!--~ error: this window is empty (it must close at least a step after it opens) -->
  <action name="d" takes="1h + gold"/> <!--~ error: this is no duration (add durations to durations, and multiply them by numbers: 1h - skill * 10m) -->
  <action name="e" takes="gold * 7m"/> <!--~ error: this can come to more than 1000 different durations (narrow the ranges of its variables, or bound it: min(gold, 60) * 1m) -->
  <action name="f" takes="glod * 7m"/> <!--~ error: no variable `glod` (did you mean `gold`?) -->
  <action name="g" takes="18:00"/> <!--~ error: `takes` is a duration, not `18:00` (a time goes in until="…") -->
  <action name="h" until="30m"/> <!--~ error: `until` is a time, not `30m` (06:00 is the next time that the clock shows it, and `day 2 06:00` that one) -->
  <action name="i" times="1"><while><if test="gold"/></while></action> <!--~ error: only an action that takes time has <while> (give it takes="…" or until="…") -->
  <action name="j" takes="1h"><take from="shelf" age="7m"/></action> <!--~ error: an action that takes time cannot take by age at its end (put this in <first>) -->
  <action name="k" takes="1h"><while><chance p="0.5"/></while></action> <!--~ error: an action that takes time cannot have a will, the world or luck in its <while> (put that test in another action, and give that an <interrupt>) -->
  <action name="l" takes="1h"><interrupted><say>Oh.</say></interrupted></action> <!--~ error: nothing can interrupt `l` (give it a <while>, or another action an <interrupt>) -->
  <action name="m" times="1"><interrupt action="i"/></action> <!--~ error: no action `i` that takes time (did you mean `d`?) -->
  <action name="n" times="1"><set variable="gold" to="time"/></action> <!--~ error: `time` can only be compared (such as `time ge 18:00`. Compute with `hour`, or put a token and test its age) -->
  <action name="o" times="1"><at place="inn"/></action> <!--~ error: this is about the played person, and there is none (name somebody with who="…", or give a <person> played="true") -->
  <action name="p" times="1"><every in="shelve" remove="true"/></action> <!--~ error: no container `shelve` (did you mean `shelf`?) -->
</plot>
