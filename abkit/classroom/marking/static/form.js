// The mark as it is being entered: tick boxes or a choice, a typed score and a comment.

export const $ = (id) => document.getElementById(id);
export const points = (number) => String(Math.round(number * 100) / 100).replace("-", "−");

const MOST_SHOWN_COMMENTS = 5;
let rubric, options, isChoice, savedComments;
let decided = false; // no tick may mean 0 points, or that nobody has looked yet
let search = { typed: "", place: -1 }; // among the saved comments

const boxes = () => [...$("options").querySelectorAll("input")];
const ticked = () => options.filter((_, index) => boxes()[index].checked);
const changed = () => $("form").dispatchEvent(new Event("input"));

export function show(screen, entered) {
  ({ rubric, comments: savedComments } = screen);
  isChoice = screen.answer.choices.length > 0;
  options = isChoice ? screen.answer.choices : rubric.criteria;
  const chosen = options.find((option) => option.points === Number(entered.score || NaN));
  $("options").replaceChildren(
    ...options.map((option, index) => {
      const row = $("option").content.cloneNode(true);
      const [box, key, text, worth] = row.firstChild.children;
      Object.assign(box, { type: isChoice ? "radio" : "checkbox", name: "option" });
      box.checked = isChoice ? option === chosen : Boolean(entered.met?.includes(option.id));
      key.textContent = index < 9 ? index + 1 : "·";
      if (isChoice) text.textContent = option.text;
      else text.innerHTML = option.html; // cleaned by the server
      worth.textContent = `${points(option.points)} pt`;
      return row;
    }),
  );
  decided = entered.met != null;
  $("options").parentElement.hidden = !options.length;
  $("all-or-none").hidden = isChoice;
  $("only-line").hidden = screen.answer.versions.length < 2;
  $("only").checked = Boolean(entered.only);
  $("score").value = entered.score ?? "";
  $("comment").value = entered.comment;
  search = { typed: entered.comment, place: -1 };
  update();
}

export function entered() {
  return {
    met: decided && !isChoice ? ticked().map((criterion) => criterion.id) : null,
    score: $("score").value,
    comment: $("comment").value,
    only: $("only").checked,
  };
}

export function whatIsMissing() {
  if (entered().met || $("score").value.trim()) return "";
  if (isChoice) return "Choose an answer with its digit, or press S and type a score.";
  return options.length ? "Tick a criterion first, or press 0 for none." : "Type a score first.";
}

export function pressDigit(digit) {
  if (!options.length) {
    $("score").value = digit;
    $("score").focus();
    changed();
  } else if (digit === 0) tickAll(false);
  else boxes()[digit - 1]?.click();
}

export function tickAll(met) {
  if (isChoice || !options.length) {
    $("score").value = met ? rubric.points : 0;
    boxes().forEach((box) => (box.checked = false));
  } else {
    boxes().forEach((box, index) => (box.checked = met && options[index].points > 0));
    $("score").value = "";
    decided = true;
  }
  changed();
}

function update() {
  const total = ticked().reduce((sum, option) => sum + option.points, 0);
  $("score").placeholder = decided ? points(Math.min(Math.max(total, 0), rubric.points)) : "";
  const start = Math.max(0, search.place + 1 - MOST_SHOWN_COMMENTS);
  const shown = matches().slice(start, start + MOST_SHOWN_COMMENTS);
  $("saved-line").hidden = !shown.length;
  $("saved").replaceChildren(
    ...shown.map((text, index) => {
      const [item, button] = ["li", "button"].map((tag) => document.createElement(tag));
      Object.assign(button, { type: "button", textContent: text, title: text });
      button.ariaCurrent = start + index === search.place;
      button.onclick = () => useSaved(start + index);
      item.append(button);
      return item;
    }),
  );
}

function matches() {
  const words = search.typed.toLowerCase().split(/\s+/);
  const fits = (text) => text !== search.typed && words.every((w) => text.toLowerCase().includes(w));
  return savedComments.filter(fits);
}

// Above the first saved comment is what the marker had typed.
function useSaved(place) {
  search.place = Math.max(-1, Math.min(place, matches().length - 1));
  $("comment").value = matches()[search.place] ?? search.typed;
  $("comment").focus();
  changed();
}

$("options").addEventListener("input", ({ target }) => {
  const worth = options[boxes().indexOf(target)].points;
  // A score that was typed over ticks moves with them. One that was typed alone gives way.
  const typed = decided ? Number($("score").value.replace(",", ".") || NaN) : NaN;
  const moved = Math.min(Math.max(typed + (target.checked ? worth : -worth), 0), rubric.points);
  $("score").value = isChoice ? worth : Number.isNaN(moved) ? "" : points(moved);
  decided = !isChoice;
});
$("score").addEventListener("input", () => isChoice && boxes().forEach((box) => (box.checked = false)));
$("comment").addEventListener("input", () => (search = { typed: $("comment").value, place: -1 }));
$("comment").addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step && matches().length && search.place + step >= -1) {
    event.preventDefault();
    useSaved(search.place + step);
  }
});
$("form").addEventListener("input", update);
