<?xml version="1.0" encoding="UTF-8"?>
<!-- Lipnice, under the lime trees: the first place to feel the King turn over. -->
<plot name="lipnice" version="1" label="Lipnice">
  <clock start="08:00" step="1m"/>
  <colour name="magician" shared="true">
    <field name="place" values="brod lipnice skalka zalesi"/>
    <field name="gold" max="2" initial="2"/>
    <field name="puppet" values="none own stolen"/>
  </colour>
  <container name="magician" type="actor" colour="magician" shared="true"><token with="place = 'lipnice'"/></container>
  <colour name="robbers" states="lurking raiding caught" shared="true"/>
  <container name="robbers" type="actor" colour="robbers" shared="true"><token state="lurking"/></container>
  <variable name="friends" max="5" shared="true"/>
  <will name="help" shared="true">Lend a hand</will>
  <will name="pay" shared="true">Open your purse</will>

  <episode name="old-adit" file="../episodes/cave-in.xml" label="The Old Adit">
    <with parameter="place" value="lipnice"/>
    <with parameter="who" value="the Novak brothers"/>
    <with parameter="alarm">The ground shrugs. Over in Lipnice the Old Adit closes like a mouth, with
      both Novak brothers inside.</with>
    <with parameter="joy">The Novaks crawl out, already arguing over whose fault it was. Their mother
      hits them both and kisses you.</with>
    <with parameter="grief">In Lipnice they stop digging. Mother Novak goes home and takes two plates
      off the table.</with>
  </episode>

  <action name="houses-stand-empty" times="1" instant="true" hidden="true">
    <ended episode="old-adit"/><start episode="chapel"/>
  </action>

  <episode name="chapel" file="../episodes/raid.xml" label="The chapel">
    <with parameter="place" value="lipnice"/>
    <with parameter="prize" value="Saint Barbara’s silver lamp"/>
    <with parameter="alarm">All Lipnice is still at the pithead, and someone is breaking the chapel
      window.</with>
    <with parameter="loss">Saint Barbara of Lipnice stands in the dark, holding out an empty
      hook.</with>
    <with parameter="quiet">The chapel of Lipnice stands open all morning, and only a hen goes
      in.</with>
  </episode>

  <action name="school-lets-out" times="1" instant="true" hidden="true">
    <ended episode="chapel"/><start episode="bell-girl"/>
  </action>

  <episode name="bell-girl" file="../episodes/plea.xml" label="The bell-ringer’s girl">
    <with parameter="place" value="lipnice"/>
    <with parameter="request">In Lipnice the bell-ringer’s girl says that she knows the lullaby, all
      nine verses. She would come tonight if she had shoes. Shoes are a crown.</with>
    <with parameter="thanks">She walks up and down Lipnice in the new shoes, teaching the verses to
      anyone who stands still.</with>
    <with parameter="parting">The bell-ringer’s girl is called in to mind the baby.</with>
  </episode>

  <ending name="over">
    <ended episode="bell-girl"/>
    <say>The dust settles on Lipnice. The tremor moves off east, towards the woods of Zalesi.</say>
  </ending>
</plot>
