<plot name="market" version="2">
  <clock start="08:00" step="10m"/>
  <list name="crops">
    <item name="wheat" price="2" label="wheat"/>
    <item name="rye" price="3" label="dark rye"/>
  </list>
  <variable name="coins" max="50"/>
  <variable name="roll" max="6"/>
  <variable name="stall" values="shut open" initial="open"/>
  <value name="stock" is="count(cart)"/>
  <container name="cart"><for each="crop" in="crops"><token token="$crop"/></for></container>
  <container name="miller" label="The miller" intended="never-filled"/>
  <test name="trading"><if test="stall == 'open'"/><time before="12:00"/></test>

  <for each="crop" in="crops">
    <will name="sell-$crop">Sell the $crop.label</will>
    <action name="sell-$crop">
      <will name="sell-$crop"/>
      <holds name="trading"/>
      <take from="cart" token="$crop"/>
      <set variable="roll" to="uniform(1, 6)"/>
      <set variable="coins" to="coins + $crop.price + roll / 6"/>
      <say speaker="miller" tags="gruff">
        I'll take the *$crop.label*.

        That leaves you {stock} {stock == 1: sack | sacks}.
      </say>
    </action>
  </for>

  <ending name="lucky"><if test="stock == 0 and coins == 7"/></ending>
  <ending name="sold"><if test="stock == 0"/><say>By {time} you have **{coins} coins**.</say></ending>
  <ending name="late"><not><holds name="trading"/></not></ending>
</plot>
