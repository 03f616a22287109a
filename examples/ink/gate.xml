<?xml version="1.0" encoding="UTF-8"?>
<!-- The plot decides when the guard speaks, and what follows. The words are in gate.ink. -->
<plot name="gate" version="1" stage="final">
  <world>
    <type name="knot" values="challenge"/>
    <effect name="dialogue"><argument name="knot"/></effect>
  </world>
  <clock start="21:30" step="1m"/>

  <colour name="guard" states="on-round asking"/>
  <variable name="gold" max="20" initial="6"/>
  <will name="bribe"/>
  <will name="give-up"/>
  <container name="guard" type="actor"><token state="on-round"/></container>

  <action name="guard-comes">
    <move from="guard" state="on-round" age="uniform(5m, 10m)" becomes="asking"/>
    <effect name="dialogue" knot="challenge"/>
  </action>
  <action name="gate-opens">
    <will name="bribe"/>
    <take from="guard" state="asking"/>
    <set variable="gold" to="gold - 5"/>
    <say>The gate opens a crack.</say>
  </action>
  <action name="guard-moves-on">
    <will name="give-up"/>
    <move from="guard" state="asking" becomes="on-round"/>
    <say>The guard goes on his round.</say>
  </action>

  <ending name="inside"><fired action="gate-opens"/></ending>
  <ending name="locked-out"><time reached="22:00"/></ending>
</plot>
