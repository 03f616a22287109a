<?xml version="1.0" encoding="UTF-8"?>
<!-- Nearly every spelling of the text form.
     market.xml is the same plot, and is never written again either. -->
<plot name="market" version="2" label="Market Day">
  <clock start="08:00" step="5m" weekday="friday"/>

  <parameter name="patience" default="30m"/>
  <variable name="coins" max="99" initial="12"/> <!-- in pence -->
  <variable name="mood" initial="wary" values="hostile wary warm"/>
  <variable name="met" max="1"/>
  <value name="wealth" is="coins + 5 * count(bag, 'gem')"/>
  <wait name="dusk" lasts="uniform(18:00, 19:00)"/>
  <list name="wares">
    <item name="apple" price="2" label="an apple"/>
    <item name="gem" price="9" label="a &quot;gem&quot;"/>
  </list>

  <colour name="fruit" states="green ripe">
    <field name="size" min="1" max="3" initial="2"/>
  </colour>
  <container name="bag"/>
  <container name="tree" colour="fruit">
    <token state="green" with="size = 1" count="3"/>
    <token state="ripe"/>
    <consume name="ripen">
      <move state="green" age="$patience" becomes="ripe"/>
    </consume>
  </container>

  <places names="square inn" apart="10m"/>
  <place name="farm" from="square" takes="1h" private="true" phrase="on the farm" label="the farm"/>
  <place name="well"/>
  <road between="inn well" takes="5m"/>
  <road between="well square" takes="5m" one-way="true">
    <if test="coins ge 1"/>
  </road>

  <person name="you" at="square" played="true"/>
  <person name="ilse" label="Ilse">
    <routine stops="08:00 inn, 12:00 square, 14:00 inn"/>
    <routine stops="16:00 well" on="saturday sunday"/>
  </person>
  <person name="tam" at="inn"/>

  <test name="open">
    <time reached="08:00" before="18:00" daily="true"/>
  </test>
  <will name="whistle">Whistle</will>

  <for each="ware" in="wares">
    <choice name="buy-$ware" times="2" label="Buy $ware.label">
      <holds name="open"/>
      <at place="square inn" who="you"/>
      <if test="coins ge $ware.price"/>
      <set variable="coins" to="coins - $ware.price"/>
      <put into="bag" token="$ware"/>
    </choice>
  </for>

  <choice name="confide" takes="10m" times="1" label="Ask about the letter">
    <with who="you ilse tam" at="inn"/>
    <has in="bag" token="apple"/>
    <if test="not met"/>
    <fired action="buy-apple"/>
    <time before="day 2 20:00"/>
    <set variable="met" to="1"/>
    <set variable="mood" to="'warm'"/>
    <send to="well" who="ilse" from="15:00" until="15:30"/>
    <say speaker="ilse" tags="quiet">Not here.</say>
    <when test="wealth gt 10">
      <say>
        You feel rich.

        Rich enough, with {coins} {coins == 1: penny | pence}.
      </say>
      <else>
        <when test="mood == 'warm'">
          <say at="inn">Tam looks away.</say>
          <else>
            <say>Warning: you are poor.</say>
          </else>
        </when>
      </else>
    </when>
  </choice>

  <choice name="pick" until="17:00" label="Pick fruit">
    <any>
      <has in="tree" state="ripe"/>
      <time before="dusk"/>
    </any>
    <while>
      <not>
        <at place="farm" who="ilse"/>
      </not>
    </while>
    <interrupted>
      <set variable="coins" to="coins + 1"/>
    </interrupted>
    <take from="tree" state="ripe" where="size gt 1"/>
    <outcome name="kept" p="80%">
      <put into="bag" token="apple" count="2"/>
    </outcome>
    <outcome name="dropped"/>
  </choice>

  <action name="whistle" who="you tam" times="3">
    <will name="whistle"/>
    <not>
      <fired action="confide"/>
    </not>
    <lacks in="bag"/>
    <send to="farm" who="tam" at-once="true"/>
    <every in="tree" state="green" with="size = size + 1"/>
  </action>

  <ending name="friends">
    <if test="met"/>
    <with who="you ilse" at="well"/>
  </ending>
  <ending name="night">
    <time reached="22:00"/>
  </ending>
  <never name="twice-picked">
    <fired action="pick" times="2"/>
  </never>

  <player name="whistler">
    <will name="whistle" p="10%"/>
  </player>
  <container name="crumbs"/>
  <container name="bin"/>
  <container name="miller" type="actor">
    <token state="green"/>
    <token state="ripe" count="2"/>
  </container>
  <action name="mill" times="1">
    <move from="miller" state="green" becomes="ripe"/>
    <put into="crumbs" count="2"/>
  </action>
  <action name="sweep">
    <take from="crumbs" age="1h"/>
    <move from="crumbs" to="bin"/>
  </action>
</plot>
