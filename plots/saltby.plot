// Three days in Saltby. The spring tide comes on Sunday at 23:00, and the sluice will not hold.
// Try:  petriplot play plots/saltby.plot    petriplot check plots/saltby.plot
plot saltby "Spring Tide at Saltby"
clock from 08:00, step 1m, on friday

variable shillings 0..16 = 6
variable pin "the gate pin": unheard-of, rusted, ordered, forged, carried, fitted
container pocket

// The map

places square, inn, hall, smithy, quay: 10m apart
place square "the square", phrase "in the square"
place inn "the inn"
place hall "the moot hall", phrase "in the moot hall"
place smithy "the smithy"
place quay "the quay", phrase "on the quay"
place kitchen "the kitchen": 0m from inn, phrase "in the kitchen"

place chapel "the chapel": 20m from square
  > Ninety steps. From the porch you can see how much of Saltby lies lower than the sea.

place sluice "the sluice": 25m from quay

place wreck "the wreck"
  > The *Providence* lies on her side in the sand, with her ribs full of sky.

place upstairs: 0m from inn and kitchen, private, phrase "upstairs"
place cottages "the cottages": 5m from square, private, phrase "at home"
place lockup "the lock-up": 0m from hall, private, phrase "in the lock-up"
place mainland "the mainland": 1h from quay, private, phrase "on the mainland"

// The sands are dry for three hours in every twelve and a half: first from 11:00 on Friday.
test low-water: every 12h30m from 3h to 6h

road between sluice and wreck: 20m
  low-water

// The people

player you at quay

person ilse "Ilse"
  daily 07:00 inn, 12:00 kitchen, 13:00 inn, 22:30 upstairs

person crake "Reeve Crake" at cottages
  on friday and saturday 10:00 hall, 17:00 inn, 20:00 cottages
  on sunday 10:00 chapel, 12:00 cottages, 16:30 quay

person pim "Pim"
  on friday and saturday 08:30 hall, 12:30 square, 13:30 hall, 18:00 cottages
  on sunday 10:00 chapel, 12:00 cottages

person hanne "Hanne"
  on friday 07:00 smithy, 18:00 inn, 21:00 cottages
  on saturday 07:00 smithy, 13:00 cottages

person tam "Old Tam"
  daily 06:00 sluice, 20:00 inn, 22:00 cottages

person bray "Constable Bray"
  daily 09:00 square, 14:00 quay, 16:00 square, 01:00 hall, 01:30 cottages

person oswin "Father Oswin"
  daily 07:00 chapel, 15:00 square, 17:00 chapel, 21:30 cottages

person marit "Marit"
  daily 06:00 quay, 10:00 mainland, 16:00 quay, 18:30 inn, 22:00 cottages

person joss "Joss"
  daily 06:00 quay, 12:30 square, 19:00 inn, 23:00 cottages

// Arriving

action landing, once
  > The county has sent you to sign for a sea wall. Four hundred pounds were voted for it last
    spring, and the paper in your coat wants only your name.

    It is Friday. The highest tide of the year is due on Sunday, an hour before midnight.
  > marit: Reeve's expecting you at the hall. If it were me I'd look at the sluice first.
    But I only row.

choice inspect "Inspect the sluice gate", once, takes 45m
  you at sluice
  daily from 06:00 to 19:00
  pin = 'rusted'
  > The gate has been painted, and nothing else. You put your penknife to the pin that it hangs on,
    and the blade goes in to the handle.
  > tam: Three times I've written to the reeve. He sent the paint.

choice sign "Sign the certificate", once
  you with crake at hall
  shillings += 2
  > crake: So much quicker than all that mud. And two shillings for your boat. No, I insist.

// Money

choice gut-herring "Gut herring for Joss", twice, takes 2h
  you with joss at quay
  shillings += 2
  > You will smell of it until Whitsun. You have {shillings} shillings.

choice dice "Throw dice with Joss, for two shillings", twice, takes 20m
  you with joss at inn
  shillings >= 2
  first: shillings -= 2
  45% won
    shillings += 4
    > joss: Sixes. They teach you that at the county, do they?
  else lost
    > joss: Never mind. There's always herring.

choice sleep "Sleep until morning", takes until 06:00
  you at inn
  daily from 20:00 to 04:00
  > Gulls, and somebody raking out a grate. It is {weekday}.

// A new pin: buy one, or dig one out of the wreck

choice order-pin "Order a new pin, for eight shillings"
  you with hanne at smithy
  pin == 'rusted' and shillings >= 8
  shillings -= 8
  pin = 'ordered'
  > hanne: Five hours, and don't stand over me. I shut at dinner time on Saturday, and I don't light
    the forge on a Sunday for God or the county.

action forge "Forge the pin", by hanne, takes 5h
  hanne at smithy
  pin == 'ordered'
  pin = 'forged'
  > (at smithy) The trough hisses. Hanne stands the pin by the door to cool.

choice fetch-pin "Shoulder the new pin"
  you at smithy
  pin == 'forged'
  pin = 'carried'
  > It is as long as your arm, and still warm.

choice dig "Dig for the wreck's rudder pin", takes 1h10m
  you at wreck
  pin == 'rusted'
  40% found
    pin = 'carried'
    > Bronze, green as a leek, and sound right through. Now look at the water.
  else sand
    > The hole fills as fast as you dig. Was that pool there before?

// Hanging the gate takes two, and Crake would rather that Tam took the blame

action tam-is-arrested, once
  from day 2 09:00
  before show-ledger
  send tam to lockup
  > The crier is out: Old Tam is taken up for neglect of the sluice, on the reeve's complaint.

choice bail "Stand bail for Tam, four shillings"
  you with pim at hall
  tam at lockup
  shillings >= 4
  shillings -= 4
  resume tam
  > pim: I'm not to mention that there *is* bail. But since you ask.

choice hang-gate "Hang the gate on the new pin", by you and tam, takes 2h
  you with tam at sluice
  pin == 'carried'
  while: low-water
  interrupted
    > tam: Leave it! Up the ladder! We'll have to start again on the next ebb.
  pin = 'fitted'
  > The gate swings to with one finger. Tam does it four more times, and blows his nose.

// Where the money went

choice ask-ilse "Ask Ilse about the wall money", once
  you with ilse at inn
  after inspect
  days 1-2 before 22:00
  send ilse to kitchen from 23:30 until 00:30  // and then she goes back to her routine
  > ilse: Not in the taproom. The kitchen, half past eleven.

choice meet-ilse "Hear what Ilse knows", once, takes 10m
  you with ilse at kitchen
  daily from 23:30 to 00:30
  put key into pocket
  > ilse: I scrub the hall on Mondays. He keeps two books, and only one of them gets dusty. And he
    has booked Marit's boat for five on Sunday, for himself and a trunk.

    Here's my key. Bray tries the doors at one o'clock, so don't be there then.

choice search "Search the reeve's desk", once, takes uniform(30m, 50m)
  you at hall
  pocket has key
  daily from 22:00 to 05:00
  while: you are not with bray
  interrupted
    > A lantern opens behind you.
  put ledger into pocket
  > Under the drawer, not in it. *Sea wall: paint, nine shillings. Self: the remainder.*

choice show-ledger "Show Bray the ledger"
  you with bray at square
  take ledger from pocket
  resume tam
  send bray to quay from day 3 16:30 until day 3 17:30
  > bray: A book's only a book, and I won't ask how you came by it. But if he were to step into a
    boat with the money on him, now, that would be a crime I could see.

choice sell-ledger "Let Crake buy the ledger back"
  you with crake
  take ledger from pocket
  > crake: Fifty pounds, and a seat in my boat. I knew you for a sensible person.

action crake-is-caught, once, by crake, priority 1
  day 3 from 17:00 to 17:30
  crake with bray at quay
  send crake to lockup
  > (at quay) Bray offers to help with the trunk, and drops it. It takes the children of Saltby an
    hour to pick up the sovereigns, and nearly all are handed in.

action crake-sails, once, by crake
  from day 3 17:00
  crake at quay
  before crake-is-caught
  send crake to mainland
  > (at quay) Marit's boat pulls out, very low in the water at the end where the trunk is.

// If the gate is past saving

choice warn-oswin "Tell Father Oswin about the gate", once, takes 30m
  you with oswin
  after inspect
  > oswin: They won't leave their beds for a rumour. Come on Sunday after eight, when they can see
    the water for themselves. My shoulder is bad, so you will have to pull.

choice ring-bell "Ring the chapel bell", once, takes 20m
  you with oswin at chapel
  after warn-oswin
  on sunday from 20:00 to 22:00
  send ilse, pim, hanne, marit, joss and oswin to chapel
  > One door opens, then a street of them. A string of lanterns starts up the hill.

choice take-ferry "Take the ferry home, for two shillings"
  you with marit at quay
  after sign
  shillings >= 2
  shillings -= 2

// How it ends

test spring-tide: from day 3 23:00

ending drowned "The sands"
  you at wreck
  not low-water
  > It does not come in as a wave. The sand just shines, all round you, all at once.

ending burglar "Caught in the act"
  after search.interrupted
  > Bray is sorry about it. He rows you to the county gaol himself, so at least you stay dry.

ending hush-money "A sensible person"
  after sell-ledger
  > You buy a small house a long way inland. You find that you dislike the sound of rain.

ending home-early "All in order"
  after take-ferry
  > You are home in time for supper. On Tuesday you read about Saltby in the newspaper.

ending justice "The freedom of Saltby"
  spring-tide
  pin == 'fitted'
  after crake-is-caught
  > The sea leans on the gate for an hour, and goes away. Crake hears it from the lock-up, which is
    the lowest room in town, and is said to have prayed for your workmanship.

ending dry-feet "The gate holds"
  spring-tide
  pin == 'fitted'
  > Nothing happens, and most of Saltby sleeps through it. The four hundred pounds are never seen
    again. Tam sends you a kipper every Christmas.

ending high-ground "High ground"
  spring-tide
  after ring-bell
  > The gate goes with a noise like a dropped tray. From the chapel porch they watch the lamps go
    out, street by street. Ilse counts heads, and then counts them again, and starts on the tea.

ending flood "Spring tide"
  spring-tide
  > The paint, it is afterwards agreed, was of excellent quality.

// What `petriplot check` is to prove besides

never crake-caught-and-gone: after crake-is-caught and after crake-sails
never forge-lit-on-sunday: busy with forge, on sunday
