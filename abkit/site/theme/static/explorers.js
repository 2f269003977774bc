// An explorer's controls pick one of its frames. A frame is fetched when it is first shown.
"use strict";

for (const explorer of document.querySelectorAll(".ab-explorer")) {
  const controls = [...explorer.querySelectorAll("[data-stops]")];
  const sentences = JSON.parse(explorer.dataset.sentences);

  const show = () => {
    let frame = 0; // the last control changes fastest
    for (const control of controls) {
      const stops = JSON.parse(control.dataset.stops);
      frame = frame * stops.length + Number(control.value);
      if (control.type === "range") {
        control.setAttribute("aria-valuetext", stops[control.value]);
        control.previousElementSibling.textContent = stops[control.value];
      }
    }
    explorer.querySelector("img").src = `${explorer.dataset.folder}/${frame}.webp`;
    const sentence = explorer.querySelector(".ab-sentence");
    if (sentence.textContent !== sentences[frame]) sentence.textContent = sentences[frame];
  };

  explorer.addEventListener("input", show);
  addEventListener("pageshow", show); // going back, a browser puts the controls where they were
}
