<plot version="1">
  <colour name="troupe" states="playing gone"/>
  <variable name="gold" max="9"/>
  <will name="steal"/>
  <container name="theatre" colour="troupe"><token state="playing"/></container>
  <container name="theatre"/> <!--~ error: the container `theatre` is declared twice (the first is at tests/slips/names.xml:5) -->
  <action name="bow">
    <move from="theater" state="playing" becomes="gone"/> <!--~ error: no container `theater` (did you mean `theatre`?) -->
    <has in="theatre" state="plaing"/> <!--~ error: no state `plaing` (did you mean `playing`?) -->
    <will name="Steal"/> <!--~ error: no will `Steal` (did you mean `steal`?) -->
    <if test="gld > 3"/> <!--~ error: no variable `gld` (did you mean `gold`?) -->
    <fired action="bwo"/> <!--~ error: no action `bwo` (did you mean `bow`?) -->
  </action>
  <conflict between="bow leave"/> <!--~ error: no action `leave` (expected `bow`) -->
  <player name="thief"><will name="steel" p="0.1"/></player> <!--~ error: no will `steel` (did you mean `steal`?) -->
</plot>
