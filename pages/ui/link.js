// One action of the user makes at most one step in the browser's history. Streamlit alone makes two for a page switch,
// the first without the link's values, and Back would stop there.
() => {
  if (window.shapewrightHistory) return;
  window.shapewrightHistory = true;
  const push = history.pushState.bind(history);
  let acted = false;
  for (const type of ["pointerdown", "pointerup", "click", "keydown", "drop", "change"]) {
    addEventListener(type, () => (acted = true), true);
  }
  addEventListener("popstate", () => (acted = false));
  history.pushState = (...entry) => {
    if (acted) push(...entry);
    else history.replaceState(...entry);
    acted = false;
  };
}
