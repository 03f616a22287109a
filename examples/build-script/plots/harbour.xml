<plot name="harbour" version="1">
  <clock start="08:00" step="1m"/>
  <episode name="ferry" file="ferry.xml"/>
  <ending name="island"><ended episode="ferry" ending="aboard"/></ending>
  <ending name="ashore"><ended episode="ferry" ending="missed"/></ending>
</plot>
