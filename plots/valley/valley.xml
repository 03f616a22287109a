<?xml version="1.0" encoding="UTF-8"?>
<!-- One day in four mining villages. Two are astir at any time, and the magician can be in only one.
     Each village is a file of three episodes, made from the four templates in episodes/. -->
<plot name="valley" version="1" label="The King Under the Valley">
  <clock start="08:00" step="1m"/>

  <colour name="magician">
    <field name="place" values="brod lipnice skalka zalesi"/>
    <field name="gold" max="2" initial="2"/>
    <field name="puppet" values="none own stolen"/>
  </colour>
  <colour name="troupe" states="touring playing burnt"/>
  <colour name="robbers" states="lurking raiding caught"/>
  <colour name="night" states="far near sung entered left missed"/>
  <variable name="friends" max="5" label="Friends who will come tonight"/>

  <container name="magician" type="actor" colour="magician"><token/></container>
  <container name="troupe" type="actor" colour="troupe"><token state="touring"/></container>
  <container name="robbers" type="actor" colour="robbers"><token state="lurking"/></container>
  <container name="night" colour="night"><token state="far"/></container>

  <will name="brod">Walk to Brod</will>
  <will name="lipnice">Walk to Lipnice</will>
  <will name="skalka">Walk to Skalka</will>
  <will name="zalesi">Walk to Zalesi</will>
  <will name="help">Lend a hand</will>
  <will name="pay">Open your purse</will>
  <will name="steal">Steal a puppet</will>
  <will name="sing">Sing the lullaby</will>
  <will name="descend">Go down to the King</will>
  <will name="flee">Leave the valley</will>

  <episode name="brod" file="villages/brod.xml"/>
  <episode name="lipnice" file="villages/lipnice.xml"/>
  <episode name="skalka" file="villages/skalka.xml"/>
  <episode name="zalesi" file="villages/zalesi.xml"/>

  <!-- The day -->
  <action name="morning" times="1">
    <start episode="brod"/><start episode="lipnice"/>
    <say>A King sleeps under this valley, and four villages have dug for silver in his blankets. Once in
      a hundred years he stirs, and must be sung to sleep by his Nursemaid. She is long dead, but he has
      never been able to tell her from a puppet.</say>
    <say>He will wake tonight. You are the valley’s only magician, you are standing in Brod, and you
      have two crowns, no puppet and no friends. The song needs a chorus of five.</say>
  </action>
  <action name="skalka-stirs" times="1"><ended episode="brod"/><start episode="skalka"/></action>
  <action name="zalesi-stirs" times="1"><ended episode="lipnice"/><start episode="zalesi"/></action>

  <action name="walk-to-brod">
    <will name="brod"/><running episode="brod"/>
    <move from="magician" where="place != 'brod'" with="place = 'brod'"/>
    <say>You follow the river down to Brod.</say>
  </action>
  <action name="walk-to-lipnice">
    <will name="lipnice"/><running episode="lipnice"/>
    <move from="magician" where="place != 'lipnice'" with="place = 'lipnice'"/>
    <say>You take the avenue of limes to Lipnice.</say>
  </action>
  <action name="walk-to-skalka">
    <will name="skalka"/><running episode="skalka"/>
    <move from="magician" where="place != 'skalka'" with="place = 'skalka'"/>
    <say>You climb to Skalka, and arrive with no breath for spells.</say>
  </action>
  <action name="walk-to-zalesi">
    <will name="zalesi"/><running episode="zalesi"/>
    <move from="magician" where="place != 'zalesi'" with="place = 'zalesi'"/>
    <say>You go through the birches to Zalesi.</say>
  </action>

  <!-- The night -->
  <action name="king-stirs">
    <ended episode="skalka"/><ended episode="zalesi"/>
    <move from="night" state="far" becomes="near"/>
    <say>The sky goes dark hours early. At the oldest shaft, where the four roads meet, warm air is
      going in and out. You have an hour: sing, go down to him, or go away.</say>
  </action>
  <action name="sing" priority="1"><will name="sing"/><move from="night" state="near" becomes="sung"/></action>
  <action name="descend" priority="1"><will name="descend"/><move from="night" state="near" becomes="entered"/></action>
  <action name="flee" priority="1"><will name="flee"/><move from="night" state="near" becomes="left"/></action>
  <action name="hour-passes"><move from="night" state="near" age="1h" becomes="missed"/></action>

  <ending name="false-nurse" label="The false nurse">
    <has in="night" state="sung"/><has in="magician" where="puppet == 'stolen'"/>
    <say>The Nursemaid opens her wooden mouth and tells the King how you came by her. He laughs until
      the chimneys fall, and goes to sleep in a good mood. You have had strings on your wrists ever
      since. Most days nobody pulls them.</say>
  </ending>
  <ending name="lullaby" label="A hundred years">
    <has in="night" state="sung"/><has in="magician" where="puppet == 'own'"/><if test="friends == 5"/>
    <say>Lanterns come down all four roads. The Nursemaid leans over the shaft, the valley sings behind
      her, and in the ninth verse something enormous sighs and turns its face to the wall. Nobody now
      living will hear from him again.</say>
  </ending>
  <ending name="short-sleep" label="A year and a day">
    <has in="night" state="sung"/><has in="magician" where="puppet == 'own'"/>
    <say>The Nursemaid does her best, but the chorus is thin and he has heard better. He dozes. It will
      hold for a year, perhaps. In the morning you set about learning people’s names.</say>
  </ending>
  <ending name="chorus" label="The valley’s own voice">
    <has in="night" state="sung"/><if test="friends == 5"/>
    <say>You have no puppet, so the valley sings as itself. The King knows at once that this is not his
      nurse. He listens all the same, and asks who they are. By dawn there is a treaty: no digging below
      the ninth level, and a song every midwinter.</say>
  </ending>
  <ending name="one-voice" label="One voice">
    <has in="night" state="sung"/>
    <say>You sing with empty hands and too few behind you. He hears you out politely, and gets up. The
      four villages are a lake now, but the song gave everyone time to reach the hills.</say>
  </ending>
  <ending name="keeper" label="The new nursemaid">
    <has in="night" state="entered"/>
    <say>You hang your hat on the windlass and climb down. He is smaller than you expected, and afraid
      of the dark. The valley has not shaken since, and miners on the deep levels sometimes hear a woman
      turning pages.</say>
  </ending>
  <ending name="far-away" label="The road over the pass">
    <has in="night" state="left"/>
    <say>You are at the top of the pass when the bells begin, all four at once. You do not turn round.
      In the next country you say that you are a weaver.</say>
  </ending>
  <ending name="waking" label="The King wakes">
    <has in="night" state="missed"/>
    <say>He calls for his nurse, twice, and nobody answers. Then he sits up, with the valley still on
      his knees.</say>
  </ending>

  <never name="play-after-fire">
    <has in="troupe" state="burnt"/>
    <any><has in="skalka.benefit.crowd" state="watching"/><has in="zalesi.last-show.crowd" state="watching"/></any>
  </never>

  <player name="neighbour" label="Hurries about, and helps whoever is there">
    <will name="brod" p="0.3"/><will name="lipnice" p="0.3"/><will name="skalka" p="0.3"/><will name="zalesi" p="0.3"/>
    <will name="help" p="0.9"/><will name="pay" p="0.7"/><will name="sing" p="0.9"/>
  </player>
</plot>
