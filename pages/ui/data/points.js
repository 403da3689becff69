// Dragging an outline by its points. An outline may have thousands, so only some are shown, and more on zooming in.

const SPACING = 24; // Points are shown this many screen pixels apart. A drag takes those in between along with it.
const GRIP = 6; // A point or the line is caught within this many screen pixels.
const ROOMY = 40; // On an object that is smaller on the screen than this, points would leave nothing to drag the box by.

// For each point of a ring, how far it is from point `from`, the shorter way round.
function distancesAlong(ring, from) {
  let length = 0;
  const places = ring.map((point, at) => (length += apart(point, ring.at(at - 1))));
  return places.map((place) => Math.min(Math.abs(place - places[from]), length - Math.abs(place - places[from])));
}

class Points extends Outlines {
  get showsPoints() {
    const box = this.mending?.box;
    return Boolean(box) && longSide(box) >= ROOMY * this.pixel;
  }

  // The numbers of the points of a ring that are shown.
  gripsOf(ring) {
    let since = Infinity;
    const spacing = SPACING * this.pixel;
    return [...ring.keys()].filter((at) => {
      since += apart(ring[at], ring.at(at - 1));
      if (since < spacing) return false;
      since = 0;
      return true;
    });
  }

  // The point under the pointer. On the line between two points, it is a new one.
  gripAt(event) {
    if (!this.showsPoints || event.shiftKey) return undefined;
    const [item, at, reach] = [this.mending, this.point(event), GRIP * this.pixel];
    if (handlesOf(item.box).some((handle) => apart(handle, at) < reach)) return undefined;
    const rings = unpack(this.outlineOf(item));
    let [best, least] = [undefined, reach];
    for (const [ring, points] of rings.entries()) {
      for (const index of this.gripsOf(points)) {
        if (apart(points[index], at) < least) [best, least] = [{ item, rings, ring, index }, apart(points[index], at)];
      }
    }
    if (best) return best;
    for (const [ring, points] of rings.entries()) {
      for (const [index, end] of points.entries()) {
        const start = points.at(index - 1);
        const along = (at[0] - start[0]) * (end[0] - start[0]) + (at[1] - start[1]) * (end[1] - start[1]);
        const share = clamp(along / (apart(start, end) ** 2 || 1), 0, 1);
        const foot = start.map((value, axis) => value + share * (end[axis] - value));
        if (apart(foot, at) < least) [best, least] = [{ ring, index, foot }, apart(foot, at)];
      }
    }
    return best && { ...best, item, rings: rings.with(best.ring, rings[best.ring].toSpliced(best.index, 0, best.foot)) };
  }

  bent({ rings, ring, index }, step) {
    const [distances, spacing] = [distancesAlong(rings[ring], index), SPACING * this.pixel];
    return rings.with(ring, rings[ring].map((point, at) => {
      const share = distances[at] < spacing ? Math.cos((Math.PI / 2) * (distances[at] / spacing)) ** 2 : 0;
      return share ? this.inPhoto(point.map((value, axis) => value + share * step[axis])) : point;
    }));
  }

  // What a person does to an accepted outline needs no accepting.
  reshape(item, rings) {
    const outline = pack(rings.filter((ring) => ring.length > 2));
    if (!outline) this.discard();
    else this.alter(this.guessOf(item) ? { guess: outline } : this.labelled(item, outline));
  }

  removePoint(event) {
    const grip = this.gripAt(event);
    if (!grip) return;
    event.preventDefault();
    const { item, rings, ring, index } = grip;
    const distances = distancesAlong(rings[ring], index);
    this.reshape(item, rings.with(ring, rings[ring].filter((_, at) => distances[at] >= SPACING * this.pixel)));
  }

  pointLayer(rings) {
    const dots = rings.flatMap((ring) => this.gripsOf(ring).map((at) => `M${ring[at]}h0`)).join("");
    const group = svg("g", { class: "grips" });
    group.append(svg("path", { d: dots, class: "rim" }), svg("path", { d: dots, class: "point" }));
    return group;
  }
}
