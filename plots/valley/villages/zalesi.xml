<?xml version="1.0" encoding="UTF-8"?>
<!-- Zalesi, behind the woods: the last chance of a puppet. -->
<plot name="zalesi" version="1" label="Zalesi">
  <clock start="08:00" step="1m"/>
  <colour name="magician" shared="true">
    <field name="place" values="brod lipnice skalka zalesi"/>
    <field name="gold" max="2" initial="2"/>
    <field name="puppet" values="none own stolen"/>
  </colour>
  <container name="magician" type="actor" colour="magician" shared="true"><token with="place = 'zalesi'"/></container>
  <colour name="troupe" states="touring playing burnt" shared="true"/>
  <container name="troupe" type="actor" colour="troupe" shared="true"><token state="touring"/></container>
  <colour name="robbers" states="lurking raiding caught" shared="true"/>
  <container name="robbers" type="actor" colour="robbers" shared="true"><token state="lurking"/></container>
  <variable name="friends" max="5" shared="true"/>
  <will name="help" shared="true">Lend a hand</will>
  <will name="pay" shared="true">Open your purse</will>
  <will name="steal" shared="true">Steal a puppet</will>

  <episode name="hives" file="../episodes/raid.xml" label="The honey store">
    <with parameter="place" value="zalesi"/>
    <with parameter="prize" value="the winter’s honey"/>
    <with parameter="caught" value="80%"/>
    <with parameter="alarm">The dogs of Zalesi have been given sausage, and a handcart is backing up to
      the honey store.</with>
    <with parameter="loss">Zalesi will have nothing to sell this winter, and nothing to sweeten
      it.</with>
    <with parameter="quiet">With the robbers locked up, Zalesi has only the wasps to complain of.</with>
  </episode>

  <action name="tremor-arrives" times="1" instant="true" hidden="true">
    <ended episode="hives"/><start episode="clay-pit"/>
  </action>

  <episode name="clay-pit" file="../episodes/cave-in.xml" label="The clay pit">
    <with parameter="place" value="zalesi"/>
    <with parameter="who" value="the potter and her donkey"/>
    <with parameter="alarm">The birches of Zalesi all lean one way, and the clay pit folds in on the
      potter and her donkey.</with>
    <with parameter="joy">The donkey comes out first. The potter follows, and says that she owes you a
      jug and a favour.</with>
    <with parameter="grief">The clay of Zalesi lies as smooth as if nobody had ever dug there.</with>
  </episode>

  <action name="lamps-are-lit" times="1" instant="true" hidden="true">
    <ended episode="clay-pit"/><start episode="last-show"/>
  </action>

  <episode name="last-show" file="../episodes/show.xml" label="The play at the Green Stag">
    <with parameter="place" value="zalesi"/>
    <with parameter="curtain">At the Green Stag in Zalesi the tired troupe begins The Robber Bridegroom.
      It is the last place where you can come by a puppet.</with>
    <with parameter="insult">A charcoal burner swears that he knows the Bridegroom’s voice, and that it
      once took his horse. He climbs into the play to say so.</with>
    <with parameter="applause">The Bridegroom is hanged by his own strings, and Zalesi is
      satisfied.</with>
    <with parameter="empty">The children of Zalesi wait on the fence for the puppet wagon until they are
      fetched in.</with>
  </episode>

  <ending name="over">
    <ended episode="last-show"/>
    <say>In Zalesi the bees have left their hives, and hang in the air without a sound.</say>
  </ending>
</plot>
