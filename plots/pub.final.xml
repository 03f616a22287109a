<?xml version="1.0" encoding="UTF-8"?>
<!-- Written by `petriplot convert`. Edit the draft or the bindings, and convert again. -->
<!-- The pub plot and the catching plot, after the prose of Brom and Abonyi (2006), sections 3.3 and 4.
     The paper gives only "about 4 p.m." and "30 minutes"; the other times and the weights are ours. -->
<plot name="pub" version="2" stage="final" draft="pub.xml">
  <world name="village">
    <type name="actor" values="player theatre villagers guards robbers"/>
    <type name="location" values="road pub square mill gate forest"/>
    <type name="object" values="fire wagon"/>
    <type name="plan" values="walk run set-up perform defend pack-up watch brawl patrol chase"/>
    <type name="drive" values="suspicion anger"/>
    <type name="time" values="15:30 16:00 16:30 17:00 17:30 18:00"/>
    <type name="deed" values="buy steal help"/>
    <type name="spell" values="call douse"/>
    <event name="bell" label="It rings at each half hour">
      <argument name="time"/>
    </event>
    <event name="arrived">
      <argument name="actor"/>
      <argument name="at" type="location"/>
    </event>
    <event name="left">
      <argument name="actor"/>
      <argument name="at" type="location"/>
    </event>
    <event name="finished">
      <argument name="actor"/>
      <argument name="plan"/>
    </event>
    <event name="urge" label="A drive has reached its height">
      <argument name="actor"/>
      <argument name="drive"/>
    </event>
    <event name="saw">
      <argument name="actor"/>
      <argument name="whom" type="actor"/>
    </event>
    <event name="caught">
      <argument name="actor"/>
      <argument name="whom" type="actor"/>
    </event>
    <event name="burnt">
      <argument name="object"/>
    </event>
    <event name="did" label="The player's deed">
      <argument name="deed"/>
    </event>
    <event name="cast" label="The player's spell">
      <argument name="spell"/>
    </event>
    <fact name="calm">
      <argument name="actor"/>
    </fact>
    <effect name="remove">
      <argument name="object"/>
    </effect>
  </world>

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
      <any>
        <event name="bell" time="16:00">
          <stand-in>
            <time reached="normal(16:00, 5m)"/>
          </stand-in>
        </event>
        <time reached="16:15"/>
      </any>
      <put state="arriving"/>
      <effect name="create" actor="theatre" at="road"/>
      <effect name="plan" actor="theatre" at="pub" plan="walk"/>
      <effect name="detail" level="2" location="pub"/>
    </generate>
  </container>

  <container name="villagers-watching" type="actor"/>
  <container name="recognised"/>
  <container name="tempers"/>
  <container name="fire"/>
  <container name="helped"/>
  <container name="called"/>

  <container name="guards" type="actor" colour="guard">
    <token state="not-caught"/>
  </container>

  <container name="guards-in-pub" type="actor" colour="guard"/>

  <container name="robbers" type="actor">
    <generate name="robbers-set-out" times="1">
      <event name="bell" time="16:30">
        <stand-in>
          <time reached="uniform(16:20, 16:40)"/>
        </stand-in>
      </event>
      <put token="robbers"/>
      <effect name="create" actor="robbers" at="mill"/>
      <effect name="plan" actor="robbers" at="forest" plan="walk"/>
    </generate>
  </container>

  <container name="chase"/>

  <!-- The magician -->
  <action name="enter-pub">
    <event name="arrived" actor="player" at="pub">
      <stand-in>
        <will name="enter"/>
      </stand-in>
    </event>
    <move from="player" state="out-pub" becomes="in-pub"/>
    <say>The magician enters the pub.</say>
  </action>

  <action name="leave-pub">
    <event name="left" actor="player" at="pub">
      <stand-in>
        <will name="leave"/>
      </stand-in>
    </event>
    <move from="player" state="in-pub" becomes="out-pub"/>
    <say>The magician steps outside.</say>
  </action>

  <action name="buy-puppet">
    <event name="did" deed="buy">
      <stand-in>
        <will name="buy"/>
      </stand-in>
    </event>
    <has in="player" state="in-pub"/>
    <has in="theatre" state="parked"/>
    <move from="player" state="no-puppet" becomes="bought"/>
    <say>She buys a puppet from the artists.</say>
  </action>

  <action name="steal-puppet">
    <event name="did" deed="steal">
      <stand-in>
        <will name="steal"/>
      </stand-in>
    </event>
    <has in="player" state="in-pub"/>
    <has in="theatre" state="defending"/>
    <move from="player" state="no-puppet" becomes="stolen"/>
    <say>In the confusion she slips a puppet under her cloak.</say>
  </action>

  <action name="help-artists" times="1">
    <event name="did" deed="help">
      <stand-in>
        <will name="help"/>
      </stand-in>
    </event>
    <has in="player" state="in-pub"/>
    <has in="theatre" state="defending"/>
    <put into="helped"/>
    <say>She takes the artists' side.</say>
  </action>

  <action name="call-guards" times="1">
    <event name="cast" spell="call">
      <stand-in>
        <will name="call"/>
      </stand-in>
    </event>
    <has in="theatre" state="defending"/>
    <put into="called" token="has-called"/>
    <effect name="plan" actor="guards" at="pub" plan="run"/>
    <say>Her spell calls the guards.</say>
  </action>

  <action name="douse-fire">
    <event name="cast" spell="douse">
      <stand-in>
        <will name="douse"/>
      </stand-in>
    </event>
    <has in="player" state="in-pub"/>
    <take from="fire"/>
    <effect name="remove" object="fire"/>
    <say>Her spell puts the fire out.</say>
  </action>

  <!-- The theatre -->
  <action name="start-parking">
    <any>
      <event name="arrived" actor="theatre" at="pub">
        <stand-in>
          <has in="theatre" state="arriving" age="30m"/>
        </stand-in>
      </event>
      <has in="theatre" state="arriving" age="1h"/>
    </any>
    <move from="theatre" state="arriving" becomes="parked"/>
    <effect name="plan" actor="theatre" plan="set-up"/>
    <say>The troupe parks its wagon at the pub.</say>
  </action>

  <action name="play-starts">
    <any>
      <event name="finished" actor="theatre" plan="set-up">
        <stand-in>
          <has in="theatre" state="parked" age="uniform(10m, 20m)"/>
        </stand-in>
      </event>
      <has in="theatre" state="parked" age="30m"/>
    </any>
    <move from="theatre" state="parked" becomes="playing"/>
    <put into="villagers-watching" token="villagers"/>
    <put into="recognised" token="has-recognised" count="2"/>
    <effect name="plan" actor="theatre" plan="perform"/>
    <effect name="plan" actor="villagers" at="pub" plan="watch"/>
    <say>The play starts.</say>
  </action>

  <action name="play-ends">
    <any>
      <event name="finished" actor="theatre" plan="perform">
        <stand-in>
          <has in="theatre" state="playing" age="40m"/>
        </stand-in>
      </event>
      <has in="theatre" state="playing" age="1h"/>
    </any>
    <move from="theatre" state="playing" becomes="gone"/>
    <take from="villagers-watching"/>
    <take from="recognised" count="2"/>
    <effect name="plan" actor="theatre" at="road" plan="walk"/>
    <effect name="detail" level="0" location="pub"/>
    <effect name="plan" actor="villagers" at="square" plan="walk"/>
    <say>The play ends in applause, and the troupe moves on.</say>
  </action>

  <action name="struggle-starts">
    <event name="urge" actor="villagers" drive="suspicion">
      <stand-in>
        <has in="recognised" age="normal(25m, 10m)" count="2"/>
      </stand-in>
    </event>
    <move from="theatre" state="playing" becomes="defending"/>
    <take from="villagers-watching"/>
    <take from="recognised" count="2"/>
    <put into="tempers"/>
    <effect name="plan" actor="theatre" plan="defend"/>
    <effect name="plan" actor="villagers" plan="brawl"/>
    <effect name="drive" actor="villagers" by="40" drive="anger"/>
    <say>Two villagers take the twin for his robber brother. A brawl flares up.</say>
  </action>

  <!-- Some minutes into the brawl, fire competes with whatever can calm it. -->
  <action name="fire-breaks-out">
    <any>
      <event name="urge" actor="villagers" drive="anger">
        <stand-in>
          <has in="tempers" age="10m"/>
        </stand-in>
      </event>
      <has in="tempers" age="20m"/>
    </any>
    <take from="tempers"/>
    <put into="fire"/>
    <effect name="create" at="pub" object="fire"/>
    <effect name="plan" actor="villagers" at="square" plan="walk"/>
    <say>A lamp falls. Fire!</say>
  </action>

  <action name="tempers-cool">
    <any>
      <event name="urge" actor="villagers" drive="anger">
        <stand-in>
          <has in="tempers" age="10m"/>
        </stand-in>
      </event>
      <has in="tempers" age="20m"/>
    </any>
    <take from="tempers"/>
    <effect name="plan" actor="villagers" at="square" plan="walk"/>
  </action>

  <action name="guards-keep-order" weight="3">
    <has in="guards-in-pub" state="not-caught"/>
    <any>
      <event name="urge" actor="villagers" drive="anger">
        <stand-in>
          <has in="tempers" age="10m"/>
        </stand-in>
      </event>
      <has in="tempers" age="20m"/>
    </any>
    <take from="tempers"/>
    <effect name="plan" actor="villagers" at="square" plan="walk"/>
    <effect name="drive" actor="villagers" by="-30" drive="anger"/>
    <say>The guards part the brawlers.</say>
  </action>

  <action name="guards-show-robbers" weight="18">
    <has in="guards-in-pub" state="caught"/>
    <any>
      <event name="urge" actor="villagers" drive="anger">
        <stand-in>
          <has in="tempers" age="10m"/>
        </stand-in>
      </event>
      <has in="tempers" age="20m"/>
    </any>
    <take from="tempers"/>
    <effect name="plan" actor="villagers" at="square" plan="walk"/>
    <effect name="drive" actor="villagers" by="-60" drive="anger"/>
    <say>The guards show the real robbers, and the crowd falls quiet.</say>
  </action>

  <action name="theatre-burns">
    <any>
      <event name="burnt" object="wagon">
        <stand-in>
          <has in="fire" age="uniform(3m, 6m)"/>
        </stand-in>
      </event>
      <has in="fire" age="8m"/>
    </any>
    <take from="fire"/>
    <move from="theatre" state="defending" becomes="burnt"/>
    <say>The theatre and all its puppets burn to ashes.</say>
  </action>

  <action name="struggle-ends">
    <lacks in="fire"/>
    <any>
      <fact name="calm" actor="villagers">
        <stand-in>
          <has in="theatre" state="defending" age="20m"/>
        </stand-in>
      </fact>
      <has in="theatre" state="defending" age="40m"/>
    </any>
    <lacks in="tempers"/>
    <move from="theatre" state="defending" becomes="thankful"/>
    <effect name="plan" actor="theatre" plan="pack-up"/>
    <say>The brawl dies down.</say>
  </action>

  <action name="puppet-given">
    <has in="theatre" state="thankful"/>
    <not>
      <fired action="fire-breaks-out"/>
    </not>
    <take from="helped"/>
    <move from="player" state="no-puppet" becomes="given"/>
    <say>The artists thank her with a puppet.</say>
  </action>

  <action name="theatre-leaves">
    <any>
      <event name="finished" actor="theatre" plan="pack-up">
        <stand-in>
          <has in="theatre" state="thankful" age="5m"/>
        </stand-in>
      </event>
      <has in="theatre" state="thankful" age="15m"/>
    </any>
    <move from="theatre" state="thankful" becomes="gone"/>
    <effect name="plan" actor="theatre" at="road" plan="walk"/>
    <effect name="detail" level="0" location="pub"/>
    <say>The troupe moves on.</say>
  </action>

  <!-- The catching plot -->
  <action name="guards-notice">
    <has in="guards" state="not-caught"/>
    <event name="saw" actor="guards" whom="robbers">
      <stand-in>
        <has in="robbers" age="exponential(20m)"/>
      </stand-in>
    </event>
    <move from="robbers" to="chase"/>
    <effect name="plan" actor="guards" plan="chase"/>
    <effect name="plan" actor="robbers" at="forest" plan="run"/>
    <say>The guards notice the robbers and give chase.</say>
  </action>

  <action name="robbers-slip-away">
    <event name="arrived" actor="robbers" at="forest">
      <stand-in>
        <has in="robbers" age="30m"/>
      </stand-in>
    </event>
    <take from="robbers"/>
    <say>The robbers leave with their loot, unseen.</say>
  </action>

  <action name="robbers-caught">
    <event name="caught" actor="guards" whom="robbers">
      <stand-in>
        <has in="chase" age="triangular(5m, 10m, 25m)"/>
      </stand-in>
    </event>
    <take from="chase"/>
    <move from="guards" state="not-caught" becomes="caught"/>
    <effect name="plan" actor="guards" at="gate" plan="walk"/>
    <effect name="plan" actor="robbers" at="gate" plan="walk"/>
    <say>The guards catch the robbers.</say>
  </action>

  <action name="robbers-escape">
    <event name="arrived" actor="robbers" at="forest">
      <stand-in>
        <has in="chase" age="15m"/>
      </stand-in>
    </event>
    <take from="chase"/>
    <effect name="plan" actor="guards" plan="patrol"/>
    <say>The robbers get away.</say>
  </action>

  <action name="guards-come">
    <event name="arrived" actor="guards" at="pub">
      <stand-in>
        <has in="called" age="3m"/>
      </stand-in>
    </event>
    <take from="called"/>
    <move from="guards" to="guards-in-pub"/>
    <say>The guards drop everything and come to the pub.</say>
  </action>

  <ending name="ashes">
    <has in="theatre" state="burnt"/>
    <has in="player" state="no-puppet"/>
  </ending>

  <ending name="last-puppet">
    <has in="theatre" state="burnt"/>
  </ending>

  <ending name="bought">
    <has in="theatre" state="gone"/>
    <has in="player" state="bought"/>
  </ending>

  <ending name="stolen">
    <has in="theatre" state="gone"/>
    <has in="player" state="stolen"/>
  </ending>

  <ending name="given">
    <has in="theatre" state="gone"/>
    <has in="player" state="given"/>
  </ending>

  <ending name="empty-handed">
    <has in="theatre" state="gone"/>
  </ending>

  <never name="gift-after-fire">
    <has in="player" state="given"/>
    <fired action="fire-breaks-out"/>
  </never>

  <player name="thief">
    <will name="enter" p="0.2"/>
    <will name="steal" p="0.3"/>
  </player>

  <player name="friend">
    <will name="enter" p="0.2"/>
    <will name="help" p="0.3"/>
    <will name="call" p="0.3"/>
    <will name="douse" p="0.3"/>
  </player>
</plot>
<!-- petriplot seal 616132368641454 -->
