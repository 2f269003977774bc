// The answer forms: they show what lookup.js finds, and keep what was typed.
"use strict";

(() => {
  const forms = new Map(
    [...document.querySelectorAll(".ab-form")].map((form) => [form.dataset.exercise, form]),
  );

  // A script is the one kind of data that a page opened from a folder may load.
  function tableOf({ dataset }) {
    return abkitTables[dataset.exercise] ?? new Promise((resolve, reject) => {
      const onload = () => resolve(abkitTables[dataset.exercise]);
      const script = document.createElement("script");
      document.head.append(Object.assign(script, { src: dataset.table, onload, onerror: reject }));
    });
  }

  const control = (form, name) => form.elements.namedItem(name);
  const lineOf = (form, name) => document.getElementById(`ab-${form.dataset.exercise}-${name}-verdict`);

  function show(line, verdict, typed, table) {
    const quoted = Object.assign(document.createElement("span"), { textContent: typed }).innerHTML;
    const unsure = verdict.status === "unsure";
    const word = table.words[verdict.status];
    let html = verdict.message.replaceAll("{value}", () => quoted);
    if (unsure) {
      const names = new Intl.ListFormat("en-GB").format(verdict.mend.map((n) => `<code>${n}</code>`));
      html += ` ${table.unsure.replaceAll("{names}", names)}`;
    }
    html ||= `${word[0].toUpperCase()}${word.slice(1)}.`;
    line.innerHTML = `<b>${unsure ? "?" : table.signs[verdict.status]}</b> <span>${html}</span>`;
    line.dataset.status = verdict.status;
  }

  async function check(form) {
    const { exercise } = form.dataset;
    const headline = form.querySelector("output");
    let table;
    try {
      table = await tableOf(form);
    } catch {
      headline.textContent = "The answers could not be loaded. Try again.";
      return;
    }
    const typed = table.parts.map((p, i) => control(forms.get(table.owners[i]), p.name).value.trim());
    const statuses = abkitLookUp(table, typed).flatMap((verdict, i) => {
      if (table.owners[i] !== exercise) return [];
      show(lineOf(form, table.parts[i].name), verdict, typed[i], table);
      return verdict.status;
    });
    const right = statuses.filter((status) => status === "right").length;
    const solved = right === statuses.length;
    const status = solved ? "right" : statuses.every((s) => s === "blank") ? "blank" : "wrong";
    const count = right && !solved ? ` (${right} of ${statuses.length} parts done)` : "";
    const whole = "whole" in form.dataset;
    const rest = solved && !whole ? " That leaves the function." : "";
    headline.textContent = `${exercise}: ${table.words[status]}${count}.${rest}`;
    // As in JupyterLab, the explanation waits if there is still something to write.
    const section = form.closest("section");
    if (solved && whole && !section.querySelector(".ab-prose")) {
      section.querySelector(".ab-why")?.setAttribute("open", "");
    }
  }

  function remember(field, name) {
    const key = `abkit ${location.pathname} ${name}`;
    try {
      field.value = localStorage.getItem(key) ?? field.value;
    } catch {
      return; // the browser allows no storage
    }
    for (const input of field instanceof RadioNodeList ? field : [field]) {
      input.addEventListener("input", () => localStorage.setItem(key, field.value));
    }
  }

  for (const [exercise, form] of forms) {
    const names = new Set([...form.querySelectorAll("input")].map((input) => input.name));
    for (const name of names) remember(control(form, name), `${exercise} ${name}`);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      check(form);
    });
    form.addEventListener("input", ({ target }) => {
      lineOf(form, target.name).replaceChildren();
      form.querySelector("output").textContent = "";
    });
  }
  for (const area of document.querySelectorAll(".ab-prose textarea")) remember(area, area.id);
})();
