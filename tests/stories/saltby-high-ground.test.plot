scenario "the bell" of "../../plots/saltby.plot", seed 1

want go-sluice at 08:00
want inspect at 08:25
want go-quay at 09:10
want go-square at 09:35
want go-chapel at 09:45
want warn-oswin at 10:05
want ring-bell at day 3 20:00
ends high-ground
