// Helpers that go in front of each component's own script.

function html(tag, className, text) {
  return Object.assign(document.createElement(tag), { className, textContent: text ?? "" });
}

function svg(tag, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

function rectangle([x0, y0, x1, y1], attributes) {
  return svg("rect", { x: x0, y: y0, width: x1 - x0, height: y1 - y0, ...attributes });
}

function photoLayer(picture, [x, y, right, bottom]) {
  return svg("image", { href: picture, x, y, width: right - x, height: bottom - y, preserveAspectRatio: "none" });
}

// A box and its outline, over a dark edge that keeps them visible on any photo.
function objectLayer(item, colour, kind = "", outline = item.polygons) {
  const group = svg("g", { class: `object ${kind} ${item.ignore ? "ignored" : ""}`, color: colour });
  const path = pathOf(unpack(outline));
  if (path && kind.includes("selected")) group.append(svg("path", { d: path, class: "edge" }));
  if (path) group.append(svg("path", { d: path, class: "outline" }));
  group.append(rectangle(item.box, { class: "edge" }), rectangle(item.box, { class: "box" }));
  return group;
}

