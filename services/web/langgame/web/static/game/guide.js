// What the page tells a new player. It names no colour, place or move, since examples bias a player's language.

const FIRST = [
  [
    "Make the wall look like the goal",
    "Only the computer can move the blocks, but it can’t see the goal and knows no language yet. " +
      "Tell it what to change, in any language you like, or in one that you make up.",
  ],
  [
    "Now show it what you meant",
    "This is only the computer’s guess. Step through its other guesses with the ↓ and ↑ arrows " +
      "until you see what you meant, and accept that one.",
  ],
  ["That guess matches the goal", "Accept it. The computer learns your words from each guess that you accept."],
];
const SECOND = [
  "It has begun to learn your language",
  "Tell it what to change for this goal. Use the same words for the same things: " +
    "the better it understands you, the less you scroll.",
];
const STEPS = ["One sentence makes one move", "Some goals take several moves. Say them one at a time."];
const FREE = ["Free play", "There is no goal here. Build what you like: the computer goes on learning your words."];

/** The step's number (0 for a tip), title and text, or nothing. */
export function guidance(game, preview) {
  const { task } = game;
  if (!task?.goal) return [0, ...FREE];
  // A lucky player would otherwise never be shown how to scroll.
  if (task.number === 1 || (task.number <= 5 && !game.scrolls)) {
    const step = !preview ? 0 : preview === task.goal ? 2 : 1;
    return [step + 1, ...(!step && game.completed ? SECOND : FIRST[step])];
  }
  if (task.number === 2) return [0, ...SECOND];
  if (task.number === 3 || (task.level > 2 && task.number % 10 === 1)) return [0, ...STEPS];
}
