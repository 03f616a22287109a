<plot version="2">
  <will name="dig" shared="true"/>
  <container name="trapped"><token/></container>
  <action name="dig-out"><will name="dig"/><take from="trapped"/></action>
  <action name="air-runs-out"><take from="trapped" age="5m"/></action>
  <ending name="saved"><fired action="dig-out"/></ending>
  <ending name="lost"><fired action="air-runs-out"/></ending>
</plot>
