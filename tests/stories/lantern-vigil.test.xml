<scenario version="1" plot="lantern.xml" seed="1" label="the pendant without the ring">
  <want at="06:00" will="go-hall"/>
  <want at="10:00" will="ask-orsk"/>
  <want at="10:05" will="go-inn"/>
  <want at="14:05" will="confide"/>
  <want at="14:10" will="go-tavern"/>
  <want at="14:20" will="sweep-yard"/>
  <want at="14:50" will="sweep-yard"/>
  <want at="15:20" will="sweep-yard"/>
  <want at="16:00" will="go-kitchen"/>
  <want at="23:30" will="kitchen-meeting"/>
  <want at="23:35" will="go-square"/>
  <want at="23:45" will="post-reply"/>
  <want at="23:50" will="go-laundry"/>
  <want at="day 2 15:05" will="slip-inside"/>
  <want at="day 2 15:15" will="tobin-explains"/>
  <want at="day 2 16:00" will="go-laundry"/>
  <want at="day 2 16:05" will="go-inn"/>
  <want at="day 2 16:20" will="give-pendant"/>
  <ends ending="vigil"/>
</scenario>
