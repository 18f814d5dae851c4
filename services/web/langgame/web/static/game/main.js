// The player's page: finds or starts their game.

import { $, confirmed, counted, sentence, show, write } from "../dom.js";
import { keep, newToken, recall } from "../kept.js";
import { insist, ROOT } from "../server.js";
import { Play } from "./play.js";
import { DENIED, NOT_FOUND, Socket } from "./socket.js";
import { admit, runStudy, stop } from "./study.js";

const AIDS = { guide: true, marks: true, grid: true, meanings: true, score: true };

/** A link to resume has its token after the #, which no server sees. It is taken out of the address at once. */
function resumedSeat() {
  const link = new URLSearchParams(location.hash.slice(1));
  if (link.has("game") && link.has("token")) {
    keep(`game/${link.get("game")}`, { id: link.get("game"), token: link.get("token") });
    history.replaceState(null, "", `?${new URLSearchParams({ game: link.get("game") })}`);
  }
  return recall(`game/${new URLSearchParams(location.search).get("game")}`);
}

/** The seat's game, unless it is gone. */
const gameOf = (socket, seat) =>
  socket.call(seat.token, "get", { game_id: seat.id }).catch((refusal) => {
    if (refusal.code !== NOT_FOUND && refusal.code !== DENIED) throw refusal;
  });

async function ownGame(socket) {
  let seat = recall("own");
  const game = seat?.id && (await gameOf(socket, seat));
  if (game) return [seat, game];
  if (!seat || seat.id) seat = keep("own", { token: newToken() });
  const started = await socket.call(seat.token, "start", { rules: { own_tasks: true } });
  return [keep("own", { ...seat, id: started.id }), started];
}

function congratulate(play) {
  const { completed, tasks, turns, scrolls } = play.game;
  const taken = `${counted(turns, "turn")} and ${counted(scrolls, "scroll")}`;
  write("summary", `You solved ${completed} of ${counted(tasks, "task")}, in ${taken}.`);
  show("end");
  $("play-on").onclick = () => {
    play.open();
    $("skip").click();
  };
}

function runOwn(socket, { token }, game) {
  $("new-game").hidden = false;
  $("new-game").onclick = async () => {
    if (!(await confirmed($("new-dialog")))) return;
    keep("own", null);
    location.assign(ROOT);
  };
  new Play({ socket, token, game, aids: AIDS, finished: congratulate, lost: () => location.reload() });
}

async function main() {
  $("help").onclick = () => $("help-dialog").showModal();
  addEventListener("hashchange", () => location.reload());
  const resumed = resumedSeat();
  const socket = new Socket((await insist("site.json")).schema);
  const study = location.pathname.slice(ROOT.pathname.length).split("/")[1];
  let [seat, game] = [resumed, resumed && (await gameOf(socket, resumed))];
  if (resumed && !game) return stop("This link opens no game", "The game may have been erased.");
  if (game?.world === "custom") return stop("This game has no blocks", "It belongs to another application.");
  if (!game) [seat, game] = await (study ? admit(study, (seat) => gameOf(socket, seat)) : ownGame(socket));
  await (game.study ? runStudy : runOwn)(socket, seat, game);
}

main().catch((error) => stop("Sorry, this link doesn’t work", sentence(error.message)));
