<plot version="1">
  <colour name="guest" states="awake asleep drunk"/> <!--~ warning: no token is ever `drunk` (no <token> or <put> has this state, and no <move> `becomes` it) -->
  <variable name="gold" max="9"/> <!--~ warning: nothing sets `gold`, so it is always 0 (have some action set it) -->
  <will name="sing"/> <!--~ warning: nothing tests the will `sing` (give some action <will name="sing"/>) -->
  <container name="inn"><token state="awake"/></container>
  <container name="cellar"/> <!--~ warning: `cellar` is never filled (give it a <token>, or have an action <put> or <move> one there) -->
  <container name="yard"/>
  <action name="rain"><put into="yard"/></action> <!--~ warning: `rain` fires in every step, for ever (give it a test, a <take> or times="1") -->
  <action name="doze">
    <chance p="30%"/> <!--~ warning: this chance is tried again in every step: within 13m it comes to 99% (for one try, give the action an <outcome> with this `p`, and another for the rest) -->
    <move from="inn" state="awake" becomes="asleep"/>
  </action>
  <ending name="rich"><if test="gold > 3"/><has in="cellar"/><has in="inn" state="drunk"/></ending> <!--~ warning: no such token is ever in `inn` (its tokens can be `asleep` or `awake`) -->
</plot>
