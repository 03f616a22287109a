<!-- A night job at the Marrowgate Museum: two guards on rounds of different lengths, and a sweeping
     camera. There is no closing time. -->
<plot name="heist" version="2">
  <clock start="01:00" step="10s"/>
  <variable name="vault_door" values="shut open wedged"/>
  <container name="tape"/>
  <container name="coffee"/>
  <container name="alarm"/>

  <places names="street yard" apart="20s"/>
  <places names="statues gallery lobby" apart="20s"/>
  <place name="closet" from="statues" takes="20s"/>
  <place name="corridor" from="lobby archive" takes="20s"/>
  <place name="office" from="lobby archive" takes="20s"/>
  <place name="sofa" from="office" takes="0s" private="true"/>
  <place name="archive"/>
  <place name="vault"/>
  <road between="yard statues" takes="20s"><fired action="pick-lock"/></road>
  <road between="corridor vault" takes="20s"><if test="vault_door != 'shut'"/></road>

  <person name="you" at="street" played="true"/>
  <person name="dorn" label="Dorn">
    <routine every="4m30s" stops="0s lobby, 2m gallery, 3m statues"/>
  </person>
  <person name="pell" label="Pell">
    <routine every="5m50s" stops="0s office, 3m lobby, 3m30s corridor, 4m50s archive"/>
  </person>
  <action name="pell-dozes-off" who="pell" takes="1m">
    <at who="pell" place="office"/>
    <take from="coffee"/>
    <send who="pell" to="sofa" for="10m"/>
    <say at="office">Pell yawns over his mug.</say>
  </action>

  <!-- The camera -->
  <action name="filmed">
    <any>
      <all><at place="gallery"/><time every="80s" before="40s"/></all>
      <all><at place="corridor"/><time every="80s" reached="40s"/></all>
    </any>
    <lacks in="tape"/>
    <lacks in="alarm"/>
    <put into="alarm"/>
    <say>A red light starts to blink.</say>
  </action>
  <action name="tape-runs-out"><take from="tape" age="10m"/></action>

  <!-- The work -->
  <choice name="pick-lock" label="Pick the lock" takes="1m" times="1"><at place="yard"/></choice>
  <choice name="lift-keycard" label="Lift the keycard" takes="20s" times="1"><at place="office"/></choice>
  <choice name="loop-feed" label="Loop the feed" takes="30s" times="2">
    <at place="office"/>
    <lacks in="tape"/>
    <put into="tape"/>
  </choice>
  <choice name="spike-coffee" label="Spike the coffee" takes="20s" times="1">
    <at place="office"/>
    <put into="coffee"/>
  </choice>
  <choice name="find-code" label="Find the code" takes="1m30s" times="1"><at place="archive"/></choice>
  <choice name="open-vault" label="Open the vault" takes="1m">
    <at place="corridor"/>
    <fired action="lift-keycard"/>
    <fired action="find-code"/>
    <if test="vault_door == 'shut'"/>
    <set variable="vault_door" to="'open'"/>
  </choice>
  <choice name="wedge-door" label="Wedge the door">
    <at place="corridor"/>
    <if test="vault_door == 'open'"/>
    <set variable="vault_door" to="'wedged'"/>
  </choice>
  <action name="vault-swings-shut" takes="1m">
    <while><if test="vault_door == 'open'"/></while>
    <when test="vault_door == 'open'">
      <set variable="vault_door" to="'shut'"/>
      <say>The vault door sighs shut.</say>
    </when>
  </action>
  <choice name="drill-box" label="Drill the box" takes="2m" times="1"><at place="vault"/></choice>
  <choice name="pocket-miniature" label="Pocket the miniature" takes="40s" times="1"><at place="statues"/></choice>
  <choice name="cut-case" label="Cut the case" takes="3m40s" times="1"><at place="gallery"/></choice>

  <!-- How it ends -->
  <ending name="caught"><any><with who="dorn"/><with who="pell"/></any></ending>
  <ending name="surrounded"><has in="alarm" age="4m"/><not><at place="street"/></not></ending>
  <ending name="the-crown"><at place="street"/><fired action="cut-case"/></ending>
  <ending name="ghost"><at place="street"/><fired action="drill-box"/><lacks in="alarm"/></ending>
  <ending name="hot-stone"><at place="street"/><fired action="drill-box"/></ending>
  <ending name="small-fry"><at place="street"/><fired action="pocket-miniature"/></ending>
  <never name="guards-meet"><with who="dorn pell" at="lobby"/></never>
  <never name="vault-open-without-keycard">
    <if test="vault_door != 'shut'"/>
    <not><fired action="lift-keycard"/></not>
  </never>
</plot>
