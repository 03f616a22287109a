export const INN = `plot inn
clock from 21:00, step 1m
place hall
place yard: 5m from hall
player you at hall

action knock, once
  from 21:10
  > Someone *knocks*.

choice open "Open the door", once, takes 3m
  you at hall
  after knock

ending company
  after open

ending alone
  from 21:30
`;
