scenario "the pin and the ledger" of "../../plots/saltby.plot", seed 1

want gut-herring at 08:00
want go-sluice at 10:00
want inspect at 10:25
want go-quay at 11:10
want go-smithy at 11:35
want order-pin at 11:45
want go-inn at 11:46
want ask-ilse at 13:00
want go-smithy at 16:40
want fetch-pin at 16:50
want go-inn at 16:51
want go-kitchen at 23:00
want meet-ilse at 23:30
want go-inn at 23:40
want go-hall at 23:41
want search at 23:51
want go-square at day 2 00:45
want show-ledger at day 2 09:01
want go-quay at day 2 09:02
want go-sluice at day 2 09:12
want hang-gate at day 2 12:00
ends justice
