<?xml version="1.0" encoding="UTF-8"?>
<!-- Three days before the flood, in a town that keeps to its timetables. -->
<plot name="lantern-eve" version="2">
  <clock start="06:00" step="5m"/>
  <variable name="coins" max="200" initial="30"/>
  <variable name="faith" max="3" label="Ilse's faith in Tobin"/>
  <container name="bag"/>
  <container name="postbox"/>
  <container name="mailbag"><token token="tobins-letter"/></container>

  <places names="square inn kitchen post tavern" apart="10m"/>
  <places names="square inn kitchen post tavern hall laundry pawn" apart="15m"/>
  <place name="gate" from="square inn kitchen post tavern hall laundry pawn" takes="20m"/>
  <place name="canyon" from="gate" takes="90m"/>
  <place name="backroom" from="laundry" takes="0m" private="true"/>
  <place name="home" from="inn kitchen hall pawn gate" takes="5m" private="true"/>
  <place name="lanes" from="square inn laundry post" takes="5m" private="true"/>
  <place name="farm" from="gate" takes="1h" private="true"/>
  <road between="inn kitchen" takes="0m"/>

  <person name="you" at="square" played="true"/>
  <person name="ilse" label="Ilse" at="home">
    <routine stops="08:00 inn, 12:00 kitchen, 13:00 inn"/>
    <routine days="1-2" stops="20:30 home"/>
  </person>
  <person name="orsk" label="Madame Orsk" at="home">
    <routine days="1-2" stops="10:00 hall, 18:00 home"/>
    <routine days="3" stops="10:00 hall, 18:00 tavern"/>
  </person>
  <person name="grell" label="Grell" at="post">
    <routine days="1-3" stops="09:00 lanes, 10:00 square, 10:30 lanes, 14:00 inn, 14:20 lanes,
                               15:00 laundry, 15:20 lanes, 17:00 post"/>
  </person>
  <person name="wex" label="Wex" at="home">
    <routine days="1-2" stops="22:00 pawn, 05:00 home"/>
    <routine days="3" stops="13:00 pawn, 22:00 home"/>
  </person>
  <person name="pell" label="Granny Pell" at="home"><routine days="1" stops="23:55 gate"/></person>
  <person name="tobin" label="Tobin" at="backroom"/>
  <person name="snick" label="Snick" at="gate"/>

  <!-- Day one -->
  <choice name="sweep-yard" label="Sweep the yard for coins" takes="30m">
    <at place="tavern"/>
    <set variable="coins" to="coins + 10"/>
    <say>Half an hour's sweeping. You have {coins} coins.</say>
  </choice>
  <choice name="ask-orsk" label="Ask Madame Orsk for work" times="1">
    <with who="orsk" at="hall"/>
    <put into="bag" token="portrait"/>
    <say speaker="orsk">My son has been gone a month. Take his portrait and ask about.</say>
  </choice>
  <action name="letter-for-ilse">
    <with who="grell ilse" at="inn"/>
    <take from="mailbag" token="tobins-letter"/>
    <say at="inn">Grell hands Ilse a letter. She goes white.</say>
  </action>
  <choice name="confide" label="Ask about the letter" times="1">
    <with who="ilse" at="inn"/>
    <has in="bag" token="portrait"/>
    <fired action="letter-for-ilse"/>
    <time before="day 1 20:00"/>
    <set variable="faith" to="faith + 1"/>
    <send who="ilse" to="kitchen" from="23:30" until="00:30"/>
    <say speaker="ilse">Not here. The kitchen, half past eleven.</say>
  </choice>
  <choice name="kitchen-meeting" label="Hear Ilse out" times="1">
    <with who="ilse" at="kitchen"/>
    <time days="1" reached="23:30" before="00:30"/>
    <put into="bag" token="reply"/>
    <say speaker="ilse">I haven't the courage. Post this for me, first thing.</say>
  </choice>
  <action name="snick-robs-pell" times="1">
    <time reached="uniform(day 2 00:15, day 2 00:45)"/>
    <send who="pell" to="home"/>
    <send who="snick" to="lanes" at-once="true"/>
    <say>A cry from the north gate.</say>
  </action>
  <choice name="stop-thief" label="Tackle the thief" times="1">
    <at place="gate"/>
    <at who="snick" place="lanes"/>
    <time before="day 2 01:00"/>
    <send who="snick" to="farm"/>
    <set variable="coins" to="coins + 50"/>
    <say>Snick drops the sack and runs. Granny Pell presses a purse on you.</say>
  </choice>

  <!-- Day two -->
  <choice name="post-reply" label="Post the letter">
    <at place="square"/>
    <move from="bag" token="reply" to="postbox"/>
  </choice>
  <action name="grell-empties-box">
    <at who="grell" place="square"/>
    <move from="postbox" to="mailbag"/>
  </action>
  <action name="grell-rings-bell">
    <at who="grell" place="laundry"/>
    <take from="mailbag" token="reply"/>
    <send who="tobin" to="laundry" for="uniform(15m, 25m)"/>
    <say at="laundry">Grell rings the bell. A boy in a fox mask comes out.</say>
  </action>
  <choice name="slip-inside" label="Slip through the door">
    <with who="tobin" at="laundry"/>
    <send to="backroom"/>
  </choice>
  <choice name="tobin-explains" label="Ask Tobin why he hides" times="1">
    <with who="tobin" at="backroom"/>
    <put into="bag" token="pendant"/>
    <say speaker="tobin">A thief has our ring. I can't face her without it. Give her this.</say>
  </choice>
  <choice name="give-pendant" label="Give Ilse the pendant">
    <with who="ilse" at="inn"/>
    <take from="bag" token="pendant"/>
    <set variable="faith" to="faith + 2"/>
    <say speaker="ilse">Then I'll wait. Whatever comes down the river.</say>
  </choice>
  <action name="snick-sets-out" times="1">
    <time reached="day 3 00:15"/>
    <at who="snick" place="lanes"/>
    <send who="snick" to="pawn"/>
  </action>
  <action name="snick-fences" who="snick" takes="30m">
    <with who="snick wex" at="pawn"/>
    <send who="snick tobin" to="canyon"/>
  </action>

  <!-- Day three -->
  <choice name="buy-map" label="Buy the map" times="1">
    <with who="wex" at="pawn"/>
    <fired action="tobin-explains"/>
    <time reached="day 3 12:00"/>
    <if test="coins ge 60"/>
    <set variable="coins" to="coins - 60"/>
    <put into="bag" token="map"/>
    <put into="bag" token="express"/>
    <say speaker="wex">Sixty for the map. The letter to his mother is free.</say>
  </choice>
  <action name="ilse-flees" times="1">
    <time reached="day 3 18:00"/>
    <if test="faith lt 3"/>
    <send who="ilse" to="farm"/>
    <say>The last cart leaves, with Ilse on it.</say>
  </action>
  <choice name="raid-hideout" label="Sneak in" times="1">
    <with who="tobin" at="canyon"/>
    <time days="3" reached="19:00" before="19:15"/>
    <has in="bag" token="map"/>
    <outcome name="ring" p="80%"><say>You snatch the ring off the belt.</say></outcome>
    <outcome name="lost"><say>The ring drops into the dark.</say></outcome>
  </choice>
  <action name="tobin-walks-home" who="tobin" takes="normal(9h, 20m)" times="1">
    <fired action="raid-hideout.ring"/>
    <send who="tobin" to="inn" at-once="true"/>
    <say at="inn">The door of the inn opens.</say>
  </action>
  <choice name="give-express" label="Hand Grell the letter">
    <with who="grell" at="post"/>
    <time reached="day 3 18:00"/>
    <take from="bag" token="express"/>
    <send who="grell" to="tavern"/>
    <say speaker="grell">Express! One last delivery.</say>
  </choice>
  <action name="orsk-frees-grell" who="orsk grell" takes="30m" times="1">
    <with who="orsk grell" at="tavern"/>
    <send who="grell" to="farm"/>
    <say speaker="orsk" at="tavern">You are dismissed, you silly man. Run.</say>
  </action>

  <ending name="wedding"><with who="you ilse tobin" at="inn"/></ending>
  <ending name="empty-room"><at who="tobin" place="inn"/><at who="ilse" place="farm"/></ending>
  <ending name="postman-freed"><time reached="day 4 06:00"/><fired action="orsk-frees-grell"/></ending>
  <ending name="vigil"><time reached="day 4 06:00"/><at who="ilse" place="inn"/></ending>
  <ending name="grannys-hero"><time reached="day 4 06:00"/><fired action="stop-thief"/></ending>
  <ending name="flood"><time reached="day 4 06:00"/></ending>
  <never name="ring-after-tackle"><fired action="stop-thief"/><fired action="raid-hideout"/></never>
  <player name="romantic" aims="wedding"/>
</plot>
