// The answer forms. What they show is worked out afresh from what is stored: the text in each box,
// and for each part the texts that it rested on when it was last checked.
"use strict";

(() => {
  const source = document.getElementById("ab-tables");
  if (!source) return;
  const tables = JSON.parse(source.textContent);
  const { words, signs } = tables;
  const storage = abkitStorage(location.pathname);
  const forms = [...document.querySelectorAll(".ab-form")];
  const boxes = [...document.querySelectorAll("[data-key]")];
  const needs = new Map(tables.parts.map((part) => [part.id, part.needs]));
  const TAKES =
    "This box takes a number, such as <code>0.123</code> or <code>12,345</code>, or plain arithmetic," +
    " such as <code>1 - 0.9**3</code>, with brackets and sqrt, exp, log, abs, ceil or floor.";

  const idsOf = (form) => [...form.querySelectorAll(".ab-verdict")].map((line) => line.dataset.part);
  const basis = (id) => JSON.stringify([...restsOn(id)].map(storage.get));
  const escape = (text) => Object.assign(document.createElement("i"), { textContent: text }).innerHTML;

  function restsOn(id, found = new Set()) {
    found.add(id);
    for (const need of needs.get(id)) if (!found.has(need)) restsOn(need, found);
    return found;
  }

  function explain({ id, status, message, fix, unreadable, value }) {
    const text = storage.get(id).trim();
    if (status === "waiting") {
      const names = fix.map((other) => {
        const [exercise, name] = other.split(" ").map(escape);
        return `<code>${name}</code>${id.startsWith(`${exercise} `) ? "" : ` in ${exercise}`}`;
      });
      return `Fix ${new Intl.ListFormat("en-GB").format(names)} first. This part depends on that.`;
    }
    if (unreadable && text.includes("%")) return `Leave out the % sign, and use the unit asked for. ${TAKES}`;
    if (unreadable) return `${text.includes(",") ? "Use a point for decimals. " : ""}${TAKES}`;
    const worked = typeof value === "number" && Number(text.replace(/[,_ ]/g, "").replace("−", "-")) !== value;
    const quoted = worked ? String(Number(value.toPrecision(6))) : escape(text);
    const said = message.replaceAll("{value}", () => quoted) || words[status].replace(/./, (c) => c.toUpperCase()) + ".";
    return worked && !message.includes("{value}") ? `${said} Your arithmetic gives ${quoted}.` : said;
  }

  // Screen readers announce every write, so only a change is written.
  function write(element, html) {
    if (element.innerHTML !== html) element.innerHTML = html;
  }

  // Gives whether the exercise is solved.
  function showForm(form, verdicts) {
    const statuses = [...form.querySelectorAll(".ab-verdict")].map((line) => {
      const verdict = verdicts.get(line.dataset.part);
      const current = storage.get(`${verdict.id} checked`) === basis(verdict.id);
      write(line, current ? `<b>${signs[verdict.status] ?? signs.blank}</b> <span>${explain(verdict)}</span>` : "");
      return (line.dataset.status = current ? verdict.status : "");
    });
    const right = statuses.filter((status) => status === "right").length;
    const solved = right === statuses.length;
    const status = solved ? "right" : statuses.every((s) => s === "blank") ? "blank" : "wrong";
    const count = right && !solved ? ` (${right} of ${statuses.length} parts done)` : "";
    const rest = solved && !("whole" in form.dataset) ? " That leaves the function." : "";
    const headline = `${form.dataset.exercise}: ${words[status]}${count}.${rest}`;
    write(form.querySelector("output"), statuses.includes("") ? "" : escape(headline));
    return solved;
  }

  function show() {
    for (const box of boxes) {
      const text = storage.get(box.dataset.key);
      if (box.type === "radio") box.checked = box.value === text;
      else if (box.value !== text) box.value = text;
    }
    const verdicts = abkitLookUp(tables, storage.get);
    const open = forms.filter((form) => !showForm(form, verdicts));
    const progress = document.querySelector(".ab-progress");
    if (!forms.length) return open;
    const done = `${forms.length - open.length} of ${forms.length}`;
    const next = open.length ? escape(open[0].dataset.exercise) : "";
    const link = next && ` Next: <a href="#${open[0].closest("section").id}">${next}</a>.`;
    write(progress.querySelector("span"), `Right so far: ${done} exercises that this page can check.${link}`);
    Object.assign(progress.querySelector("progress"), { max: forms.length, value: forms.length - open.length });
    const summary = open.length < forms.length ? `${done} checked and right` : "";
    if (storage.get("progress") !== summary) storage.set("progress", summary);
    return open;
  }

  function clear(within) {
    for (const box of boxes.filter((box) => within.contains(box))) {
      storage.set(box.dataset.key, "");
      storage.set(`${box.dataset.key} checked`, "");
    }
    show();
  }

  for (const box of boxes) {
    box.addEventListener("input", () => {
      if (!storage.set(box.dataset.key, box.value)) document.querySelector(".ab-unsaved").hidden = false;
      show();
    });
  }
  for (const form of forms) {
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const own = idsOf(form);
      // A wrong part of an earlier exercise shows its verdict too, since the reader is sent there.
      const verdicts = abkitLookUp(tables, storage.get);
      for (const id of own.flatMap((id) => [id, ...verdicts.get(id).fix])) storage.set(`${id} checked`, basis(id));
      const section = form.closest("section");
      // As in JupyterLab, the explanation waits if there is still something to write.
      if (!show().includes(form) && "whole" in form.dataset && !section.querySelector(".ab-prose")) {
        section.querySelector(".ab-why")?.setAttribute("open", "");
      }
    });
    form.querySelector(".ab-clear").addEventListener("click", () => clear(form));
  }
  document.querySelector(".ab-directions .ab-clear")?.addEventListener("click", () => {
    if (confirm("Clear all your answers on this page, the written ones too?")) clear(document);
  });
  abkitFollowStorage(show);
})();
