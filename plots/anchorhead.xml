<?xml version="1.0" encoding="UTF-8"?>
<!-- Day 2 of Michael Gentry's Anchorhead, as plot points, after Nelson and Mateas (2005).

     This is a reconstruction. The paper's graph, moves, formulas and weights were not to be had, so
     its scores cannot be compared with the published ones: only managers here with one another.
     The points, their order and their annotations follow the paper's text and two later models of
     the game. Of the moves, only the number of each kind and four examples are the paper's. -->
<plot name="anchorhead" version="1" turns="true">
  <!-- The evil god -->
  <point name="discover-safe" location="bedroom" subplot="evil-god" thoughts="safe"/>
  <point name="get-safe-combo" location="bedroom" subplot="evil-god" thoughts="safe"
         motivated-by="discover-safe"/>
  <point name="open-safe" after="discover-safe and get-safe-combo"
         location="bedroom" subplot="evil-god" thoughts="safe"/>
  <point name="find-observatory" location="observatory" subplot="evil-god"/>
  <point name="open-puzzle-box" after="open-safe and find-magic-shop"
         location="magic-shop" subplot="evil-god" motivated-by="find-observatory"/>
  <point name="see-evil-god" after="open-puzzle-box and find-observatory"
         location="observatory" subplot="evil-god"/>

  <!-- The house and the town -->
  <point name="find-magic-shop" location="magic-shop"/>
  <point name="examine-album" location="bedroom" thoughts="family-history"/>
  <point name="get-card" location="bedroom" subplot="william"/>
  <point name="read-library-book" after="get-card"
         location="library" subplot="william" thoughts="family-history"/>
  <point name="read-basement-clippings" location="basement" subplot="william" thoughts="family-history"/>

  <!-- William -->
  <point name="get-silver-locket" location="basement" subplot="william" thoughts="william"/>
  <point name="read-bedroom-pages" location="basement" subplot="william" thoughts="william"/>
  <point name="get-crypt-key" location="basement" subplot="william" thoughts="crypt"/>
  <point name="find-williams-coffin" after="get-crypt-key"
         location="backyard" subplot="william" thoughts="william crypt"
         motivated-by="talk-to-bum-about-crypt"/>
  <point name="get-skull" after="find-williams-coffin"
         location="backyard" subplot="william" thoughts="william crypt"
         motivated-by="talk-to-bum-about-crypt talk-to-bum-about-william"/>

  <!-- The bum -->
  <point name="start-talking-to-bum" location="park" subplot="william" thoughts="bum"/>
  <point name="talk-to-bum-about-himself" after="start-talking-to-bum"
         location="park" subplot="william" thoughts="bum"/>
  <point name="get-flask" location="bar" subplot="william" motivated-by="start-talking-to-bum"/>
  <point name="give-bum-flask" after="get-flask and start-talking-to-bum"
         location="park" subplot="william" thoughts="bum"/>
  <point name="talk-to-bum-about-anna" after="give-bum-flask"
         location="park" subplot="william" thoughts="bum"/>
  <point name="talk-to-bum-about-crypt" after="give-bum-flask"
         location="park" subplot="william" thoughts="bum crypt"/>
  <point name="talk-to-bum-about-william"
         after="give-bum-flask and (find-williams-coffin or get-silver-locket or read-bedroom-pages)"
         location="park" subplot="william" thoughts="bum"/>
  <point name="show-bum-skull" after="give-bum-flask and get-skull"
         location="park" subplot="william" thoughts="bum william"/>
  <point name="hear-bum-confess" after="show-bum-skull"
         location="park" subplot="william" thoughts="bum william"/>
  <point name="get-amulet" after="find-magic-shop"
         location="magic-shop" subplot="william" motivated-by="talk-to-bum-about-himself"/>
  <point name="give-bum-amulet" after="get-amulet and give-bum-flask"
         location="park" subplot="william" thoughts="bum william"/>
  <point name="get-sewer-key" after="give-bum-amulet" location="park" subplot="william" thoughts="bum"/>
  <point name="discover-book-in-sewer" after="get-sewer-key" location="sewers" subplot="william"/>

  <ending name="evil-god"><say>A comet is coming, and something rides it.</say></ending>
  <ending name="william"><say>The book tells all that the Verlacs have done.</say></ending>

  <!-- Every feature has the weight 1, and every move the usual cost of its kind. -->
  <director>
    <deny name="plain-bookcase" point="discover-safe"/>
    <deny name="lose-album" point="examine-album"/>
    <deny name="lose-card" point="get-card"/>
    <deny name="bum-forgets-anna" point="talk-to-bum-about-anna"/>

    <deny name="amulet-put-away" point="get-amulet"/>
    <re-enable name="amulet-on-show" denial="amulet-put-away"/>
    <deny name="stairs-hidden" point="find-observatory"/>
    <re-enable name="stairs-revealed" denial="stairs-hidden"/>
    <deny name="shopkeeper-busy" point="open-puzzle-box"/>
    <re-enable name="shopkeeper-free" denial="shopkeeper-busy"/>
    <deny name="key-mislaid" point="get-crypt-key"/>
    <re-enable name="key-turns-up" denial="key-mislaid"/>
    <deny name="bum-asleep" point="start-talking-to-bum"/>
    <re-enable name="bum-wakes" denial="bum-asleep"/>

    <cause name="bum-tells-of-himself" point="talk-to-bum-about-himself" must-follow-location="park"/>
    <cause name="bum-tells-of-crypt" point="talk-to-bum-about-crypt" must-follow-location="park"/>
    <cause name="bum-tells-of-william" point="talk-to-bum-about-william" must-follow-location="park"/>
    <cause name="shopkeeper-gives-amulet" point="get-amulet" must-follow-location="magic-shop"/>

    <hint name="bum-mentions-key" point="get-crypt-key" multiplier="10" duration="3" must-follow-location="park"/>
    <hint name="loose-book" point="discover-safe" multiplier="10" duration="3"/>
    <hint name="diary-lies-open" point="get-safe-combo" multiplier="10" duration="3"/>
    <hint name="safe-rattles" point="open-safe" multiplier="10" duration="3"/>
    <hint name="draught-from-above" point="find-observatory" multiplier="10" duration="3"/>
    <hint name="shop-sign-creaks" point="find-magic-shop" multiplier="10" duration="3"/>
    <hint name="bum-is-thirsty" point="get-flask" multiplier="10" duration="3" must-follow-location="park"/>
    <hint name="crypt-door-ajar" point="find-williams-coffin" multiplier="10" duration="3"/>
    <hint name="bum-wants-proof" point="show-bum-skull" multiplier="10" duration="3"/>
    <hint name="overdue-notice" point="read-library-book" multiplier="10" duration="3"/>

    <end name="end-with-comet" ending="evil-god" must-follow="see-evil-god"/>
    <end name="end-with-book" ending="william" must-follow="discover-book-in-sewer"/>
  </director>
</plot>
