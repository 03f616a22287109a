<plot version="2">
  <variable name="n" max="9"/>
  <variable name="door" values="shut open"/>
  <container name="bag"><token token="apple"/></container>
  <value name="n" is="1"/> <!--~ error: there is a variable or a value `n` already (choose another name) -->
  <value name="loop" is="loop + 1"/> <!--~ error: the value `loop` is part of itself (loop uses loop) -->
  <action name="a"><if test="loop"/></action>
  <action name="b"><if test="door == 'opne'"/></action> <!--~ error: `door` cannot be `opne` (did you mean `open`?) -->
  <action name="c"><if test="count(bga)"/></action> <!--~ error: no container `bga` (did you mean `bag`?) -->
  <action name="d"><if test="count(bag, 'aple')"/></action> <!--~ error: no token in `bag` is ever `aple` (did you mean `apple`?) -->
  <action name="e"><if test="count()"/></action> <!--~ error: expected a container, found `)` (such as count(bag), count(bag, 'apple') or count(beds where water gt 0)) -->
  <action name="f"><if test="uniform(1, 6) gt 3"/></action> <!--~ error: a number is drawn only in a <set> (set a variable to it, and use that here) -->
  <action name="g"><set variable="door" to="uniform(6, 1)"/></action> <!--~ error: `uniform(6, 1)` has its bounds out of order (write uniform(1, 6)) -->
  <action name="h"><set variable="door" to="uniform(6)"/></action> <!--~ error: expected `,`, found `)` (a draw looks like uniform(1, 20)) -->
  <action name="i"><set variable="door" to="uniform(1, 99999)"/></action> <!--~ error: an action makes at most 4 draws, which can fall in at most 10000 ways together (draw from a narrower range and multiply, or share the draws among actions) -->
  <action name="j"><set variable="door" to="uniform(0, 1)"/><require test="door"/></action> <!--~ error: a <require> cannot come after a draw (move it before the <set> that draws, or use <when>) -->
  <action name="k"><set variable="door" to="1"/><set variable="door" to="uniform(0, door)"/></action> <!--~ error: `door` bounds this draw, and is set earlier in the action (draw first) -->
  <action name="l"><take from="bag"/><require test="count(bag)"/></action> <!--~ error: an action whose body counts tokens that it takes has no <require> (use an <if>) -->
  <action name="m"><say>You have {door coins.</say></action> <!--~ error: this `{` is never closed (a value is shown as {coins}; for a brace itself, write `{{`) -->
  <action name="o"><say>It is
    {dor}.</say></action> <!--~ error: no variable `dor` (did you mean `door`?) -->
  <action name="p"><say>{door: a | b | c}</say></action> <!--~ error: a test in braces has two texts to choose from (for a third, put another test in the second: {a: one | {b: two | three}}) -->
</plot>
