<?xml version="1.0" encoding="UTF-8"?>
<!-- The pub plot and the catching plot, after the prose of Brom and Abonyi (2006), sections 3.3 and 4.
     The paper gives only "about 4 p.m." and "30 minutes"; the other times and the weights are ours. -->
<plot name="pub" version="1">
  <clock start="15:00" step="1m"/>

  <colour name="has" states="no-puppet bought stolen given"/>
  <colour name="where" states="in-pub out-pub"/>
  <colour name="guard" states="not-caught caught"/>
  <colour name="troupe" states="arriving parked playing defending burnt thankful gone"/>

  <will name="enter">Go into the pub</will>
  <will name="leave">Leave the pub</will>
  <will name="buy">Buy a puppet</will>
  <will name="steal">Steal a puppet</will>
  <will name="help">Help the artists</will>
  <will name="call">Call the guards by spell</will>
  <will name="douse">Put out the fire by spell</will>

  <container name="player" type="actor">
    <token state="no-puppet"/>
    <token state="out-pub"/>
  </container>
  <container name="theatre" type="actor" colour="troupe">
    <generate name="theatre-arrives" times="1">
      <time reached="normal(16:00, 5m)"/>
      <put state="arriving"/>
    </generate>
  </container>
  <container name="villagers-watching" type="actor"/>
  <container name="recognised"/>
  <container name="tempers"/>
  <container name="fire"/>
  <container name="helped"/>
  <container name="called"/>
  <container name="guards" type="actor" colour="guard"><token state="not-caught"/></container>
  <container name="guards-in-pub" type="actor" colour="guard"/>
  <container name="robbers" type="actor">
    <generate name="robbers-set-out" times="1">
      <time reached="uniform(16:20, 16:40)"/>
      <put token="robbers"/>
    </generate>
  </container>
  <container name="chase"/>

  <!-- The magician -->
  <action name="enter-pub">
    <will name="enter"/>
    <move from="player" state="out-pub" becomes="in-pub"/>
    <say>The magician enters the pub.</say>
  </action>
  <action name="leave-pub">
    <will name="leave"/>
    <move from="player" state="in-pub" becomes="out-pub"/>
    <say>The magician steps outside.</say>
  </action>
  <action name="buy-puppet">
    <will name="buy"/>
    <has in="player" state="in-pub"/>
    <has in="theatre" state="parked"/>
    <move from="player" state="no-puppet" becomes="bought"/>
    <say>She buys a puppet from the artists.</say>
  </action>
  <action name="steal-puppet">
    <will name="steal"/>
    <has in="player" state="in-pub"/>
    <has in="theatre" state="defending"/>
    <move from="player" state="no-puppet" becomes="stolen"/>
    <say>In the confusion she slips a puppet under her cloak.</say>
  </action>
  <action name="help-artists" times="1">
    <will name="help"/>
    <has in="player" state="in-pub"/>
    <has in="theatre" state="defending"/>
    <put into="helped"/>
    <say>She takes the artists' side.</say>
  </action>
  <action name="call-guards" times="1">
    <will name="call"/>
    <has in="theatre" state="defending"/>
    <put into="called" token="has-called"/>
    <say>Her spell calls the guards.</say>
  </action>
  <action name="douse-fire">
    <will name="douse"/>
    <has in="player" state="in-pub"/>
    <take from="fire"/>
    <say>Her spell puts the fire out.</say>
  </action>

  <!-- The theatre -->
  <action name="start-parking">
    <move from="theatre" state="arriving" age="30m" becomes="parked"/>
    <say>The troupe parks its wagon at the pub.</say>
  </action>
  <action name="play-starts">
    <move from="theatre" state="parked" age="uniform(10m, 20m)" becomes="playing"/>
    <put into="villagers-watching" token="villagers"/>
    <put into="recognised" token="has-recognised" count="2"/>
    <say>The play starts.</say>
  </action>
  <action name="play-ends">
    <move from="theatre" state="playing" age="40m" becomes="gone"/>
    <take from="villagers-watching"/>
    <take from="recognised" count="2"/>
    <say>The play ends in applause, and the troupe moves on.</say>
  </action>
  <action name="struggle-starts">
    <move from="theatre" state="playing" becomes="defending"/>
    <take from="villagers-watching"/>
    <take from="recognised" count="2" age="normal(25m, 10m)"/>
    <put into="tempers"/>
    <say>Two villagers take the twin for his robber brother. A brawl flares up.</say>
  </action>

  <!-- Some minutes into the brawl, fire competes with whatever can calm it. -->
  <parameter name="brawl" default="10m" label="How long the brawl lasts before fire can break out"/>
  <action name="fire-breaks-out">
    <take from="tempers" age="$brawl"/>
    <put into="fire"/>
    <say>A lamp falls. Fire!</say>
  </action>
  <action name="tempers-cool">
    <take from="tempers" age="$brawl"/>
  </action>
  <action name="guards-keep-order" weight="3">
    <has in="guards-in-pub" state="not-caught"/>
    <take from="tempers" age="$brawl"/>
    <say>The guards part the brawlers.</say>
  </action>
  <action name="guards-show-robbers" weight="18">
    <has in="guards-in-pub" state="caught"/>
    <take from="tempers" age="$brawl"/>
    <say>The guards show the real robbers, and the crowd falls quiet.</say>
  </action>
  <action name="theatre-burns">
    <take from="fire" age="uniform(3m, 6m)"/>
    <move from="theatre" state="defending" becomes="burnt"/>
    <say>The theatre and all its puppets burn to ashes.</say>
  </action>
  <action name="struggle-ends">
    <lacks in="fire"/>
    <move from="theatre" state="defending" age="20m" becomes="thankful"/>
    <say>The brawl dies down.</say>
  </action>
  <action name="puppet-given">
    <has in="theatre" state="thankful"/>
    <not><fired action="fire-breaks-out"/></not>
    <take from="helped"/>
    <move from="player" state="no-puppet" becomes="given"/>
    <say>The artists thank her with a puppet.</say>
  </action>
  <action name="theatre-leaves">
    <move from="theatre" state="thankful" age="5m" becomes="gone"/>
    <say>The troupe moves on.</say>
  </action>

  <!-- The catching plot -->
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
  <action name="guards-come">
    <take from="called" age="3m"/>
    <move from="guards" to="guards-in-pub"/>
    <say>The guards drop everything and come to the pub.</say>
  </action>

  <ending name="ashes">
    <has in="theatre" state="burnt"/>
    <has in="player" state="no-puppet"/>
  </ending>
  <ending name="last-puppet"><has in="theatre" state="burnt"/></ending>
  <ending name="bought"><has in="theatre" state="gone"/><has in="player" state="bought"/></ending>
  <ending name="stolen"><has in="theatre" state="gone"/><has in="player" state="stolen"/></ending>
  <ending name="given"><has in="theatre" state="gone"/><has in="player" state="given"/></ending>
  <ending name="empty-handed"><has in="theatre" state="gone"/></ending>

  <never name="gift-after-fire"><has in="player" state="given"/><fired action="fire-breaks-out"/></never>

  <player name="thief"><will name="enter" p="0.2"/><will name="steal" p="0.3"/></player>
  <player name="friend">
    <will name="enter" p="0.2"/><will name="help" p="0.3"/><will name="call" p="0.3"/><will name="douse" p="0.3"/>
  </player>
</plot>
