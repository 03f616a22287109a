<?xml version="1.0" encoding="UTF-8"?>
<!-- Binds pub.xml to examples/village:  petriplot convert plots/pub.xml -o plots/pub.final.xml -->
<bindings version="1" world="pub.world.xml">
  <!-- 1. The wills -->
  <will name="enter"><event name="arrived" actor="player" at="pub"/></will>
  <will name="leave"><event name="left" actor="player" at="pub"/></will>
  <will name="buy"><event name="did" deed="buy"/></will>
  <will name="steal"><event name="did" deed="steal"/></will>
  <will name="help"><event name="did" deed="help"/></will>
  <will name="call"><event name="cast" spell="call"/></will>
  <will name="douse"><event name="cast" spell="douse"/></will>

  <!-- 2. The opening. The village's own bell starts each episode. -->
  <effects of="theatre-arrives">
    <effect name="create" actor="theatre" at="road"/>
    <effect name="plan" actor="theatre" plan="walk" at="pub"/>
    <effect name="detail" location="pub" level="2"/>
  </effects>
  <effects of="robbers-set-out">
    <effect name="create" actor="robbers" at="mill"/>
    <effect name="plan" actor="robbers" plan="walk" at="forest"/>
  </effects>
  <test in="theatre-arrives" of="time reached">
    <event name="bell" time="16:00"/>
    <time-out after="16:15"/>
  </test>
  <test in="robbers-set-out" of="time reached"><event name="bell" time="16:30"/></test>

  <!-- 3. The theatre. No ending comes without it, so each wait has a time-out. -->
  <test in="start-parking" of="age theatre arriving">
    <event name="arrived" actor="theatre" at="pub"/>
    <time-out after="1h"/>
  </test>
  <effects of="start-parking"><effect name="plan" actor="theatre" plan="set-up"/></effects>
  <test in="play-starts" of="age theatre parked">
    <event name="finished" actor="theatre" plan="set-up"/>
    <time-out after="30m"/>
  </test>
  <effects of="play-starts">
    <effect name="plan" actor="theatre" plan="perform"/>
    <effect name="plan" actor="villagers" plan="watch" at="pub"/>
  </effects>
  <test in="play-ends" of="age theatre playing">
    <event name="finished" actor="theatre" plan="perform"/>
    <time-out after="1h"/>
  </test>
  <effects of="play-ends">
    <effect name="plan" actor="theatre" plan="walk" at="road"/>
    <effect name="detail" location="pub" level="0"/>
    <effect name="plan" actor="villagers" plan="walk" at="square"/>
  </effects>
  <!-- If nobody grows suspicious, the play simply ends. -->
  <test in="struggle-starts" of="age recognised">
    <event name="urge" actor="villagers" drive="suspicion"/>
  </test>
  <effects of="struggle-starts">
    <effect name="plan" actor="theatre" plan="defend"/>
    <effect name="plan" actor="villagers" plan="brawl"/>
    <effect name="drive" actor="villagers" drive="anger" by="40"/>
  </effects>

  <!-- Four rivals wait for one event, and the draft's weights still decide between them. -->
  <test in="fire-breaks-out" of="age tempers">
    <event name="urge" actor="villagers" drive="anger"/>
    <time-out after="20m"/>
  </test>
  <effects of="fire-breaks-out">
    <effect name="create" object="fire" at="pub"/>
    <effect name="plan" actor="villagers" plan="walk" at="square"/>
  </effects>
  <test in="tempers-cool" of="age tempers">
    <event name="urge" actor="villagers" drive="anger"/>
    <time-out after="20m"/>
  </test>
  <effects of="tempers-cool">
    <effect name="plan" actor="villagers" plan="walk" at="square"/>
  </effects>
  <test in="guards-keep-order" of="age tempers">
    <event name="urge" actor="villagers" drive="anger"/>
    <time-out after="20m"/>
  </test>
  <effects of="guards-keep-order">
    <effect name="plan" actor="villagers" plan="walk" at="square"/>
    <effect name="drive" actor="villagers" drive="anger" by="-30"/>
  </effects>
  <test in="guards-show-robbers" of="age tempers">
    <event name="urge" actor="villagers" drive="anger"/>
    <time-out after="20m"/>
  </test>
  <effects of="guards-show-robbers">
    <effect name="plan" actor="villagers" plan="walk" at="square"/>
    <effect name="drive" actor="villagers" drive="anger" by="-60"/>
  </effects>

  <test in="theatre-burns" of="age fire">
    <event name="burnt" object="wagon"/>
    <time-out after="8m"/>
  </test>
  <effects of="theatre-burns"><keep/></effects>
  <test in="struggle-ends" of="age theatre defending">
    <fact name="calm" actor="villagers"/>
    <time-out after="40m"/>
  </test>
  <!-- In the draft, 10 minutes always came before 20. The world makes no such promise, and without
       this the gift could come before the fire. -->
  <test in="struggle-ends"><lacks in="tempers"/></test>
  <effects of="struggle-ends"><effect name="plan" actor="theatre" plan="pack-up"/></effects>
  <test in="theatre-leaves" of="age theatre thankful">
    <event name="finished" actor="theatre" plan="pack-up"/>
    <time-out after="15m"/>
  </test>
  <effects of="theatre-leaves">
    <effect name="plan" actor="theatre" plan="walk" at="road"/>
    <effect name="detail" location="pub" level="0"/>
  </effects>

  <!-- The catching plot. The pub goes on without it, so it needs no time-outs. -->
  <test in="guards-notice" of="age robbers"><event name="saw" actor="guards" whom="robbers"/></test>
  <effects of="guards-notice">
    <effect name="plan" actor="guards" plan="chase"/>
    <effect name="plan" actor="robbers" plan="run" at="forest"/>
  </effects>
  <test in="robbers-slip-away" of="age robbers">
    <event name="arrived" actor="robbers" at="forest"/>
  </test>
  <effects of="robbers-slip-away"><keep/></effects>
  <test in="robbers-caught" of="age chase">
    <event name="caught" actor="guards" whom="robbers"/>
  </test>
  <effects of="robbers-caught">
    <effect name="plan" actor="guards" plan="walk" at="gate"/>
    <effect name="plan" actor="robbers" plan="walk" at="gate"/>
  </effects>
  <test in="robbers-escape" of="age chase">
    <event name="arrived" actor="robbers" at="forest"/>
  </test>
  <effects of="robbers-escape"><effect name="plan" actor="guards" plan="patrol"/></effects>
  <test in="guards-come" of="age called"><event name="arrived" actor="guards" at="pub"/></test>
  <effects of="guards-come"><keep/></effects>

  <!-- The magician -->
  <effects of="call-guards"><effect name="plan" actor="guards" plan="run" at="pub"/></effects>
  <effects of="douse-fire"><effect name="remove" object="fire"/></effects>
  <effects of="enter-pub"><keep/></effects>
  <effects of="leave-pub"><keep/></effects>
  <effects of="buy-puppet"><keep/></effects>
  <effects of="steal-puppet"><keep/></effects>
  <effects of="help-artists"><keep/></effects>
  <effects of="puppet-given"><keep/></effects>
</bindings>
