// The dialog in which a rubric is changed.

import { $, points } from "./form.js";

function addRow({ id, text, points, uses, isRemoved = false }) {
  const row = $("row").content.firstChild.cloneNode(true);
  const [words, worth] = row.children;
  [row.dataset.id, words.value, worth.value] = [id, text, points];
  row.querySelector("[type=checkbox]").checked = isRemoved;
  row.querySelector("small").textContent = uses ? `ticked on ${uses} answer${uses > 1 ? "s" : ""}` : "";
  $("rows").append(row);
  showSum();
  return words;
}

function criteria() {
  const kept = [...$("rows").children].filter((row) => !row.querySelector(":checked"));
  return kept.map(({ dataset, children }) => ({
    id: dataset.id,
    text: children[0].value,
    points: children[1].value,
  }));
}

function showSum() {
  for (const row of $("rows").children) {
    const [words, worth] = row.children;
    words.disabled = worth.disabled = Boolean(row.querySelector(":checked"));
  }
  const each = criteria().map((criterion) => Number(criterion.points.replace(",", ".")) || 0);
  const sum = points(each.reduce((total, own) => total + Math.max(own, 0), 0));
  const most = $("sum").dataset.most;
  $("sum").textContent = `The points add up to ${sum} of ${most}.`;
  if (Number(sum) > Number(most)) $("sum").append(` No answer gets more than ${most}.`);
}

// `save` takes the new rubric, and throws if it is refused.
export function editRubric(rubric, save) {
  $("sum").dataset.most = points(rubric.points);
  $("rows").replaceChildren();
  const removed = rubric.removed.map((criterion) => ({ ...criterion, isRemoved: true }));
  // IDs are given in order, so a criterion that is put back has its old digit.
  [...rubric.criteria, ...removed].sort((a, b) => a.id - b.id).forEach(addRow);
  showSum();
  $("held-back").checked = rubric.heldBack;
  $("editor-problem").textContent = "";
  $("editor").onsubmit = async (event) => {
    event.preventDefault();
    try {
      await save({ rubricVersion: rubric.version, criteria: criteria(), heldBack: $("held-back").checked });
      $("editor").close();
    } catch (error) {
      $("editor-problem").textContent = `Not saved. ${error.message}`;
    }
  };
  $("editor").showModal();
}

$("add").onclick = () => addRow({ id: "", text: "", points: 1 }).focus();
$("cancel").onclick = () => $("editor").close();
$("rows").oninput = showSum;
