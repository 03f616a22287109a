<?xml version="1.0" encoding="UTF-8"?>
<trace version="1" plot="plot.xml" seed="3" until="00:50">
  <want at="00:00" will="pay"/>
  <fires at="00:02" action="cellar#1"/>
  <wait at="00:21" of="serve" lasts="21m"/>
  <fires at="00:21" action="serve"/>
  <fires at="00:22" action="settle"/>
  <wait at="00:49" of="bell"/>
  <fires at="00:49" action="bell"/>
  <ends at="00:50" ending="paid"/>
</trace>
