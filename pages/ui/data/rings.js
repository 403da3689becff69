// Outlines. They travel packed, as core/data/packing.py says, and are opened as rings: lists of [x, y].

function unpack(text) {
  return (text ? text.split(" ") : []).map((word) => {
    const raw = atob(word);
    const bytes = new Uint8Array(raw.length);
    for (let at = 0; at < raw.length; at++) bytes[at] = raw.charCodeAt(at);
    const values = new Int32Array(bytes.buffer);
    return Array.from({ length: values.length / 2 }, (_, at) => [values[2 * at] / 100, values[2 * at + 1] / 100]);
  });
}

function pack(rings) {
  const bytes = (ring) => new Uint8Array(Int32Array.from(ring.flat(), (value) => Math.round(100 * value)).buffer);
  return rings.map((ring) => btoa(Array.from(bytes(ring), (byte) => String.fromCharCode(byte)).join(""))).join(" ");
}

const pathOf = (rings) => rings.map((ring) => `M${ring.join(" ")}Z`).join("");
const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

function bounds(rings) {
  const wider = (box, [x, y]) => [Math.min(box[0], x), Math.min(box[1], y), Math.max(box[2], x), Math.max(box[3], y)];
  return rings.flat().reduce(wider, [Infinity, Infinity, -Infinity, -Infinity]);
}

// The rings, moved and stretched as the box `from` is to become `to`.
function stretched(rings, from, to) {
  const place = (value, axis) => to[axis] + ((value - from[axis]) * (to[axis + 2] - to[axis])) / (from[axis + 2] - from[axis] || 1);
  return rings.map((ring) => ring.map((point) => point.map(place)));
}

const blank = new OffscreenCanvas(1, 1).getContext("2d");
const encloses = (rings, [x, y]) => blank.isPointInPath(new Path2D(pathOf(rings)), x, y, "evenodd");
