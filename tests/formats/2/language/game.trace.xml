<?xml version="1.0" encoding="UTF-8"?>
<trace version="2" plot="mill.plot" seed="0" until="day 2 05:00">
  <want at="23:30" will="go-mill"/>
  <fires at="23:30" action="go-mill"/>
  <fires at="23:34" action="you.reaches.mill"/>
  <variable at="23:41" name="coins" to="7"/>
  <want at="23:41" will="sell"/>
  <fires at="23:41" action="unbar"/>
  <fires at="23:41" action="sell"/>
  <fires at="23:42" action="sell.done"/>
  <ends at="day 2 05:00" ending="dawn"/>
</trace>
