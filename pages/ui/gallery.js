// A grid of pictures with captions, each a button. Captions are set only as text.

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".root");
  root.classList.toggle("few", data.columns > 0);
  root.style.setProperty("--columns", data.columns);
  root.style.setProperty("--width", `${16 * data.width}px`);
  root.style.setProperty("--aspect", data.aspect);
  const focused = [...root.children].indexOf(parentElement.activeElement);
  root.replaceChildren(...data.tiles.map(([picture, caption, note, hint], index) => {
    const onclick = () => setTriggerValue("clicked", data.first + index);
    const tile = element(
      "button", { title: hint, disabled: !data.clickable, onclick },
      element("img", { src: picture, alt: "" }),
      element("span", { className: "caption" }, caption),
      element("span", { className: "note" }, note),
    );
    if (data.first + index === data.selected) tile.setAttribute("aria-current", "true");
    return tile;
  }));
  root.children[focused]?.focus({ preventScroll: true });
}
