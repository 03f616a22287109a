<plot version="1">
  <variable name="gold" max="20" initial="3"/>
  <container name="road"><token count="3"/></container>
  <action name="buy" times="1"><set variable="gold" to="gold - 10"/></action>
  <action name="loot" times="1"><set variable="gold" to="100"/></action> <!--~ warning: 100 never fits in `gold`, which goes from 0 to 20 (it is set to 20 instead; raise its `max`) -->
  <action name="fine" times="1"><when test="gold > 1"><set variable="gold" to="gold - 21"/></when></action> <!--~ warning: gold - 21 never fits in `gold`, which goes from 0 to 20 (it is set to 0 instead; lower its `min`) -->
  <action name="boast" times="1"><if test="gold >= 50"/></action> <!--~ warning: this never holds: 50 never fits in `gold`, which goes from 0 to 20 (widen its range with `min` or `max`) -->
  <action name="ambush"><chance p="1%"/><take from="road"/></action> <!--~ warning: this chance is tried again in every step: within 7h39m it comes to 99% (for one try, give the action an <outcome> with this `p`, and another for the rest) -->
  <action name="storm"><chance p="1%"/><time reached="7h"/><take from="road"/></action>
  <action name="nap" times="1"><time reached="2h"/><time before="1h"/></action> <!--~ warning: this window is empty: it opens at 02:00 and closes at 01:00 (it must close at least a step after it opens; past midnight, write 25:30 for 01:30) -->
  <never name="rich"><if test="gold > 30"/></never>
  <ending name="safe"><time reached="8h"/></ending>
</plot>
