scenario "too late in the hall" of "../../plots/saltby.plot", seed 1

want go-sluice at 08:00
want inspect at 08:25
want go-quay at 09:10
want go-inn at 09:35
want ask-ilse at 09:45
want go-kitchen at 23:00
want meet-ilse at 23:30
want go-inn at 23:40
want go-hall at 23:41
want search at day 2 00:45
ends burglar
