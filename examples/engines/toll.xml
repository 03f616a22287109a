<?xml version="1.0" encoding="UTF-8"?>
<!-- A final plot that has a use for every call of a story. -->
<plot name="toll" version="1" stage="final">
  <world>
    <type name="actor" values="keeper merchant"/>
    <event name="arrived"><argument name="actor"/></event>
    <fact name="awake"><argument name="actor"/></fact>
  </world>
  <clock start="06:00" step="1m"/>

  <colour name="cart" states="waiting crossing"/>
  <variable name="gold" max="20" initial="3"/>
  <will name="pay">Pay the merchant's toll</will>
  <will name="wave">Wave to the keeper</will>
  <container name="bridge" colour="cart"/>

  <action name="cart-stops">
    <event name="arrived" actor="merchant"/>
    <fact name="awake" actor="keeper"/>
    <put into="bridge" token="merchant" state="waiting"/>
    <effect name="plan" actor="keeper" plan="collect" at="bridge"/>
    <say>“Halt!” calls Žofie, the keeper.</say>
  </action>
  <action name="greet"><will name="wave"/></action>
  <action name="pay-toll">
    <will name="pay"/>
    <if test="gold ge 5"/>
    <move from="bridge" state="waiting" becomes="crossing"/>
    <set variable="gold" to="gold - 5"/>
  </action>

  <action name="ride-along"><take from="bridge" state="crossing" age="5m"/></action>
  <action name="stay-behind"><take from="bridge" state="crossing" age="5m"/></action>
  <conflict between="ride-along stay-behind" resolve="ask"/>
  <action name="bell-rings" times="1"><time reached="normal(06:30, 5m)"/></action>

  <ending name="town">
    <fired action="ride-along"/>
    <fired action="bell-rings"/>
    <say>You reach the town as the bell rings.</say>
  </ending>
</plot>
