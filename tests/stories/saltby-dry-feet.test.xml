<scenario version="1" plot="../../plots/saltby.xml" seed="1" label="bail for Tam">
  <want at="08:00" will="gut-herring"/>
  <want at="10:00" will="gut-herring"/>
  <want at="12:00" will="go-sluice"/>
  <want at="12:25" will="inspect"/>
  <want at="13:10" will="go-quay"/>
  <want at="13:35" will="go-smithy"/>
  <want at="13:45" will="order-pin"/>
  <want at="13:46" will="go-hall"/>
  <want at="13:56" will="sign"/>
  <want at="day 2 08:00" will="go-smithy"/>
  <want at="day 2 08:10" will="fetch-pin"/>
  <want at="day 2 08:11" will="go-hall"/>
  <want at="day 2 09:40" will="bail"/>
  <want at="day 2 09:41" will="go-quay"/>
  <want at="day 2 09:51" will="go-sluice"/>
  <want at="day 2 12:00" will="hang-gate"/>
  <ends ending="dry-feet"/>
</scenario>
