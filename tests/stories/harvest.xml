<!-- One summer of 28 days at Thistledown Farm: eight beds, a shop with hours, a cave, and the fair
     on day 24. Crops grow at dawn if they were watered. -->
<plot name="harvest" version="2">
  <clock start="06:00" step="10m"/>
  <list name="crops">
    <item name="turnip" days="4" cost="20" price="60" sold="1-1000"/>
    <item name="berry" days="8" cost="100" price="400" sold="1-1000"/>
    <item name="melon" days="12" cost="150" price="700" sold="1-1000"/>
    <item name="pumpkin" days="13" cost="250" price="1200" sold="12-13"/>
  </list>
  <colour name="bed">
    <field name="crop" values="none turnip berry melon pumpkin"/>
    <field name="days" max="13"/>
    <field name="wet" max="1"/>
  </colour>
  <container name="beds" colour="bed"><token count="8"/></container>
  <variable name="gold" max="5000" initial="300"/>
  <variable name="energy" max="100" initial="100"/>

  <person name="farmer" at="home" played="true"/>
  <places names="home field" apart="10m"/>
  <place name="town" from="home" takes="40m"/>
  <place name="cave" from="field" takes="30m"/>
  <road between="cave field" takes="30m" one-way="true">
    <if test="energy ge 10"/>
    <set variable="energy" to="energy - 10"/>
  </road>
  <test name="in-the-shop"><at place="town"/><time reached="09:00" before="17:00" daily="true"/></test>

  <!-- The day -->
  <action name="dawn">
    <if test="time == 06:00"/>
    <every in="beds" where="wet == 1" with="days = days + 1, wet = 0"/>
  </action>
  <choice name="go-to-bed" label="Go to bed" until="06:00">
    <at place="home"/>
    <time reached="17:00" before="02:00" daily="true"/>
    <set variable="energy" to="100"/>
  </choice>
  <action name="pass-out" who="farmer" until="06:00" priority="1">
    <at place="home field town"/>
    <time reached="02:00" before="06:00" daily="true"/>
    <send to="home" at-once="true"/>
    <set variable="gold" to="gold - 50"/>
    <set variable="energy" to="100"/>
    <say>A neighbour has carried you to bed.</say>
  </action>

  <!-- The work -->
  <choice name="swing-pick" label="Swing the pick" takes="30m">
    <at place="cave"/>
    <if test="energy ge 8"/>
    <set variable="energy" to="energy - 8"/>
    <outcome name="copper" p="30%"><set variable="gold" to="gold + 15"/></outcome>
    <outcome name="garnet" p="5%"><set variable="gold" to="gold + 80"/></outcome>
    <outcome name="rubble"/>
  </choice>
  <choice name="eat-turnip" label="Eat a turnip">
    <if test="turnip_crop ge 1"/>
    <set variable="turnip_crop" to="turnip_crop - 1"/>
    <set variable="energy" to="energy + 25"/>
  </choice>
  <choice name="water" label="Water a bed">
    <at place="field"/>
    <if test="energy ge 4"/>
    <move from="beds" where="crop != 'none' and wet == 0" with="wet = 1"/>
    <set variable="energy" to="energy - 4"/>
  </choice>

  <for each="crop" in="crops">
    <variable name="${crop}_seeds" max="20"/>
    <variable name="${crop}_crop" max="40"/>
    <choice name="buy-$crop-seed" label="Buy $crop seed">
      <holds name="in-the-shop"/>
      <time days="$crop.sold"/>
      <if test="gold ge $crop.cost and ${crop}_seeds lt 20"/>
      <set variable="gold" to="gold - $crop.cost"/>
      <set variable="${crop}_seeds" to="${crop}_seeds + 1"/>
    </choice>
    <choice name="plant-$crop" label="Plant a $crop">
      <at place="field"/>
      <if test="${crop}_seeds ge 1 and energy ge 6"/>
      <move from="beds" where="crop == 'none'" with="crop = '$crop', days = 0, wet = 0"/>
      <set variable="energy" to="energy - 6"/>
      <set variable="${crop}_seeds" to="${crop}_seeds - 1"/>
    </choice>
    <choice name="pick-$crop" label="Pick a $crop">
      <at place="field"/>
      <if test="energy ge 2"/>
      <move from="beds" where="crop == '$crop' and days ge $crop.days" with="crop = 'none', days = 0, wet = 0"/>
      <set variable="energy" to="energy - 2"/>
      <set variable="${crop}_crop" to="${crop}_crop + 1"/>
    </choice>
    <choice name="sell-$crop" label="Sell a $crop">
      <holds name="in-the-shop"/>
      <if test="${crop}_crop ge 1"/>
      <set variable="gold" to="gold + $crop.price"/>
      <set variable="${crop}_crop" to="${crop}_crop - 1"/>
    </choice>
  </for>

  <!-- The fair and the land office -->
  <for each="crop" in="melon pumpkin">
    <choice name="show-$crop" label="Show a $crop">
      <at place="town"/>
      <time days="24" reached="10:00" before="16:00"/>
      <if test="${crop}_crop ge 1"/>
    </choice>
  </for>
  <choice name="buy-the-deed" label="Buy the deed">
    <holds name="in-the-shop"/>
    <if test="gold ge 5000"/>
    <set variable="gold" to="gold - 5000"/>
  </choice>
  <choice name="hand-back-the-keys" label="Hand back the keys">
    <holds name="in-the-shop"/>
    <if test="day ge 8"/>
  </choice>

  <ending name="grand-champion"><fired action="show-pumpkin"/></ending>
  <ending name="blue-ribbon"><fired action="show-melon"/></ending>
  <ending name="landowner"><fired action="buy-the-deed"/></ending>
  <ending name="back-to-the-city"><fired action="hand-back-the-keys"/></ending>
  <ending name="autumn">
    <time reached="day 29 02:00"/>
    <any><busy action="go-to-bed"/><busy action="pass-out"/></any>
  </ending>
  <never name="melon-before-day-13"><if test="melon_crop ge 1"/><time before="day 13 06:00"/></never>
  <never name="pumpkin-in-summer"><if test="pumpkin_crop ge 1"/><time before="day 29 02:00"/></never>
</plot>
