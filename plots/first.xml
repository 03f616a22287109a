<plot name="ferry" version="1">
  <clock start="08:00" step="1m"/>
  <will name="board">Board the ferry</will>
  <container name="quay"/>
  <action name="ferry-docks" times="1"><time reached="uniform(08:05, 08:15)"/><put into="quay"/></action>
  <action name="step-aboard"><will name="board"/><take from="quay"/><say>You step aboard.</say></action>
  <action name="ferry-sails"><take from="quay" age="10m"/><say>The ferry sails without you.</say></action>
  <ending name="aboard"><fired action="step-aboard"/></ending>
  <ending name="stranded"><fired action="ferry-sails"/></ending>
</plot>
