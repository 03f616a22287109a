/* Nearly every spelling of the text form.
   market.xml is the same plot, and is never written again either. */
plot market "Market Day"
clock from 08:00, step 5m, on friday

parameter patience = 30m
variable coins 0..99 = 12  // in pence
variable mood: hostile, wary, warm = wary
variable met = false
value wealth = coins + 5 * count(bag, 'gem')
wait dusk lasts uniform(18:00, 19:00)
list wares
  item apple: price 2, label "an apple"
  item gem: price 9, label "a ""gem"""

colour fruit: green, ripe
  field size 1..3 = 2
container bag
container tree, colour fruit
  3 tokens green with size = 1
  token ripe
  consume ripen
    move green -> ripe, aged $patience

places square, inn: 10m apart
place farm "the farm": 1h from square, private, phrase "on the farm"
place well
road between inn and well: 5m
road well -> square: 5m
  coins >= 1

player you at square
person ilse "Ilse"
  daily 08:00 inn, 12:00 square,
      14:00 inn
  on saturday, sunday 16:00 well
person tam at inn

test open
  daily from 08:00 to 18:00
will whistle "Whistle"

for ware in wares
  choice buy-$ware "Buy $ware.label", twice
    open
    you at square or inn
    coins >= $ware.price
    coins -= $ware.price
    put $ware into bag

choice confide "Ask about the letter", once
  you with ilse, tam at inn
  bag has apple and not met
  after buy-apple, before day 2 20:00
  takes 10m
  ~ met = true
  mood = "warm"
  ilse is at well from 15:00 to 15:30
  > ilse: Not here. #quiet
  if wealth > 10
    > You feel rich.

      Rich enough, with {coins} {coins == 1: penny | pence}.
  else when mood == 'warm'
    > (at inn) Tam looks away.
  else
    > Warning\: you are poor.

choice pick "Pick fruit", takes until 17:00
  tree is ripe or before dusk
  while
    ilse is not at farm
  interrupted
    coins++
  take ripe from tree where size > 1
  80% kept
    put 2 apple into bag
  else dropped

action whistle, by you and tam, 3 times
  will whistle
  before confide
  bag is empty
  send tam to farm at once
  every green in tree with size = size + 1

ending friends
  met
  you with ilse at well
ending night: from 22:00
never twice-picked
  after pick, 2 times

player whistler: whistle 10%

containers crumbs, bin
actor miller: green, 2 tokens ripe
action mill, once
  miller green -> ripe
  put 2 crumbs
action sweep
  take crumbs aged 1h
  move crumbs to bin
