<?xml version="1.0" encoding="UTF-8"?>
<!-- The valley has one band of robbers. Once they are caught, every later raid is a quiet hour. -->
<plot name="raid" version="1">
  <parameter name="place" default="brod"/>
  <parameter name="prize" default="the strongbox"/>
  <parameter name="caught" default="50%"/>
  <parameter name="alarm" default="Robbers are at the inn's back door."/>
  <parameter name="loss" default="They leave the door swinging."/>
  <parameter name="quiet" default="Nobody comes. The dog sleeps."/>

  <clock start="08:00" step="1m"/>
  <colour name="magician" shared="true">
    <field name="place" values="brod lipnice skalka zalesi"/>
    <field name="gold" max="2" initial="2"/>
    <field name="puppet" values="none own stolen"/>
  </colour>
  <container name="magician" type="actor" colour="magician" shared="true"><token with="place = '$place'"/></container>
  <colour name="robbers" states="lurking raiding caught" shared="true"/>
  <container name="robbers" type="actor" colour="robbers" shared="true">
    <!-- Alone, this stands in for the rest of the valley. -->
    <token state="lurking"/>
    <consume name="caught-elsewhere" weight="0.2"><move state="lurking" becomes="caught"/></consume>
  </container>
  <variable name="friends" max="5" shared="true"/>
  <will name="help" shared="true">Lend a hand</will>

  <colour name="house" states="unwary beset saved robbed"/>
  <container name="house" colour="house"><token state="unwary"/></container>

  <action name="break-in">
    <move from="robbers" state="lurking" becomes="raiding"/>
    <move from="house" state="unwary" becomes="beset"/>
    <say>$alarm</say>
  </action>
  <action name="stand-in-the-way" priority="1">
    <will name="help"/>
    <move from="magician" where="place == '$place'"/>
    <move from="house" state="beset" becomes="saved"/>
    <take from="robbers" state="raiding"/>
    <set variable="friends" to="friends + 1"/>
    <outcome name="caught" p="$caught">
      <put into="robbers" state="caught"/>
      <say>You have a word with their bootlaces. The guards find all five in a heap, on top of $prize.</say>
    </outcome>
    <outcome name="fled">
      <put into="robbers" state="lurking"/>
      <say>You let your shadow stand up to its full height. They drop $prize and run for the trees.</say>
    </outcome>
  </action>
  <action name="make-off">
    <move from="house" state="beset" age="40m" becomes="robbed"/>
    <move from="robbers" state="raiding" becomes="lurking"/>
  </action>

  <ending name="quiet">
    <has in="house" state="unwary"/><has in="robbers" state="caught"/><say>$quiet</say>
  </ending>
  <ending name="safe"><has in="house" state="saved"/></ending>
  <ending name="robbed"><has in="house" state="robbed"/><say>$loss</say></ending>
</plot>
