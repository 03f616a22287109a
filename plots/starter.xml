<?xml version="1.0" encoding="UTF-8"?>
<plot name="starter" version="1">
  <!-- The story moves in steps, here of one minute each. -->
  <clock start="21:00" step="1m"/>

  <!-- A will is something that the player may want. -->
  <will name="open">Open the door</will>

  <!-- Tokens sit in containers. A colour lists the states that its tokens can be in. -->
  <colour name="visitor" states="walking knocking inside gone"/>
  <container name="stranger" type="actor">
    <token state="walking"/>
  </container>

  <!-- An action fires in any step in which its tests hold and its tokens are there. -->
  <action name="stranger-knocks">
    <time reached="uniform(21:05, 21:15)"/>
    <move from="stranger" state="walking" becomes="knocking"/>
    <say>Someone knocks at the door.</say>
  </action>
  <action name="let-in">
    <will name="open"/>
    <move from="stranger" state="knocking" becomes="inside"/>
    <say>A stranger steps in from the rain.</say>
  </action>
  <!-- A token's age counts from when it was last put or moved. -->
  <action name="stranger-gives-up">
    <move from="stranger" state="knocking" age="10m" becomes="gone"/>
    <say>The knocking stops.</say>
  </action>

  <!-- The first ending that holds ends the story. -->
  <ending name="company"><has in="stranger" state="inside"/></ending>
  <ending name="alone"><has in="stranger" state="gone"/></ending>
</plot>
