<?xml version="1.0" encoding="UTF-8"?>
<!-- The troupe plays at a pub. A puppet can be bought during the play, or stolen or earned in the
     brawl that may follow. A fire ends the tour. -->
<plot name="show" version="1">
  <parameter name="place" default="brod"/>
  <parameter name="brawl" default="50%"/>
  <parameter name="curtain" default="The puppet play begins."/>
  <parameter name="insult" default="Someone throws a mug."/>
  <parameter name="applause" default="The puppets bow."/>
  <parameter name="empty" default="The benches are set out, but no wagon comes."/>

  <clock start="08:00" step="1m"/>
  <colour name="magician" shared="true">
    <field name="place" values="brod lipnice skalka zalesi"/>
    <field name="gold" max="2" initial="2"/>
    <field name="puppet" values="none own stolen"/>
  </colour>
  <container name="magician" type="actor" colour="magician" shared="true"><token with="place = '$place'"/></container>
  <colour name="troupe" states="touring playing burnt" shared="true"/>
  <container name="troupe" type="actor" colour="troupe" shared="true">
    <!-- Alone, this stands in for the rest of the valley. -->
    <token state="touring"/>
    <consume name="burnt-elsewhere" weight="0.2"><move state="touring" becomes="burnt"/></consume>
  </container>
  <will name="help" shared="true">Lend a hand</will>
  <will name="pay" shared="true">Open your purse</will>
  <will name="steal" shared="true">Steal a puppet</will>

  <colour name="mood" states="waiting watching brawling content burnt-out"/>
  <container name="crowd" type="actor" colour="mood"><token state="waiting"/></container>

  <action name="curtain">
    <move from="troupe" state="touring" becomes="playing"/>
    <move from="crowd" state="waiting" becomes="watching"/>
    <say>$curtain</say>
  </action>
  <action name="buy">
    <will name="pay"/>
    <has in="crowd" state="watching"/>
    <move from="magician" where="place == '$place' and gold == 2 and puppet == 'none'"
          with="gold = 0, puppet = 'own'"/>
    <say>Two crowns buy you the Nursemaid, who has a chipped nose and the kindest face in the box.</say>
  </action>
  <action name="last-act">
    <take from="crowd" state="watching" age="40m"/>
    <outcome name="brawl" p="$brawl"><put into="crowd" state="brawling"/><say>$insult</say></outcome>
    <outcome name="bows"><put into="crowd" state="content"/><say>$applause</say></outcome>
  </action>
  <action name="steal">
    <will name="steal"/>
    <has in="crowd" state="brawling"/>
    <move from="magician" where="place == '$place' and puppet == 'none'" with="puppet = 'stolen'"/>
    <say>Nobody is watching the box. The Nursemaid goes under your cloak, and lies there very stiffly.</say>
  </action>
  <action name="shield-the-stage" priority="1">
    <will name="help"/>
    <move from="crowd" state="brawling" becomes="content"/>
    <move from="magician" where="place == '$place' and puppet == 'none'" with="puppet = 'own'"/>
    <say>You turn every raised stool into a goose. When the feathers settle, the old puppeteer puts
      the Nursemaid into your hands and will not hear of money.</say>
  </action>
  <action name="keep-the-peace" priority="1">
    <will name="help"/>
    <move from="crowd" state="brawling" becomes="content"/>
    <move from="magician" where="place == '$place' and puppet != 'none'"/>
    <say>You give the whole room hiccups. It is hard to keep up a fight.</say>
  </action>
  <action name="lamp-falls">
    <take from="crowd" state="brawling" age="40m"/>
    <outcome name="fire" p="50%"><put into="crowd" state="burnt-out"/></outcome>
    <outcome name="doused">
      <put into="crowd" state="content"/>
      <say>The lamp goes over, into a tub of beer. The waste sobers everyone.</say>
    </outcome>
  </action>
  <action name="pack-up" instant="true" hidden="true">
    <has in="crowd" state="content"/><move from="troupe" state="playing" becomes="touring"/>
  </action>
  <action name="burn" instant="true">
    <has in="crowd" state="burnt-out"/><move from="troupe" state="playing" becomes="burnt"/>
    <say>The lamp goes over, into the curtain. Forty years of carved faces burn in as many breaths.</say>
  </action>

  <ending name="played"><has in="crowd" state="content"/></ending>
  <ending name="ashes"><has in="crowd" state="burnt-out"/></ending>
  <ending name="no-show">
    <has in="crowd" state="waiting"/><has in="troupe" state="burnt"/><say>$empty</say>
  </ending>
</plot>
