<?xml version="1.0" encoding="UTF-8"?>
<!-- What examples/village offers to a plot. `create`, `plan`, `drive` and `detail` are in every
     world, and take their values from the types of the same names. -->
<world name="village" version="1">
  <type name="actor" values="player theatre villagers guards robbers"/>
  <type name="location" values="road pub square mill gate forest"/>
  <type name="object" values="fire wagon"/>
  <type name="plan" values="walk run set-up perform defend pack-up watch brawl patrol chase"/>
  <type name="drive" values="suspicion anger"/>
  <type name="time" values="15:30 16:00 16:30 17:00 17:30 18:00"/>
  <type name="deed" values="buy steal help"/>
  <type name="spell" values="call douse"/>

  <event name="bell" label="It rings at each half hour"><argument name="time"/></event>
  <event name="arrived"><argument name="actor"/><argument name="at" type="location"/></event>
  <event name="left"><argument name="actor"/><argument name="at" type="location"/></event>
  <event name="finished"><argument name="actor"/><argument name="plan"/></event>
  <event name="urge" label="A drive has reached its height">
    <argument name="actor"/><argument name="drive"/>
  </event>
  <event name="saw"><argument name="actor"/><argument name="whom" type="actor"/></event>
  <event name="caught"><argument name="actor"/><argument name="whom" type="actor"/></event>
  <event name="burnt"><argument name="object"/></event>
  <event name="did" label="The player's deed"><argument name="deed"/></event>
  <event name="cast" label="The player's spell"><argument name="spell"/></event>

  <fact name="calm"><argument name="actor"/></fact>

  <effect name="remove"><argument name="object"/></effect>
</world>
