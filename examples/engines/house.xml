<?xml version="1.0" encoding="UTF-8"?>
<!-- A plot of turns with a director, who would rather have the letter read before the digging. -->
<plot name="house" version="1" turns="true">
  <point name="enter" location="hall"/>
  <point name="read" after="enter" location="hall"/>
  <point name="dig" after="enter" location="garden" motivated-by="read"/>
  <point name="leave" after="read and dig" location="garden"/>
  <ending name="heir"/>
  <director>
    <hint name="draught" point="read" multiplier="10" duration="2"><say>A letter falls.</say></hint>
    <end name="curtain" ending="heir" must-follow="leave"/>
  </director>
</plot>
