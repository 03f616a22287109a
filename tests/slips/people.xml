<plot version="2">
  <clock start="06:00" weekday="fryday"/> <!--~ error: no weekday `fryday` (did you mean `friday`?) -->
  <places names="inn mill" apart="90m"/>
  <place name="cave" from="mil" takes="10m"/> <!--~ error: no place `mil` (did you mean `mill`?) -->
  <place name="isle" takes="10m"/> <!--~ error: a place's `from` and `takes` go together (such as from="gate" takes="90m") -->
  <road between="inn" takes="5m"/> <!--~ error: a road is between two or more places (list their names, with spaces between) -->
  <person name="you" at="inn" played="true"><routine stops="08:00 inn"/></person> <!--~ error: a played person has no routine (the player says where they go. An action can <send> them) -->
  <person name="ghost"/> <!--~ error: `ghost` is nowhere (say where they start, with at="…") -->
  <person name="ilse"><routine stops="08:00 inn, 09:00 mill"/></person> <!--~ error: this cannot be walked in time: from `inn` to `mill` takes 1h30m (a routine says when somebody arrives, and from 08:00 to 09:00 is only 1h) -->
  <person name="tam"><routine stops="08:00 inn 12:00 mill"/></person> <!--~ error: `08:00 inn 12:00` is not a duration (90s, 30m, 1h30m, 2d, a number of steps) or a time (16:00) (put a comma between two stops) -->
  <person name="pim"><routine days="0-2" stops="day 2 08:00 inn"/></person> <!--~ error: expected a day from 1 up, or a first and a last (such as days="1-3 5". Weekdays go in on="…") --> <!--~ error: `day 2 08:00` is on one day, and this recurs (write only the time of day, and name the days with days="…") -->
  <person name="wex"><routine stops="08:00 inn"/><routine stops="08:00 isle"/></person> <!--~ error: nobody can be at both `inn` and `isle` in one step -->
  <choice name="chat"><with who="ilsa"/></choice> <!--~ error: no person `ilsa` (did you mean `ilse`?) -->
  <choice name="alone"><with who="you"/></choice> <!--~ error: `you` is with nobody here (name two or more people, or one who is not played) -->
  <choice name="rest"><send to="mill" for="1h"/></choice> <!--~ error: a played person stays for as long as the player likes (to keep them there, give them an action that takes time) -->
  <choice name="date"><send who="ilse" to="mill" from="22:00"/></choice> <!--~ error: this <send> has `from`, and needs `until` (to send somebody for good at a later time, write an action for that time) -->
</plot>
