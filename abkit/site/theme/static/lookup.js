// Looks answers up in the tables that abkit/site/tables.py writes. It computes no statistic.
"use strict";

var abkitTables = {};

// The number that a text spells, such as 0.05, 1e-3, 25,549 or 448/8000; otherwise NaN.
function abkitNumber(text) {
  const [top, bottom = 1, ...more] = text.replaceAll("−", "-").split("/").map((piece) => {
    piece = piece.trim();
    if (/^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/.test(piece)) piece = piece.replaceAll(",", "");
    return /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(piece) ? Number(piece) : NaN;
  });
  return more.length || !Number.isFinite(top / bottom) ? NaN : top / bottom;
}

// A verdict for each part of `table`, given the text typed for each. The status "unsure" means that
// the answer may follow from earlier values that the table lacks; `mend` names those.
function abkitLookUp(table, typed) {
  const rounded = (v) => (typeof v === "string" ? v : Number(v.toPrecision(table.figures)));
  const held = new Map(); // each earlier part's value, and the typed answers that made it untrue
  const slips = [];
  return table.parts.map((part, place) => {
    const earlier = part.reads.map((name) => held.get(name));
    const mend = [...new Set(earlier.flatMap((e) => e.from))];
    const found = part.cases.find(([values]) => values.every((v, i) => v === earlier[i].value));
    const [, implied, ownRows = []] = found ?? [];

    const text = typed[place].trim();
    const value = part.kind === "choice" ? text : abkitNumber(text);
    if (!text || Number.isNaN(value)) {
      held.set(part.name, { value: implied, from: implied === part.right ? [] : mend });
      if (!text) return { status: "blank", message: "" };
      return { status: "wrong", message: part.faults[text.includes("%") ? "%" : "text"] };
    }

    // A zero, or a wrong number typed again, shows no method, and follows from nothing.
    const mayFollow = part.kind === "choice" || (value !== 0 && !slips.includes(value));
    const rows = mayFollow ? [...ownRows, ...part.rows] : part.rows;
    const row = rows.find(([low, high]) => low <= value && value <= high);
    const verdict = { ...table.verdicts[row ? row[2] : 0] };
    if (verdict.afterSlip && !slips.length) verdict.message = "";
    if (verdict.status === "wrong" && !found && mayFollow) {
      Object.assign(verdict, { status: "unsure", mend }, row ? {} : { message: "" });
    }
    if (verdict.status === "wrong") slips.push(value);
    const kept = value === 0 ? part.right : rounded(value);
    held.set(part.name, { value: kept, from: kept === part.right ? [] : [part.name] });
    return verdict;
  });
}
