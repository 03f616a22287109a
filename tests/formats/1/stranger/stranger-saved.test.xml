<?xml version="1.0" encoding="UTF-8"?>
<scenario version="1" plot="stranger.xml" label="hidden at the last moment">
  <wait of="stranger-knocks" until="21:05"/>
  <wait of="riders-come" lasts="12m"/>
  <want at="21:05" will="open"/>
  <want at="21:18" will="hide"/>

  <fires at="21:18" action="hide-stranger"/>
  <never action="stranger-gives-up"/>
  <ends ending="saved"/>
</scenario>
