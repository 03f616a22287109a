<scenario version="1" plot="../../plots/saltby.xml" seed="1" label="the ledger sold">
  <want at="08:00" will="go-sluice"/>
  <want at="08:25" will="inspect"/>
  <want at="09:10" will="go-quay"/>
  <want at="09:35" will="go-inn"/>
  <want at="09:45" will="ask-ilse"/>
  <want at="23:00" will="go-kitchen"/>
  <want at="23:30" will="meet-ilse"/>
  <want at="23:40" will="go-inn"/>
  <want at="23:41" will="go-hall"/>
  <want at="23:51" will="search"/>
  <want at="day 2 10:00" will="sell-ledger"/>
  <ends ending="hush-money"/>
</scenario>
