// Plays one side of the game against a person. It computes no value: data.py lists every position and every move.
// Names reach the page only through textContent.
"use strict";

const game = JSON.parse(document.getElementById("players").textContent);
const element = (id) => document.getElementById(id);

// ---------------------------------------------------------------------------------------------- reading the game

const readLoss = (units) => units ?? Infinity;

function readAnswer([instance, prediction, moves]) {
  return {
    instance,
    prediction: game.texts[prediction],
    moves: moves.map(([reply, added, after]) => ({ reply: game.texts[reply], added: readLoss(added), after })),
  };
}

function position(number) {
  const [groups, value, roundsLeft, question, answers] = game.positions[number];
  return {
    groups: groups.map(([loss, lies, spent, rows]) => ({ loss: readLoss(loss), lies, spent, rows: BigInt(rows) })),
    value: readLoss(value),
    roundsLeft,
    question: question.map(readAnswer),
    answers: answers.map(readAnswer),
  };
}

function lossText(units) {
  if (units === Infinity) return "∞";
  let [common, rest] = [game.denominator, units];
  while (rest) [common, rest] = [rest, common % rest];
  return common === game.denominator ? `${units / common}` : `${units / common}/${game.denominator / common}`;
}

const countAlive = (at) => at.groups.reduce((sum, group) => sum + group.rows.toString(2).replaceAll("0", "").length, 0);
const highestLoss = (at) => Math.max(...at.groups.map((group) => group.loss));

// ------------------------------------------------------------------------------------------------------- playing

// A state is never changed, so undo only drops the last. `shared` is the loss that all targets have in common, and
// `asked` is the learner's answer to an instance at which the person, as the adversary, has yet to reply.
const START = { number: 0, shared: game.firstLoss, asked: null, rounds: [] };
let side = "learner";
let states = [START];
let showsHint = false;

const totalAfter = (state, move) => state.shared + move.added + readLoss(game.positions[move.after][1]);

function afterRound(state, answer, move) {
  const round = `Instance ${game.instances[answer.instance]}: predict ${answer.prediction}; ${move.reply}.`;
  return { number: move.after, shared: state.shared + move.added, asked: null, rounds: [...state.rounds, round] };
}

// Returns the prompt and the person's choices. Of the choices, those with the highest `rank` are the best.
function turn(state) {
  const at = position(state.number);
  if (side === "learner") {
    const choices = at.question.map((answer) => {
      const total = totalAfter(state, answer.moves[0]);
      return { text: answer.prediction, total, rank: [-total], next: afterRound(state, answer, answer.moves[0]) };
    });
    const instance = at.question[0]?.instance;
    return { instance, prompt: `The instance is ${game.instances[instance]}. Your prediction:`, choices };
  }
  // A round that changes nothing keeps the total, and gets no nearer to it.
  const rankOf = (move) => [totalAfter(state, move), Number(move.after !== state.number || move.added > 0)];
  if (state.asked) {
    const { instance, prediction, moves } = state.asked;
    const choices = moves.map((move) => ({
      text: `${move.reply} (${countAlive(position(move.after))} alive)`,
      total: totalAfter(state, move),
      rank: rankOf(move),
      next: afterRound(state, state.asked, move),
    }));
    return { instance, prompt: `At the instance ${game.instances[instance]}, the learner predicts ${prediction}. Your reply:`, choices };
  }
  const choices = at.answers.map((answer) => {
    const rank = answer.moves.map(rankOf).sort(byRank).at(-1);
    return { text: game.instances[answer.instance], total: rank[0], rank, next: { ...state, asked: answer } };
  });
  return { prompt: "Your instance:", choices };
}

function byRank(one, other) {
  const place = one.findIndex((number, i) => number !== other[i]);
  return place < 0 ? 0 : Math.sign(one[place] - other[place]);
}

function goTo(newStates) {
  states = newStates;
  showsHint = false;
  show();
  // The button that had the focus may be gone.
  (element("choices").firstChild ?? element("restart")).focus({ preventScroll: true });
}

// ------------------------------------------------------------------------------------------------------- showing

function make(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

const table = element("class").querySelector("table");
const [header, ...rows] = table.rows;
const costColumns = [
  [game.noun, (group, state) => lossText(state.shared + group.loss)],
  ...(game.lies ? [[`lies of ${game.lies}`, (group) => group.lies]] : []),
  ...(game.budget === null ? [] : [[`spent of ${game.budget}`, (group) => group.spent]]),
];
header.cells[0].after(...costColumns.map(([heading]) => make("th", heading, "cost")));
for (const row of rows) row.cells[0].after(...costColumns.map(() => make("td", "", "cost")));

function showClass(state, instance) {
  const { groups } = position(state.number);
  for (const cell of table.querySelectorAll(".asked")) cell.classList.remove("asked");
  for (const row of table.rows) row.cells[1 + costColumns.length + instance]?.classList.add("asked");
  rows.forEach((row, h) => {
    const group = groups.find((candidate) => (candidate.rows >> BigInt(h)) & 1n);
    row.classList.toggle("out", !group);
    costColumns.forEach(([, textOf], i) => {
      row.cells[1 + i].textContent = group ? textOf(group, state) : i ? "" : "out";
    });
  });
  // On a narrow screen the names and the costs stay in place, and the instance is scrolled into view beside them.
  let left = 0;
  for (let i = 0; i <= costColumns.length; i++) {
    const width = header.cells[i].getBoundingClientRect().width;
    for (const row of table.rows) row.cells[i].style.left = `${left}px`;
    left += width;
  }
  const asked = header.querySelector(".asked");
  const frame = element("class");
  if (asked) frame.scrollLeft += asked.getBoundingClientRect().right - frame.getBoundingClientRect().left - frame.clientWidth;
}

function statusOf(state) {
  const at = position(state.number);
  const loss = lossText(state.shared + highestLoss(at));
  const noun = game.noun === "loss" ? "Loss" : "Mistakes";
  const rounds = at.roundsLeft === null ? "" : ` Rounds left: ${at.roundsLeft}.`;
  return `Alive: ${countAlive(at)} of ${rows.length}. ${noun} so far${game.hidden ? ", for the worst target" : ""}: ${loss}.${rounds}`;
}

function endOf(state) {
  const at = position(state.number);
  const worst = at.groups.find((group) => group.loss === highestLoss(at));
  const target = rows.find((_, h) => (worst.rows >> BigInt(h)) & 1n).cells[0].textContent;
  const [total, value] = [state.shared + worst.loss, START.shared + position(0).value];
  const verdict = total === value ? "That is the value of the game." : `Best play gives ${lossText(value)}.`;
  const cause = at.value > worst.loss ? "this page stops here, though more can be forced" : "no more can be forced";
  return `Game over: ${cause}. With the target ${target}, the total is ${lossText(total)}. ${verdict}`;
}

function show() {
  const state = states.at(-1);
  const { instance, prompt, choices } = turn(state);
  const bestRank = choices.map((choice) => choice.rank).sort(byRank).at(-1);
  const isBest = (choice) => byRank(choice.rank, bestRank) === 0;
  element("choices").replaceChildren(
    ...choices.map((choice) => {
      const button = make("button", choice.text, showsHint && isBest(choice) ? "best" : "");
      if (showsHint) button.append(make("small", `${lossText(choice.total)} in all`));
      button.onclick = () => goTo([...states, choice.next]);
      return button;
    }),
  );
  const advice = () => `A best choice is ${choices.find(isBest).text}. Below each is the total after it, with best play.`;
  element("advice").textContent = showsHint ? advice() : "";
  element("last").textContent = state.rounds.length ? `Round ${state.rounds.length}. ${state.rounds.at(-1)}` : "";
  element("status").textContent = statusOf(state);
  element("prompt").textContent = choices.length ? prompt : endOf(state);
  element("log").replaceChildren(...state.rounds.map((round) => make("li", round)));
  element("rounds").hidden = !state.rounds.length;
  element("hint").disabled = !choices.length;
  element("undo").disabled = states.length === 1;
  for (const name of ["learner", "adversary"]) element(`as-${name}`).setAttribute("aria-pressed", side === name);
  showClass(state, instance);
}

for (const name of ["learner", "adversary"]) {
  element(`as-${name}`).onclick = () => {
    side = name;
    goTo([START]);
  };
}
element("restart").onclick = () => goTo([START]);
element("undo").onclick = () => goTo(states.slice(0, -1));
element("hint").onclick = () => {
  showsHint = true;
  show();
  element("choices").querySelector(".best").focus({ preventScroll: true });
};
document.addEventListener("keydown", (event) => {
  const id = { h: "hint", u: "undo" }[event.key];
  if (id && !(event.ctrlKey || event.metaKey || event.altKey)) element(id).click();
});
show();
