// Looks answers up in the tables that abkit/site/tables.py writes. It computes no statistic.
"use strict";

// The value of plain arithmetic, as in arithmetic.lark; otherwise NaN.
const abkitNumber = (() => {
  const functions = new Set(["sqrt", "exp", "log", "abs", "ceil", "floor"]);
  const rules = {
    number: ([token]) => Number(token.value.replace(/[,_ ]/g, "")),
    add: ([a, b]) => a + b,
    subtract: ([a, b]) => a - b,
    multiply: ([a, b]) => a * b,
    divide: ([a, b]) => a / b,
    negate: ([a]) => -a,
    raise: ([a, , b]) => a ** b,
    call([token, a]) {
      const name = token.value.replace(/^(np|math)\./, "");
      return functions.has(name) ? Math[name](a) : NaN;
    },
  };
  const signs = { "−": "-", "–": "-", "×": "*", "÷": "/" };
  let parser;
  return (text) => {
    parser ??= abkitLark.get_parser({ transformer: rules });
    try {
      const value = parser.parse(text.toLowerCase().replace(/[−–×÷]/g, (sign) => signs[sign]));
      return Number.isFinite(value) ? value : NaN;
    } catch {
      return NaN;
    }
  };
})();

// Each part's verdict by its ID, given a function from an ID to the text that was typed.
// A part's `fix` lists the wrong parts that it rests on. It is not judged until they are fixed.
function abkitLookUp({ parts, messages }, typed) {
  const verdicts = new Map();
  const between = (value, low, high) => low <= value && value <= high;
  for (const { id, truth, needs, rows } of parts) {
    const earlier = needs.map((need) => verdicts.get(need));
    const fix = [...new Set(earlier.flatMap((e) => (e.status === "wrong" ? [e.id] : e.fix)))];
    const earlierError = Math.max(0, ...earlier.map((e) => e.error));
    const text = typed(id).trim();
    const choice = typeof truth === "string";
    const value = choice || !text ? text : abkitNumber(text);
    const verdict = { id, fix, error: earlierError, message: "" };
    verdicts.set(id, verdict);
    if (!text) {
      verdict.status = "blank";
    } else if (fix.length) {
      verdict.status = "waiting";
    } else if (Number.isNaN(value)) {
      Object.assign(verdict, { status: "wrong", unreadable: true });
    } else {
      const holds = ([low, high, , , error, ...given]) =>
        between(value, low, high) && error <= earlierError && (!given.length || between(earlier[0].value, ...given));
      const [, , right, message = 0] = rows.find(holds) ?? [];
      const error = choice ? Number(value !== truth) : Math.abs((value - truth) / (truth || 1));
      Object.assign(verdict, { status: right ? "right" : "wrong", message: messages[message], error, value });
    }
  }
  return verdicts;
}
