<scenario version="1" plot="../../plots/saltby.xml" seed="1" label="the pin and the ledger">
  <want at="08:00" will="gut-herring"/>
  <want at="10:00" will="go-sluice"/>
  <want at="10:25" will="inspect"/>
  <want at="11:10" will="go-quay"/>
  <want at="11:35" will="go-smithy"/>
  <want at="11:45" will="order-pin"/>
  <want at="11:46" will="go-inn"/>
  <want at="13:00" will="ask-ilse"/>
  <want at="16:40" will="go-smithy"/>
  <want at="16:50" will="fetch-pin"/>
  <want at="16:51" will="go-inn"/>
  <want at="23:00" will="go-kitchen"/>
  <want at="23:30" will="meet-ilse"/>
  <want at="23:40" will="go-inn"/>
  <want at="23:41" will="go-hall"/>
  <want at="23:51" will="search"/>
  <want at="day 2 00:45" will="go-square"/>
  <want at="day 2 09:01" will="show-ledger"/>
  <want at="day 2 09:02" will="go-quay"/>
  <want at="day 2 09:12" will="go-sluice"/>
  <want at="day 2 12:00" will="hang-gate"/>
  <ends ending="justice"/>
</scenario>
