// The panel of what the computer thinks that the player's words mean.

import { $, counted, html } from "../dom.js";
import { COLOURS, drawBlock } from "../wall.js";

const GLOSSES = { with: "topped with", not: "all but", all: "every stack" };
const SHOWN = 24;

function entry({ word, concept, strength, uses }) {
  const colour = COLOURS.indexOf(concept);
  const sureness = `${Math.round(100 * strength)}% sure, after ${counted(uses, "use")}`;
  return html(
    "li",
    { title: sureness },
    html("bdi", {}, word),
    html("span", {}, colour >= 0 && drawBlock(colour), (GLOSSES[concept] ?? concept) || "nothing yet"),
    html("progress", { value: strength, "aria-label": sureness }),
  );
}

export function showMeanings(meanings) {
  $("meanings").replaceChildren(...meanings.slice(0, SHOWN).map(entry));
  $("no-meanings").hidden = meanings.length > 0;
}
