// What the theme leaves out for those who use a keyboard or a screen reader.
"use strict";

for (const summary of document.querySelectorAll(".bd-sidenav summary")) {
  summary.ariaLabel = `Pages in ${summary.closest("li").querySelector("a").textContent}`;
}

// Whatever scrolls sideways must be able to take the focus.
{
  const observer = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
    }
  });
  const wide = "pre, div.math, div.math > *, .ab-output, .ab-frame, .pst-scrollable-table-container";
  addEventListener("load", async () => {
    await window.MathJax?.startup?.promise;
    for (const element of document.querySelectorAll(wide)) observer.observe(element);
  });
}
