<plot version="1">
  <clock start="21:00"/>
  <action name="late" times="1"><time reached="23:00" before="22:00"/></action> <!--~ error: this window is empty: it opens at 23:00 and closes at 22:00 (it must close at least a step after it opens; past midnight, write 25:30 for 01:30) -->
  <action name="brief" times="1"><time reached="22:00:10" before="22:00:50"/></action> <!--~ error: this window is empty: it opens at 22:01 and closes at 22:01 (it must close at least a step after it opens; past midnight, write 25:30 for 01:30) -->
  <action name="lucky" times="1"><time reached="uniform(21:30, 23:00)" before="22:00"/></action>
  <ending name="drawn"><not><time reached="2h" before="1h"/></not></ending> <!--~ error: this window is empty: it opens at 23:00 and closes at 22:00 (it must close at least a step after it opens; past midnight, write 25:30 for 01:30) -->
</plot>
