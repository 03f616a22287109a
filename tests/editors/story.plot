plot story
will dig
variable coins 0..9
episode mine from parts/rescue.xml

action reward, once
  ended mine with saved
  coins += 2
  > 🎭 You have {coins} coins.

action gloat, once
  coins > 5

ending rich
  coins >= 2

ending famous
  after gloat

ending poor
  ended mine with lost
