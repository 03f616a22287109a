// A final plot: it gives the game's actors their plans, and the game tells it who has arrived.
plot ferry, stage final

world harbour
  type actor: traveller, ferry
  type location: inn, quay, sea
  type plan: go
  event arrived
    argument actor
    argument at, type location

clock from 08:00, step 1m

action ferry-comes, once
  effect create: actor ferry, at sea
  effect plan: actor ferry, plan go, at quay
  > A sail shows on the horizon.

action ferry-docks, once
  event arrived: actor ferry, at quay
  > The ferry bumps against the quay.

choice set-out "Walk down to the quay", once
  effect plan: actor traveller, plan go, at quay
  > You shoulder your bag.

action reach-quay, once
  event arrived: actor traveller, at quay
  > You reach the quay.

action ferry-sails, once
  after ferry-docks
  from 08:30
  effect plan: actor ferry, plan go, at sea
  > The ferry casts off.

ending aboard
  after reach-quay
  after ferry-docks
  > You find a seat on deck.

ending stranded
  after ferry-sails
  > It sails without you.
