import { openTexts } from "./project";

const TOWN = {
  key: "saltby.plot",
  title: "Spring Tide at Saltby",
  about: "A town of ten people, three days and eight endings",
};

export const EXAMPLES = [
  { key: "starter.plot", title: "A knock at the door", about: "One page, with a comment on each part" },
  TOWN,
  { key: "pub.xml", title: "The pub", about: "Tokens and wills, in XML" },
  { key: "valley", title: "The valley", about: "Episodes in several files" },
  { key: "cloak.pnfg", title: "Cloak of Darkness", about: "An adventure game of turns" },
];

export function openExample({ key, title } = TOWN): void {
  openTexts(title, EXAMPLE_FILES[key] ?? {});
}

export function openEmpty(): void {
  openTexts("untitled.plot", { "/untitled.plot": "plot untitled\nclock from 08:00, step 1m\n" });
}
