export const PICTURE_KEYS = {
  "In a picture": {
    "Arrows, Shift+arrows": "go from part to part, scroll",
    "+, -, 0": "zoom in, zoom out, show all",
    "C, D": "connect to another part, disconnect from one",
    "F2, Delete": "rename, delete",
    "Enter on a time, arrows, Enter": "pick it up, move it, put it down. With Shift it moves by single steps",
    "W, [, ]": "give an action a window, rewind, go forward again",
  },
};
