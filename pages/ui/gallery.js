// A grid of pictures with captions, each a button. Captions are set only as text.

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function update(node, properties) {
  for (const [name, value] of Object.entries(properties)) if (node[name] !== value) node[name] = value;
}

export default live.following(({ data, parentElement, setTriggerValue }) => {
  const root = parentElement.querySelector(".root");
  root.classList.toggle("few", data.columns > 0);
  root.style.setProperty("--columns", data.columns);
  root.style.setProperty("--width", `${16 * data.width}px`);
  root.style.setProperty("--aspect", data.aspect);

  // Tiles are reused, so that only a picture that has changed is decoded again.
  while (root.children.length > data.tiles.length) root.lastChild.remove();
  while (root.children.length < data.tiles.length) {
    const texts = ["caption", "note"].map((className) => element("span", { className }));
    root.append(element("button", {}, element("img", { alt: "" }), ...texts));
  }
  data.tiles.forEach(([src, caption, note, title], index) => {
    const tile = root.children[index];
    update(tile, { title, disabled: !data.clickable, onclick: () => setTriggerValue("clicked", data.first + index) });
    [{ src }, { textContent: caption }, { textContent: note }].forEach((to, part) => update(tile.children[part], to));
  });

  function mark() {
    const selected = window.gallerySelections?.[data.name] - data.first;
    [...root.children].forEach((tile, index) => update(tile, { ariaCurrent: index === selected ? "true" : null }));
  }
  mark();
  removeEventListener("gallery-selection", root.mark);
  addEventListener("gallery-selection", (root.mark = mark));
  return () => removeEventListener("gallery-selection", mark);
});
