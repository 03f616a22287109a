<plot version="1">
  <will name="board">Board the ferry</will>
  <container name="quay"/>
  <action name="dock" times="1"><time reached="5m"/><put into="quay"/></action>
  <!-- With an age of 20m here, the ferry has always sailed first, and the build fails. -->
  <action name="board"><will name="board"/><take from="quay" age="2m"/><say>You step aboard.</say></action>
  <action name="sail"><take from="quay" age="10m"/><say>The ferry sails without you.</say></action>
  <ending name="aboard"><fired action="board"/></ending>
  <ending name="missed"><fired action="sail"/></ending>
</plot>
