// The story of docs/tutorial.md, as it is when its first test is saved.
plot riders
clock from 21:00, step 1m

place kitchen "the kitchen", phrase "in the kitchen"
place door "the door": 1m from kitchen, private
place lane "the lane": 5m from door, private
place cellar "the cellar": 1m from kitchen, private

player you at kitchen
person stranger "The stranger" at lane
person captain "The captain" at lane

variable trust 0..2

action knock, once
  from uniform(21:05, 21:15)
  send stranger to door at once
  > Someone knocks.

choice let-in "Let him in", once
  stranger at door
  send stranger to kitchen
  > stranger: Bless you. It is no night to be out.

action give-up, once
  stranger at door
  from 21:30
  send stranger to lane
  > The knocking stops.

choice feed "Warm up the soup", once, takes 10m
  you with stranger
  trust += 1
  > He eats like someone who has been running since noon.

choice hide "Hide him in the cellar", once
  you with stranger
  trust >= 1
  send stranger to cellar
  > stranger: They will hang you too, you know.

action riders-come, once, takes 15m
  after let-in
  send captain to kitchen at once
  > captain: We have followed some footprints to your door.

ending saved
  captain at kitchen
  stranger at cellar
  > He counts two bowls and one of you, and lets it pass.

ending caught
  captain with stranger at kitchen

ending alone
  after give-up
