<plot version="2">
  <list name="crops"><item name="wheat" price="2"/><item name="rye"/></list>
  <for each="crop" in="crop5"><will name="$crop"/></for> <!--~ error: no list `crop5` (did you mean `crops`?) -->
  <for each="crop" in="crops"><will name="$crop.price"/></for> <!--~ error: the item `rye` has no `price` (give its <item> price="…"; for its name and a dot, write ${crop}.price) -->
  <for each="crop" in="wheat, rye"/> <!--~ error: items have only spaces between them (remove the commas) -->
  <for each="crop" in="rye rye"/> <!--~ error: `rye` is listed twice -->
  <for each="n" in="5..1"/> <!--~ error: `5..1` runs backwards (write 1..5) -->
  <for each="crops" in="a b"/> <!--~ error: `$crops` stands for something else here (choose another name) -->
  <for each="n" in="a b"><parameter name="p"/></for> <!--~ error: a <parameter> cannot be repeated (it belongs directly in <plot>) -->
  <will name="w" intended="unusd"/> <!--~ error: no warning is called `unusd` (did you mean `unused`?) -->
</plot>
