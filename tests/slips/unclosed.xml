<plot version="1">
  <action name="wait">
    <time reached="16:00"> <!--~ error: <time> is never closed (add </time>, or end this tag with `/>` if it holds nothing) -->
  </action>
</plot>
