// The game copies `gold` from the plot before a dialogue, and turns each `will` tag into a will.
VAR gold = 0

=== challenge ===
{"Who goes there?"|"You again?"}
+ [Ask to be let in]
  "Not after dark." # will: give-up
+ {gold >= 5} [Offer five of your {gold} coins]
  "I never saw you." # will: bribe
- -> END
