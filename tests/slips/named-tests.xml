<plot version="2">
  <test name="hen"><holds name="egg"/></test>
  <test name="egg"><holds name="hen"/></test> <!--~ error: the test `hen` is part of itself (hen uses egg uses hen) -->
  <test name="void"/> <!--~ error: the test `void` is empty (put a test in it, such as <has> or <if>) -->
  <ending name="a"><holds name="hen"/></ending>
  <ending name="b"><holds name="hem"/></ending> <!--~ error: no test `hem` in this file (did you mean `hen`?) -->
</plot>
