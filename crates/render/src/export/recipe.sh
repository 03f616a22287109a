spin -DCLAIM=ending_happy -a story.pml &&
cc -DSAFETY -DSC -DVECTORSZ=1000000 -DMEMLIM=4096 -o pan pan.c &&
./pan | awk '
  /violated.*[(]at_/    { said = "reached" }
  /violated.*[(]maybe_/ { said = "unknown: reached, but perhaps only by what is left out" }
  /not completed/       { cut = 1 }
  /errors: 0/ && !cut   { said = "not reached" }
  /^pan[:0-9]* [^w]/    { why = why " " $0 }
  END { print said ? said : "unknown: the search was cut short." why }'
