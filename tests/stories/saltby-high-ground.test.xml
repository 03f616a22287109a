<scenario version="1" plot="../../plots/saltby.xml" seed="1" label="the bell">
  <want at="08:00" will="go-sluice"/>
  <want at="08:25" will="inspect"/>
  <want at="09:10" will="go-quay"/>
  <want at="09:35" will="go-square"/>
  <want at="09:45" will="go-chapel"/>
  <want at="10:05" will="warn-oswin"/>
  <want at="day 3 20:00" will="ring-bell"/>
  <ends ending="high-ground"/>
</scenario>
