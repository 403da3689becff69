// A grid of photos or crops, each a button.

export default function ({ data, parentElement, setTriggerValue }) {
  const colours = new Map(data.colours);
  const tiles = data.tiles.map((tile) => {
    const [x0, y0, x1, y1] = tile.view;
    const view = svg("svg", { viewBox: `${x0} ${y0} ${x1 - x0} ${y1 - y0}` });
    view.append(photoLayer(tile.picture, tile.view));
    view.append(...tile.objects.map((item) => objectLayer(item, colours.get(item.label))));
    const caption = html("span", "caption");
    caption.append(html("span", "name", tile.title));
    if (tile.badge) caption.append(html("span", "badge", tile.badge));
    const button = html("button", tile.faded ? "tile faded" : "tile");
    button.append(view, caption);
    if (tile.note) button.append(html("span", "note", tile.note));
    button.title = tile.hint;
    button.disabled = !data.clickable;
    button.onclick = () => setTriggerValue("clicked", tile.id);
    return button;
  });
  parentElement.querySelector(".root").replaceChildren(...tiles);
}
