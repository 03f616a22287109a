<plot version="1">
  <contianer name="inn"/> <!--~ error: <plot> cannot hold <contianer> (did you mean `container`?) -->
  <container nmae="cellar"/> <!--~ error: <container> has no attribute `nmae` (did you mean `name`?) -->
  <action name="wait" tims="1"> <!--~ error: <action> has no attribute `tims` (did you mean `times`?) -->
    <time reached="16:00"/>
    <token/> <!--~ error: <action> cannot hold <token> -->
    <not/> <!--~ error: this <not> is empty (put a test in it, or remove it) -->
  </action>
  <ending name="lucky"><chance p="0.5"/></ending> <!--~ error: an ending cannot test a chance (put that test in an action, and test <fired action="…"/> here) -->
</plot>
