<?xml version="1.0" encoding="UTF-8"?>
<!-- Three days in Saltby. The spring tide comes on Sunday at 23:00, and the sluice will not hold.
     Try:  petriplot play plots/saltby.xml    petriplot check plots/saltby.xml -->
<plot name="saltby" version="2" label="Spring Tide at Saltby">
  <clock start="08:00" step="1m" weekday="friday"/>
  <variable name="shillings" max="16" initial="6"/>
  <variable name="pin" values="unheard-of rusted ordered forged carried fitted" label="the gate pin"/>
  <container name="pocket"/>

  <!-- The map -->

  <places names="square inn hall smithy quay" apart="10m"/>
  <place name="square" label="the square" phrase="in the square"/>
  <place name="inn" label="the inn"/>
  <place name="hall" label="the moot hall" phrase="in the moot hall"/>
  <place name="smithy" label="the smithy"/>
  <place name="quay" label="the quay" phrase="on the quay"/>
  <place name="kitchen" label="the kitchen" phrase="in the kitchen" from="inn" takes="0m"/>
  <place name="chapel" label="the chapel" from="square" takes="20m">
    <say>Ninety steps. From the porch you can see how much of Saltby lies lower than the sea.</say>
  </place>
  <place name="sluice" label="the sluice" from="quay" takes="25m"/>
  <place name="wreck" label="the wreck">
    <say>The *Providence* lies on her side in the sand, with her ribs full of sky.</say>
  </place>
  <place name="upstairs" phrase="upstairs" from="inn kitchen" takes="0m" private="true"/>
  <place name="cottages" label="the cottages" phrase="at home" from="square" takes="5m" private="true"/>
  <place name="lockup" label="the lock-up" phrase="in the lock-up" from="hall" takes="0m" private="true"/>
  <place name="mainland" label="the mainland" phrase="on the mainland" from="quay" takes="1h" private="true"/>

  <!-- The sands are dry for three hours in every twelve and a half: first from 11:00 on Friday. -->
  <test name="low-water"><time every="12h30m" reached="3h" before="6h"/></test>
  <road between="sluice wreck" takes="20m"><holds name="low-water"/></road>

  <!-- The people -->

  <person name="you" at="quay" played="true"/>
  <person name="ilse" label="Ilse">
    <routine stops="07:00 inn, 12:00 kitchen, 13:00 inn, 22:30 upstairs"/>
  </person>
  <person name="crake" label="Reeve Crake" at="cottages">
    <routine on="friday saturday" stops="10:00 hall, 17:00 inn, 20:00 cottages"/>
    <routine on="sunday" stops="10:00 chapel, 12:00 cottages, 16:30 quay"/>
  </person>
  <person name="pim" label="Pim">
    <routine on="friday saturday" stops="08:30 hall, 12:30 square, 13:30 hall, 18:00 cottages"/>
    <routine on="sunday" stops="10:00 chapel, 12:00 cottages"/>
  </person>
  <person name="hanne" label="Hanne">
    <routine on="friday" stops="07:00 smithy, 18:00 inn, 21:00 cottages"/>
    <routine on="saturday" stops="07:00 smithy, 13:00 cottages"/>
  </person>
  <person name="tam" label="Old Tam">
    <routine stops="06:00 sluice, 20:00 inn, 22:00 cottages"/>
  </person>
  <person name="bray" label="Constable Bray">
    <routine stops="09:00 square, 14:00 quay, 16:00 square, 01:00 hall, 01:30 cottages"/>
  </person>
  <person name="oswin" label="Father Oswin">
    <routine stops="07:00 chapel, 15:00 square, 17:00 chapel, 21:30 cottages"/>
  </person>
  <person name="marit" label="Marit">
    <routine stops="06:00 quay, 10:00 mainland, 16:00 quay, 18:30 inn, 22:00 cottages"/>
  </person>
  <person name="joss" label="Joss">
    <routine stops="06:00 quay, 12:30 square, 19:00 inn, 23:00 cottages"/>
  </person>

  <!-- Arriving -->

  <action name="landing" times="1">
    <say>
      The county has sent you to sign for a sea wall. Four hundred pounds were voted for it last
      spring, and the paper in your coat wants only your name.

      It is Friday. The highest tide of the year is due on Sunday, an hour before midnight.
    </say>
    <say speaker="marit">
      Reeve's expecting you at the hall. If it were me I'd look at the sluice first. But I only row.
    </say>
  </action>
  <choice name="inspect" label="Inspect the sluice gate" takes="45m" times="1">
    <at place="sluice"/>
    <time reached="06:00" before="19:00" daily="true"/>
    <set variable="pin" to="'rusted'"/>
    <say>
      The gate has been painted, and nothing else. You put your penknife to the pin that it hangs on,
      and the blade goes in to the handle.
    </say>
    <say speaker="tam">Three times I've written to the reeve. He sent the paint.</say>
  </choice>
  <choice name="sign" label="Sign the certificate" times="1">
    <with who="crake" at="hall"/>
    <set variable="shillings" to="shillings + 2"/>
    <say speaker="crake">So much quicker than all that mud. And two shillings for your boat. No, I insist.</say>
  </choice>

  <!-- Money -->

  <choice name="gut-herring" label="Gut herring for Joss" takes="2h" times="2">
    <with who="joss" at="quay"/>
    <set variable="shillings" to="shillings + 2"/>
    <say>You will smell of it until Whitsun. You have {shillings} shillings.</say>
  </choice>
  <choice name="dice" label="Throw dice with Joss, for two shillings" takes="20m" times="2">
    <with who="joss" at="inn"/>
    <if test="shillings ge 2"/>
    <first><set variable="shillings" to="shillings - 2"/></first>
    <outcome name="won" p="45%">
      <set variable="shillings" to="shillings + 4"/>
      <say speaker="joss">Sixes. They teach you that at the county, do they?</say>
    </outcome>
    <outcome name="lost"><say speaker="joss">Never mind. There's always herring.</say></outcome>
  </choice>
  <choice name="sleep" label="Sleep until morning" until="06:00">
    <at place="inn"/>
    <time reached="20:00" before="04:00" daily="true"/>
    <say>Gulls, and somebody raking out a grate. It is {weekday}.</say>
  </choice>

  <!-- A new pin: buy one, or dig one out of the wreck -->

  <choice name="order-pin" label="Order a new pin, for eight shillings">
    <with who="hanne" at="smithy"/>
    <if test="pin == 'rusted' and shillings ge 8"/>
    <set variable="shillings" to="shillings - 8"/>
    <set variable="pin" to="'ordered'"/>
    <say speaker="hanne">
      Five hours, and don't stand over me. I shut at dinner time on Saturday, and I don't light the
      forge on a Sunday for God or the county.
    </say>
  </choice>
  <action name="forge" label="Forge the pin" who="hanne" takes="5h">
    <at who="hanne" place="smithy"/>
    <if test="pin == 'ordered'"/>
    <set variable="pin" to="'forged'"/>
    <say at="smithy">The trough hisses. Hanne stands the pin by the door to cool.</say>
  </action>
  <choice name="fetch-pin" label="Shoulder the new pin">
    <at place="smithy"/>
    <if test="pin == 'forged'"/>
    <set variable="pin" to="'carried'"/>
    <say>It is as long as your arm, and still warm.</say>
  </choice>
  <choice name="dig" label="Dig for the wreck's rudder pin" takes="1h10m">
    <at place="wreck"/>
    <if test="pin == 'rusted'"/>
    <outcome name="found" p="40%">
      <set variable="pin" to="'carried'"/>
      <say>Bronze, green as a leek, and sound right through. Now look at the water.</say>
    </outcome>
    <outcome name="sand"><say>The hole fills as fast as you dig. Was that pool there before?</say></outcome>
  </choice>

  <!-- Hanging the gate takes two, and Crake would rather that Tam took the blame -->

  <action name="tam-is-arrested" times="1">
    <time reached="day 2 09:00"/>
    <not><fired action="show-ledger"/></not>
    <send who="tam" to="lockup"/>
    <say>The crier is out: Old Tam is taken up for neglect of the sluice, on the reeve's complaint.</say>
  </action>
  <choice name="bail" label="Stand bail for Tam, four shillings">
    <with who="pim" at="hall"/>
    <at who="tam" place="lockup"/>
    <if test="shillings ge 4"/>
    <set variable="shillings" to="shillings - 4"/>
    <resume who="tam"/>
    <say speaker="pim">I'm not to mention that there *is* bail. But since you ask.</say>
  </choice>
  <choice name="hang-gate" label="Hang the gate on the new pin" who="you tam" takes="2h">
    <with who="tam" at="sluice"/>
    <if test="pin == 'carried'"/>
    <while><holds name="low-water"/></while>
    <interrupted>
      <say speaker="tam">Leave it! Up the ladder! We'll have to start again on the next ebb.</say>
    </interrupted>
    <set variable="pin" to="'fitted'"/>
    <say>The gate swings to with one finger. Tam does it four more times, and blows his nose.</say>
  </choice>

  <!-- Where the money went -->

  <choice name="ask-ilse" label="Ask Ilse about the wall money" times="1">
    <with who="ilse" at="inn"/>
    <fired action="inspect"/>
    <time days="1-2" before="22:00"/>
    <send who="ilse" to="kitchen" from="23:30" until="00:30"/>
    <say speaker="ilse">Not in the taproom. The kitchen, half past eleven.</say>
  </choice>
  <choice name="meet-ilse" label="Hear what Ilse knows" takes="10m" times="1">
    <with who="ilse" at="kitchen"/>
    <time reached="23:30" before="00:30" daily="true"/>
    <put into="pocket" token="key"/>
    <say speaker="ilse">
      I scrub the hall on Mondays. He keeps two books, and only one of them gets dusty. And he has
      booked Marit's boat for five on Sunday, for himself and a trunk.

      Here's my key. Bray tries the doors at one o'clock, so don't be there then.
    </say>
  </choice>
  <choice name="search" label="Search the reeve's desk" takes="uniform(30m, 50m)" times="1">
    <at place="hall"/>
    <has in="pocket" token="key"/>
    <time reached="22:00" before="05:00" daily="true"/>
    <while><not><with who="bray"/></not></while>
    <interrupted><say>A lantern opens behind you.</say></interrupted>
    <put into="pocket" token="ledger"/>
    <say>Under the drawer, not in it. *Sea wall: paint, nine shillings. Self: the remainder.*</say>
  </choice>
  <choice name="show-ledger" label="Show Bray the ledger">
    <with who="bray" at="square"/>
    <take from="pocket" token="ledger"/>
    <resume who="tam"/>
    <send who="bray" to="quay" from="day 3 16:30" until="day 3 17:30"/>
    <say speaker="bray">
      A book's only a book, and I won't ask how you came by it. But if he were to step into a boat
      with the money on him, now, that would be a crime I could see.
    </say>
  </choice>
  <choice name="sell-ledger" label="Let Crake buy the ledger back">
    <with who="crake"/>
    <take from="pocket" token="ledger"/>
    <say speaker="crake">Fifty pounds, and a seat in my boat. I knew you for a sensible person.</say>
  </choice>
  <action name="crake-is-caught" times="1" priority="1" who="crake">
    <time days="3" reached="17:00" before="17:30"/>
    <with who="crake bray" at="quay"/>
    <send who="crake" to="lockup"/>
    <say at="quay">
      Bray offers to help with the trunk, and drops it. It takes the children of Saltby an hour to
      pick up the sovereigns, and nearly all are handed in.
    </say>
  </action>
  <action name="crake-sails" times="1" who="crake">
    <time reached="day 3 17:00"/>
    <at who="crake" place="quay"/>
    <not><fired action="crake-is-caught"/></not>
    <send who="crake" to="mainland"/>
    <say at="quay">Marit's boat pulls out, very low in the water at the end where the trunk is.</say>
  </action>

  <!-- If the gate is past saving -->

  <choice name="warn-oswin" label="Tell Father Oswin about the gate" takes="30m" times="1">
    <with who="oswin"/>
    <fired action="inspect"/>
    <say speaker="oswin">
      They won't leave their beds for a rumour. Come on Sunday after eight, when they can see the
      water for themselves. My shoulder is bad, so you will have to pull.
    </say>
  </choice>
  <choice name="ring-bell" label="Ring the chapel bell" takes="20m" times="1">
    <with who="oswin" at="chapel"/>
    <fired action="warn-oswin"/>
    <time on="sunday" reached="20:00" before="22:00"/>
    <send who="ilse pim hanne marit joss oswin" to="chapel"/>
    <say>One door opens, then a street of them. A string of lanterns starts up the hill.</say>
  </choice>
  <choice name="take-ferry" label="Take the ferry home, for two shillings">
    <with who="marit" at="quay"/>
    <fired action="sign"/>
    <if test="shillings ge 2"/>
    <set variable="shillings" to="shillings - 2"/>
  </choice>

  <!-- How it ends -->

  <test name="spring-tide"><time reached="day 3 23:00"/></test>
  <ending name="drowned" label="The sands">
    <at place="wreck"/>
    <not><holds name="low-water"/></not>
    <say>It does not come in as a wave. The sand just shines, all round you, all at once.</say>
  </ending>
  <ending name="burglar" label="Caught in the act">
    <fired action="search.interrupted"/>
    <say>Bray is sorry about it. He rows you to the county gaol himself, so at least you stay dry.</say>
  </ending>
  <ending name="hush-money" label="A sensible person">
    <fired action="sell-ledger"/>
    <say>You buy a small house a long way inland. You find that you dislike the sound of rain.</say>
  </ending>
  <ending name="home-early" label="All in order">
    <fired action="take-ferry"/>
    <say>You are home in time for supper. On Tuesday you read about Saltby in the newspaper.</say>
  </ending>
  <ending name="justice" label="The freedom of Saltby">
    <holds name="spring-tide"/>
    <if test="pin == 'fitted'"/>
    <fired action="crake-is-caught"/>
    <say>
      The sea leans on the gate for an hour, and goes away. Crake hears it from the lock-up, which is
      the lowest room in town, and is said to have prayed for your workmanship.
    </say>
  </ending>
  <ending name="dry-feet" label="The gate holds">
    <holds name="spring-tide"/>
    <if test="pin == 'fitted'"/>
    <say>
      Nothing happens, and most of Saltby sleeps through it. The four hundred pounds are never seen
      again. Tam sends you a kipper every Christmas.
    </say>
  </ending>
  <ending name="high-ground" label="High ground">
    <holds name="spring-tide"/>
    <fired action="ring-bell"/>
    <say>
      The gate goes with a noise like a dropped tray. From the chapel porch they watch the lamps go
      out, street by street. Ilse counts heads, and then counts them again, and starts on the tea.
    </say>
  </ending>
  <ending name="flood" label="Spring tide">
    <holds name="spring-tide"/>
    <say>The paint, it is afterwards agreed, was of excellent quality.</say>
  </ending>

  <never name="crake-caught-and-gone"><fired action="crake-is-caught"/><fired action="crake-sails"/></never>
  <never name="forge-lit-on-sunday"><busy action="forge"/><time on="sunday"/></never>
</plot>
