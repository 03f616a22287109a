<?xml version="1.0" encoding="UTF-8"?>
<!-- Brod, at the ford: market day. -->
<plot name="brod" version="1" label="Brod">
  <clock start="08:00" step="1m"/>
  <colour name="magician" shared="true">
    <field name="place" values="brod lipnice skalka zalesi"/>
    <field name="gold" max="2" initial="2"/>
    <field name="puppet" values="none own stolen"/>
  </colour>
  <container name="magician" type="actor" colour="magician" shared="true"><token with="place = 'brod'"/></container>
  <colour name="troupe" states="touring playing burnt" shared="true"/>
  <container name="troupe" type="actor" colour="troupe" shared="true"><token state="touring"/></container>
  <colour name="robbers" states="lurking raiding caught" shared="true"/>
  <container name="robbers" type="actor" colour="robbers" shared="true"><token state="lurking"/></container>
  <variable name="friends" max="5" shared="true"/>
  <will name="help" shared="true">Lend a hand</will>
  <will name="pay" shared="true">Open your purse</will>
  <will name="steal" shared="true">Steal a puppet</will>

  <episode name="ferryman" file="../episodes/plea.xml" label="The ferryman’s rope">
    <with parameter="place" value="brod"/>
    <with parameter="request">In Brod the ferryman shows you a rope worn to three strands. A crown would
      buy a new one, and he has been too proud to say so since Easter.</with>
    <with parameter="thanks">The ferryman splices the new rope without a word. Then he asks what time
      you want him at the mine.</with>
    <with parameter="parting">The ferryman ties another knot in the old rope, and pushes off.</with>
  </episode>

  <action name="market-opens" times="1" instant="true" hidden="true">
    <ended episode="ferryman"/><start episode="matinee"/>
  </action>

  <episode name="matinee" file="../episodes/show.xml" label="The play at the Drowned Cat">
    <with parameter="place" value="brod"/>
    <with parameter="brawl" value="30%"/>
    <with parameter="curtain">At the Drowned Cat in Brod the troupe lets down the side of its wagon and
      begins The Miller and the Devil. Spare puppets are two crowns.</with>
    <with parameter="insult">The Devil has the miller of Brod’s own nose, and the miller has brought his
      sons. A bench goes over.</with>
    <with parameter="applause">The Devil is ground into flour, and Brod cheers until the swallows leave
      the rafters.</with>
  </episode>

  <action name="takings-are-counted" times="1" instant="true" hidden="true">
    <ended episode="matinee"/><start episode="toll-house"/>
  </action>

  <episode name="toll-house" file="../episodes/raid.xml" label="The toll house">
    <with parameter="place" value="brod"/>
    <with parameter="prize" value="the toll box"/>
    <with parameter="caught" value="30%"/>
    <with parameter="alarm">Five men with sooty faces are taking the shutters off the toll house in
      Brod.</with>
    <with parameter="loss">A year of Brod’s tolls goes upriver in a stolen punt.</with>
    <with parameter="quiet">The toll keeper of Brod counts his box twice, for the pleasure of it.</with>
  </episode>

  <ending name="over">
    <ended episode="toll-house"/>
    <say>Brod folds its stalls. The carts take the steep road to Skalka.</say>
  </ending>
</plot>
