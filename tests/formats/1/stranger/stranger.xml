<?xml version="1.0" encoding="UTF-8"?>
<!-- The story that docs/tutorial.md builds. -->
<plot name="stranger" version="1">
  <clock start="21:00" step="1m"/>

  <will name="open">Open the door</will>
  <will name="hide">Hide him</will>

  <colour name="visitor" states="walking knocking inside hidden gone"/>
  <container name="stranger" type="actor">
    <token state="walking"/>
  </container>
  <container name="footprints"/>

  <action name="stranger-knocks">
    <time reached="uniform(21:05, 21:15)"/>
    <move from="stranger" state="walking" becomes="knocking"/>
    <say>Someone knocks at the door.</say>
  </action>
  <action name="let-in">
    <will name="open"/>
    <move from="stranger" state="knocking" becomes="inside"/>
    <put into="footprints"/>
    <say>A stranger steps in from the rain.</say>
  </action>
  <action name="stranger-gives-up">
    <move from="stranger" state="knocking" age="10m" becomes="gone"/>
    <say>The knocking stops.</say>
  </action>
  <action name="hide-stranger">
    <will name="hide"/>
    <move from="stranger" state="inside" age="10m" becomes="hidden"/>
    <say>He trusts you at last, and climbs down into the cellar.</say>
  </action>
  <action name="riders-come">
    <take from="footprints" age="uniform(12m, 15m)"/>
    <say>Riders have followed his footprints to your door.</say>
  </action>

  <ending name="saved">
    <fired action="riders-come"/>
    <has in="stranger" state="hidden"/>
    <say>They find nobody, and ride on.</say>
  </ending>
  <ending name="caught"><fired action="riders-come"/></ending>
  <ending name="alone"><has in="stranger" state="gone"/></ending>
</plot>
