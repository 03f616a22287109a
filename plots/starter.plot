plot starter

// The story moves in steps, here of one minute each.
clock from 21:00, step 1m

// Where people can be, and how long the walk is. The player cannot go to a private place.
place kitchen "the kitchen"
place porch "the porch": 1m from kitchen
place lane "the lane": 5m from porch, private

player you at kitchen
person stranger "The stranger" at lane

// An action happens by itself, as soon as all its tests hold. Here luck picks the time.
action knock, once
  from uniform(21:05, 21:15)
  send stranger to porch at once
  > Someone knocks at the door.

// A choice is on offer while its tests hold.
choice let-in "Let him in", once
  you with stranger at porch
  send stranger to kitchen
  > stranger: Bless you. It is no night to be out.

action give-up, once
  stranger at porch
  from 21:30
  send stranger to lane
  > The knocking stops.

// The first ending that holds ends the story.
ending company
  stranger at kitchen

ending alone
  after give-up
