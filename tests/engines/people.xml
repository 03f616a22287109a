<plot name="inn" version="2">
  <clock start="08:00" step="1m"/>
  <places names="inn mill" apart="5m"/>
  <person name="you" at="inn" played="true"/>
  <person name="ilse" label="Ilse" at="inn"/>
  <choice name="talk" label="Talk to Ilse – café?" takes="2m" times="1">
    <say speaker="ilse" tags="low sad" at="inn">Not ***{1 + 1}***, *no*.</say>
    <say>
      Oh.

      Well.
    </say>
  </choice>
</plot>
