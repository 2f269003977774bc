// Whatever scrolls sideways must be within reach of the keyboard.
"use strict";

{
  const observer = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
    }
  });
  const wide = "pre, div.math, .ab-output, .ab-frame, .pst-scrollable-table-container, dt.sig";
  addEventListener("load", async () => {
    await window.MathJax?.startup?.promise;
    for (const element of document.querySelectorAll(wide)) observer.observe(element);
  });
}
