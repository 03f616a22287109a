<plot version="2">
  <places names="inn mill" apart="10m"/>
  <place name="attic" from="inn" takes="1m" private="true"/>
  <person name="you" at="inn" played="true"/>
  <person name="rat" at="attic"/>
  <choice name="feed"><with who="rat"/></choice> <!--~ warning: these people are never at the same place (no routine, road or <send> brings them together) -->
  <choice name="wait"><at who="rat" place="mill"/></choice> <!--~ warning: `rat` is never at `mill` (no routine, road or <send> takes them there) -->
</plot>
