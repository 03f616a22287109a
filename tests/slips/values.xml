<plot version="1" firing="some"> <!--~ error: `firing` cannot be `some` (expected `all` or `one`) -->
  <variable name="gold" max="9" initial="12"/> <!--~ error: `initial` is not from 0 to 9 -->
  <container name="inn"><token/></container>
  <action name="wait" times="-1"> <!--~ error: `times` is a whole number from 1 up, not `-1` -->
    <time reached="16:75"/> <!--~ error: `16:75` is not a duration (90s, 30m, 1h30m, 2d, a number of steps) or a time (16:00) -->
    <time reached="uniform(17:00, 16:00)"/> <!--~ error: these are out of order (the smallest comes first) -->
    <time before="gaussian(16:00, 5m)"/> <!--~ error: no distribution `gaussian` (expected `exponential`, `normal`, `triangular` or `uniform`) -->
    <has in="inn" age="ten minutes"/> <!--~ error: `ten minutes` is not a duration (90s, 30m, 1h30m, 2d, a number of steps) or a time (16:00) -->
    <chance p="30"/> <!--~ error: `p` is from 0 to 1, not `30` (did you mean `30%`?) -->
    <chance p="0,5"/> <!--~ error: `p` is a probability from 0 to 1, not `0,5` (write a decimal point, and no thousands separator) -->
    <if test="gold = 3"/> <!--~ error: expected an operator, found `=` (compare with `==`) -->
    <if test="(gold > 3"/> <!--~ error: expected `)`, but the expression ends here (the operators are * / % + - == != < <= > >= lt le gt ge not and or) -->
  </action>
</plot>
