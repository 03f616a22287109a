<plot version="2">
  <places names="inn mill" apart="10m"/>
  <place name="canyon"/> <!--~ error: no road leads to `canyon` (join it to a place that somebody can be at: from="…" takes="…", or a <road>) -->
  <person name="you" at="inn" played="true"/>
</plot>
