<?xml version="1.0" encoding="UTF-8"?>
<!-- Skalka, on the crag. The widow asks while her son is trapped, and stops if he is lost. -->
<plot name="skalka" version="1" label="Skalka">
  <clock start="08:00" step="1m"/>
  <colour name="magician" shared="true">
    <field name="place" values="brod lipnice skalka zalesi"/>
    <field name="gold" max="2" initial="2"/>
    <field name="puppet" values="none own stolen"/>
  </colour>
  <container name="magician" type="actor" colour="magician" shared="true"><token with="place = 'skalka'"/></container>
  <colour name="troupe" states="touring playing burnt" shared="true"/>
  <container name="troupe" type="actor" colour="troupe" shared="true"><token state="touring"/></container>
  <variable name="friends" max="5" shared="true"/>
  <will name="help" shared="true">Lend a hand</will>
  <will name="pay" shared="true">Open your purse</will>
  <will name="steal" shared="true">Steal a puppet</will>

  <episode name="deep-level" file="../episodes/cave-in.xml" label="The Deep Level">
    <with parameter="place" value="skalka"/>
    <with parameter="who" value="young Ondra"/>
    <with parameter="air" value="40m"/>
    <with parameter="alarm">In Skalka the winding rope goes slack. Young Ondra is on the Deep Level, and
      the water is rising.</with>
    <with parameter="joy">Ondra comes up in the bucket, blue with cold. He says that something down
      there was breathing, very slowly.</with>
    <with parameter="grief">The bucket comes up in Skalka with nothing in it but water and a cap.</with>
  </episode>

  <episode name="widow" file="../episodes/plea.xml" label="The widow">
    <with parameter="place" value="skalka"/>
    <with parameter="patience" value="1h20m"/>
    <with parameter="request">Ondra’s mother is going from door to door in Skalka. The doctor will not
      climb the hill for less than a crown.</with>
    <with parameter="thanks">The doctor is sent for. Ondra’s mother holds your sleeve a moment longer
      than she means to.</with>
    <with parameter="parting">Ondra’s mother boils onions in milk, and hopes that it will do.</with>
  </episode>

  <action name="no-need-of-a-doctor" times="1">
    <ended episode="deep-level" ending="lost"/><running episode="widow"/>
    <cancel episode="widow"/>
    <say>Someone goes to tell Ondra’s mother that she can stop knocking.</say>
  </action>
  <action name="pub-fills" times="1" instant="true" hidden="true">
    <ended episode="deep-level"/><ended episode="widow"/><start episode="benefit"/>
  </action>

  <episode name="benefit" file="../episodes/show.xml" label="The play at the Pick and Candle">
    <with parameter="place" value="skalka"/>
    <with parameter="brawl" value="70%"/>
    <with parameter="curtain">The troupe sets up at the Pick and Candle in Skalka, and unwisely chooses
      The Merry Miner. Puppets are still two crowns.</with>
    <with parameter="insult">The Merry Miner sings that the pit is as safe as his bed. Skalka rises from
      its benches as one man.</with>
    <with parameter="applause">Skalka watches the play in silence, and then quietly fills the
      hat.</with>
    <with parameter="empty">They have cleared a space for the puppets in Skalka. A smell of smoke comes
      up the road instead.</with>
  </episode>

  <ending name="over">
    <ended episode="benefit"/>
    <say>Skalka puts up its shutters. The crag has begun to hum.</say>
  </ending>
</plot>
