<plot version="1">
  <variable name="gold" max="9" intended="never-set"/>
  <variable name="gems" max="9" intended="unused"/> <!--~ warning: nothing sets `gems`, so it is always 0 (have some action set it) -->
  <will name="buy"/>
  <will name="sing" intended="unused"/>
  <will name="dance"/> <!--~ warning: nothing tests the will `dance` (give some action <will name="dance"/>) -->
  <container name="cellar" intended="never-filled unused"/>
  <action name="rain" times="1" intended="retried-chance"><chance p="30%"/></action>
  <action name="snow" times="1"><chance p="30%" intended="retried-chance"/></action>
  <action name="shop"><will name="buy"/><time reached="08:00" before="18:00"/></action> <!--~ warning: 08:00 to 18:00 holds on the first day only (for every day, add daily="true"; for the first, write `day 1 08:00`) -->
  <action name="fair"><will name="buy"/><time reached="day 1 08:00" before="18:00"/></action>
  <action name="sale"><will name="buy"/><time reached="08:00" before="18:00" intended="first-day-only"/></action>
  <ending name="over"><time reached="day 3"/><say>You have {gold} coins.</say></ending> <!--~ warning: in format 1, `{gold}` is shown as it stands (to show its value, write version="2" on the <plot>) -->
  <ending name="art"><time reached="day 4"/><say intended="plain-braces">{gold}</say></ending>
</plot>
