plot starter

// The story moves in steps, here of one minute each.
clock from 21:00, step 1m

// Where people can be, and how long the walk is. The player can walk to any place that is not private.
place kitchen "the kitchen", phrase "in the kitchen"
place door "the door": 1m from kitchen, private
place lane "the lane": 5m from door, private

player you at kitchen
person stranger "The stranger" at lane

// An action happens by itself, as soon as all its tests hold. Here luck picks the time.
action knock, once
  from uniform(21:05, 21:15)
  send stranger to door at once
  > Someone knocks.

// A choice is on offer while all its tests hold.
choice let-in "Let him in", once
  stranger at door
  send stranger to kitchen
  > stranger: Bless you. It is no night to be out.

action give-up, once
  stranger at door
  from 21:30
  send stranger to lane
  > The knocking stops.

// The first ending that holds ends the story.
ending company
  you with stranger

ending alone
  after give-up
