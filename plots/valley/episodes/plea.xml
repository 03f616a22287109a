<?xml version="1.0" encoding="UTF-8"?>
<!-- Someone needs a crown, and will not wait long. The same two crowns would buy a puppet. -->
<plot name="plea" version="1">
  <parameter name="place" default="brod"/>
  <parameter name="patience" default="40m"/>
  <parameter name="request" default="A stranger asks you for a crown."/>
  <parameter name="thanks" default="The stranger will remember it."/>
  <parameter name="parting" default="The stranger walks on."/>

  <clock start="08:00" step="1m"/>
  <colour name="magician" shared="true">
    <field name="place" values="brod lipnice skalka zalesi"/>
    <field name="gold" max="2" initial="2"/>
    <field name="puppet" values="none own stolen"/>
  </colour>
  <container name="magician" type="actor" colour="magician" shared="true"><token with="place = '$place'"/></container>
  <variable name="friends" max="5" shared="true"/>
  <will name="pay" shared="true">Open your purse</will>

  <colour name="hope" states="coming asking helped gone"/>
  <container name="asker" type="actor" colour="hope"><token state="coming"/></container>

  <action name="ask">
    <move from="asker" state="coming" becomes="asking"/>
    <say>$request</say>
  </action>
  <action name="give" priority="1">
    <will name="pay"/>
    <move from="magician" where="place == '$place' and gold ge 1" with="gold = gold - 1"/>
    <move from="asker" state="asking" becomes="helped"/>
    <set variable="friends" to="friends + 1"/>
  </action>
  <action name="give-up"><move from="asker" state="asking" age="$patience" becomes="gone"/></action>

  <ending name="helped"><has in="asker" state="helped"/><say>$thanks</say></ending>
  <ending name="refused"><has in="asker" state="gone"/><say>$parting</say></ending>
</plot>
