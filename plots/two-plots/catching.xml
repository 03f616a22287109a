<?xml version="1.0" encoding="UTF-8"?>
<!-- The catching plot. It can be played alone; in pub.xml the guards may be called away from it. -->
<plot name="catching" version="1">
  <clock start="15:00" step="1m"/>

  <colour name="guard" states="not-caught caught" shared="true"/>
  <container name="guards" type="actor" colour="guard" shared="true"><token state="not-caught"/></container>

  <container name="robbers" type="actor">
    <generate name="robbers-set-out" times="1">
      <time reached="uniform(16:20, 16:40)"/>
      <put token="robbers"/>
    </generate>
  </container>
  <container name="chase"/>

  <action name="guards-notice">
    <has in="guards" state="not-caught"/>
    <move from="robbers" age="exponential(20m)" to="chase"/>
    <say>The guards notice the robbers and give chase.</say>
  </action>
  <action name="robbers-slip-away">
    <take from="robbers" age="30m"/>
    <say>The robbers leave with their loot, unseen.</say>
  </action>
  <action name="robbers-caught">
    <take from="chase" age="triangular(5m, 10m, 25m)"/>
    <move from="guards" state="not-caught" becomes="caught"/>
    <say>The guards catch the robbers.</say>
  </action>
  <action name="robbers-escape">
    <take from="chase" age="15m"/>
    <say>The robbers get away.</say>
  </action>

  <ending name="caught"><has in="guards" state="caught"/></ending>
  <ending name="at-large">
    <any><fired action="robbers-slip-away"/><fired action="robbers-escape"/></any>
  </ending>
</plot>
