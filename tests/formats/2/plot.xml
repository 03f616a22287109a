<plot name="inn" version="1" stage="final">
  <world><event name="knock"/><fact name="dark"/></world>
  <colour name="guest" states="waiting served"><field name="thirst" max="3"/></colour>
  <variable name="gold" max="20" initial="12"/>
  <will name="pay"/>
  <container name="bar"><token token="ann" state="waiting" with="thirst = 2"/></container>
  <container name="cellar"><generate times="1"><time reached="2"/><put/></generate></container>
  <action name="bell" times="1"><time reached="uniform(40, 50)"/></action>
  <action name="open"><event name="knock"/><fact name="dark"/><say>Who is there?</say></action>
  <action name="serve"><move from="bar" state="waiting" age="uniform(10, 30)" becomes="served"/></action>
  <action name="settle">
    <will name="pay"/><take from="bar" state="served"/><set variable="gold" to="gold + 1"/>
  </action>
  <ending name="paid"><fired action="bell"/><if test="gold == 13"/></ending>
</plot>
