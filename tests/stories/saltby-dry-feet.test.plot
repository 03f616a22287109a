scenario "bail for Tam" of "../../plots/saltby.plot", seed 1

want gut-herring at 08:00
want gut-herring at 10:00
want go-sluice at 12:00
want inspect at 12:25
want go-quay at 13:10
want go-smithy at 13:35
want order-pin at 13:45
want go-hall at 13:46
want sign at 13:56
want go-smithy at day 2 08:00
want fetch-pin at day 2 08:10
want go-hall at day 2 08:11
want bail at day 2 09:40
want go-quay at day 2 09:41
want go-sluice at day 2 09:51
want hang-gate at day 2 12:00
ends dry-feet
