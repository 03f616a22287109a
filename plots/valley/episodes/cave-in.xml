<?xml version="1.0" encoding="UTF-8"?>
<!-- A roof comes down in a mine. Digging may take several tries, and the air does not last. -->
<plot name="cave-in" version="1">
  <parameter name="place" default="brod"/>
  <parameter name="who" default="the miners"/>
  <parameter name="air" default="1h"/>
  <parameter name="alarm" default="The pit bell rings, and does not stop."/>
  <parameter name="joy" default="They come out grey as moths, and alive."/>
  <parameter name="grief" default="The knocking stops."/>

  <clock start="08:00" step="1m"/>
  <colour name="magician" shared="true">
    <field name="place" values="brod lipnice skalka zalesi"/>
    <field name="gold" max="2" initial="2"/>
    <field name="puppet" values="none own stolen"/>
  </colour>
  <container name="magician" type="actor" colour="magician" shared="true"><token with="place = '$place'"/></container>
  <variable name="friends" max="5" shared="true"/>
  <will name="help" shared="true">Lend a hand</will>

  <colour name="shift" states="working trapped freed lost"/>
  <container name="miners" type="actor" colour="shift"><token state="working"/></container>

  <action name="roof-falls">
    <move from="miners" state="working" becomes="trapped"/>
    <say>$alarm</say>
  </action>
  <action name="dig" priority="1">
    <will name="help"/>
    <move from="magician" where="place == '$place'"/>
    <has in="miners" state="trapped"/>
    <outcome name="through" p="60%">
      <clear in="miners"/>
      <put into="miners" state="freed"/>
      <set variable="friends" to="friends + 1"/>
      <say>You ask the stone to remember where it used to lie. It grumbles, and goes back.</say>
    </outcome>
    <outcome name="more-falls">
      <say>You lift one slab and two more slide into its place. You can still hear $who knocking.</say>
    </outcome>
  </action>
  <action name="air-runs-out"><move from="miners" state="trapped" age="$air" becomes="lost"/></action>

  <ending name="rescued"><has in="miners" state="freed"/><say>$joy</say></ending>
  <ending name="lost"><has in="miners" state="lost"/><say>$grief</say></ending>
</plot>
