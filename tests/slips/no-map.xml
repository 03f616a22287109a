<plot version="2">
  <person name="you" at="inn" played="true"/> <!--~ error: no place `inn` (declare it: <place name="inn"/>) -->
</plot>
