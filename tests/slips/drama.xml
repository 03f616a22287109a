<plot version="1" turns="true">
  <point name="find-safe" location="bedroom"/>
  <point name="open-safe" after="find-safe, find-note"/> <!--~ error: expected `and` or `or`, found `,` (such as after="find-safe and (read-note or ask-butler)") -->
  <point name="take-box" after="open-save"/> <!--~ error: no action `open-save` (did you mean `open-safe`?) -->
  <point name="open-box" motivated-by="find-save"/> <!--~ error: no plot point `find-save` (did you mean `find-safe`?) -->
  <ending name="over"/>
  <director choices="-1"> <!--~ error: `choices` is a number from 0 to 1000000, not `-1` -->
    <deny name="hide" point="find-safe" cost="2"/> <!--~ error: `cost` is a number from 0 to 1, not `2` -->
    <re-enable name="show" denial="find-safe"/> <!--~ error: no denial `find-safe` (expected `hide`) -->
    <cause name="spring" point="open-box" must-follow-location="bedrom"/> <!--~ error: no location `bedrom` (did you mean `bedroom`?) -->
    <end name="finish" ending="ovre"/> <!--~ error: no ending `ovre` (did you mean `over`?) -->
  </director>
</plot>
