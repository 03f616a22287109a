scenario "an apple first" of "market.plot", seed 1

want buy-apple at 08:00
want go-inn at 08:05
want confide at 08:15
fires confide.done
holds at 08:30
  bag has apple
  coins == 10
want go-well at 09:00
ends friends at 15:00
