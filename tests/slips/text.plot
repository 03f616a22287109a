plot slips
variable coins 0..9
variable mood: wary, warm
variable gold  //~ error: this variable has no range (give it one, as in `0..10`, or name its values, as in `: shut, open`)
container bag
places inn, farm: 10m apart
player you at inn
person ilse at inn
person tam at farm
daily 08:00 farm  //~ error: this line stands outside any person (indent it under a `person`)
chioce sweep "Sweep"  //~ error: no line here starts with `chioce` (did you mean `choice`?)
  coins += 1
coins += 1  //~ error: this line stands outside any action (indent it under an `action`, a `choice` or an `ending`)
> Once upon a time.  //~ error: no text for the reader can stand here (indent it under an `action`, a `choice` or an `ending`. For an opening, write `action opening, once`)
VAR met = false  //~ error: a line cannot start with `VAR` (write `variable coins 0..100 = 30`, or `variable met = false`)
=== market ===  //~ error: a line cannot start with `==` (there are no knots. Write an `action` or a `choice`, and under it the tests that say when it happens)

choice ask, takes uniform(1m, 2m  //~ error: this `(` is not closed on its line
  you at inn

choice Ask about it  //~ error: `about` does not belong here (a name is one word, and a label stands in quotes: write it like `choice sweep "Sweep the yard", once, takes 30m`)
  you at inn

action one, onec  //~ error: `onec` does not belong here (did you mean `once`?)
  bag has key and coins > 1 or after sweep  //~ error: these tests are joined both by `and` and by `or` (write `any` or `all`, and indent a test to a line under it)
  mood is warm  //~ error: `mood` is a variable, and `is` tests a container (write `mood == 'warm'`)
  ilse at inn, tam at farm  //~ error: `tam` does not belong here (give each test and each consequence a line of its own)
  with ilse and tam  //~ error: this does not say who is with them (write `ilse with tam`, with the played person's name first if they are there too)
  until 18:00  //~ error: `until` could mean two things here (write `takes until 06:00` for how long it lasts, or `before 06:00` for when it can begin)
  at 18:00  //~ error: `18:00` is a time, and `at` takes a place (write `from 18:00` for then or later, or `time == 18:00` for that moment of each day)
  Ilse says hello.  //~ error: this line is no statement (text for the reader starts with `>`, as in `> ilse: Come in.`)
  ilse: Hello  //~ error: this line is no statement (text for the reader starts with `>`, as in `> ilse: Come in.`)
  -> two  //~ error: a line cannot start with `->` (nothing jumps. Every action waits for its own tests, so write `after THIS` in what comes next, or in an `ending`)
  * [Go on]  //~ error: a line cannot start with `*` (a choice is declared by itself, with no indentation: `choice NAME "What the player sees"`. The tests under it say when it is on offer)
  take key from  //~ error: this line ends too soon (write it like `take key from bag` or `take 2 from pond, aged 10m`)
  take key frm bag  //~ error: `frm` does not belong here (did you mean `from`?)
  move key from bag, from bag  //~ error: `from` is given twice
  variable x 0..1  //~ error: this line cannot stand inside another (remove its indentation)

action more
  you have key  //~ error: `you` is a person, and has no tokens and no states (keep what they carry in a container, as in `pocket has key`, and how they are in a variable)
  mood = warm  //~ error: `warm` is a variable's value, and stands in quotes (did you mean `'warm'`?)
  20m after sweep  //~ error: a test cannot count from an action (test `after sweep`, and give this action `takes 20m`)
  sweep  //~ error: no test or variable `sweep` (for an action or a choice that has happened, write `after sweep`)
  bag has key and ilse sleeps at  //~ error: this line is no statement (a test looks like `ilse at inn`, `bag has key`, `coins >= 5` or `after ACTION`. Text for the reader starts with `>`)
  when coins > 1: coins +=  //~ error: one expression must follow the sign (such as `coins += 10` or `coins -= 2 * price`)
  > Gone. -> END  //~ error: nothing jumps, so this `->` would be told as text (remove it. A story stops when the tests of an `ending` hold)
  50% won
    take key from bag  //~ error: this line cannot stand under `outcome` (it has no tests, and cannot `take` or `move`, which might fail. Use `clear key from bag` and `put`)
  else lost

never both: at inn, coins is  //~ error: this line ends too soon (write it like `bag has key`, `bag has 2 apple` or `door is open`)

action two
  if bag has key
    > It fits.  //~ error: this line is indented under one that holds no such lines (an `if` that holds lines is a `when`, and only an expression can stand here, such as `coins >= 5` or `count(bag, 'key') > 0`. For any other test, write two actions or choices)
  when ilse at inn  //~ error: `at` does not belong here (only an expression can stand here, such as `coins >= 5` or `count(bag, 'key') > 0`. For any other test, write two actions or choices)
    > Hello.
  when coins > 1
    put key into bag  //~ error: this line cannot stand under `when` (it holds lines of text and changes to variables. For this, write another action or choice that has the test)
  > Thank you.
    coins -= 1  //~ error: this line is indented as more of the text above it (line it up with the `>` above. If it is text, join it to the line before)
  else  //~ error: this `else` follows no `when` (line it up with its `when`. The last outcome has a name, as in `else lost`)
    > No.

action three
    after sweeep  //~ error: no action `sweeep` (did you mean `sweep`?)
  after one  //~ error: this line is indented less than the one above, and lines up with none before that (indent the lines of one block alike)
  coins == 1
  takes 5m
  takes 6m  //~ error: `takes` is given twice

ending end
	after one
  after two  //~ error: where this line belongs depends on how wide a tab is (indent the lines of one block with tabs or with spaces, not with both)
  coins += 1  //~ error: this line cannot stand under `ending` (put it in an action)
