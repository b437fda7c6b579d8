/** Text from a page or a model, with nothing left that could drive the terminal. */

import { stripVTControlCharacters } from "node:util";

export const plain = (text: string) =>
  stripVTControlCharacters(text)
    .replaceAll("\t", "    ")
    .replace(/(?!\n)[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "");
