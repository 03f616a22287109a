plot mill
clock from 23:30, step 1m

variable coins "Coins" 0..30 = 0
variable door: shut, open
variable hero: man, woman

places inn, mill: 5m apart
place mill "the mill"
player you at inn
person miller "The miller" at mill

choice sell "Sell a sack", takes 2m
  you with miller at mill
  before day 2 00:30
  coins += 1
  > miller: I'll take the *lot*. #gruff #line:sell.lot
  > You counted {coins} {coins == 1: coin | coins}. #line:sell.count

action unbar, once, instant
  coins >= 5
  door = 'open'
  > "Old Tam": The door is {door} at {time}. #line:unbar

ending dawn "Dawn"
  from day 2 05:00
  > - Is that the sun? #line:dawn
