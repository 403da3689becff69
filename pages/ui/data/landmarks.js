// Placing and dragging landmarks in the box editor. They travel as a flat list of x and y, with null where one is missing.

const DOT = 5; // The radius of a landmark of the selected box, in screen pixels.

const pairs = (flat = []) => Array.from({ length: flat.length / 2 }, (_, at) => flat.slice(2 * at, 2 * at + 2));

class Landmarks extends Display {
  cursor; // While landmarks are being placed, the number of the next one, from 0.
  doubted = new Set(); // The places of doubtful proposals. One stays flagged, even when stored, until it is moved.

  noteOffers({ landmarkOffers }) {
    this.offers = new Map(landmarkOffers.map((offer) => [`${offer.box}`, offer.landmarks]));
    for (const { landmarks, doubtful } of landmarkOffers) for (const at of doubtful) this.doubted.add(`${pairs(landmarks)[at]}`);
  }

  offered(item) {
    return item.landmarks?.length || (this.cursor !== undefined && same(item, this.selected)) ? undefined : this.offers.get(`${item.box}`);
  }

  withOffer(item) {
    return { ...item, landmarks: this.offered(item) ?? item.landmarks ?? [] };
  }

  // The names of a class's landmarks. Their number is that of its other objects.
  namesOf(item) {
    const names = new Map(this.data.landmarkNames).get(item.label) ?? [];
    const here = this.objects.filter((other) => other.label === item.label && !same(other, item));
    const count = Math.max(names.length, ...here.map((other) => pairs(other.landmarks).length));
    return Array.from({ length: count }, (_, at) => names[at] ?? "");
  }

  // Starts at the first landmark that is missing, or adds more if none is.
  marking() {
    if (this.cursor !== undefined) return void (this.cursor = undefined);
    if (!this.current && this.objects.length === 1) this.selected = this.objects[0];
    if (!this.current || !this.open) return;
    const points = pairs(this.current.landmarks);
    const missing = points.findIndex(([x]) => x === null);
    this.cursor = missing < 0 ? points.length : missing;
  }

  skip() {
    if (this.cursor !== undefined) this.placeNext([null, null]);
  }

  unmark() {
    this.cursor = undefined;
    this.alter({ landmarks: [] });
  }

  placeNext(place) {
    const wanted = this.namesOf(this.current).length;
    const points = pairs(this.current.landmarks);
    while (points.length < Math.max(wanted, this.cursor)) points.push([null, null]);
    points[this.cursor] = place;
    this.alter({ landmarks: points.flat() });
    const next = points.findIndex(([x], at) => at > this.cursor && x === null);
    this.cursor = next >= 0 ? next : points.length === wanted ? undefined : points.length;
  }

  // After an undo, placing goes on from the landmark that was taken back.
  rewind(edit) {
    if (this.cursor === undefined) return;
    const [was, now] = [edit?.before, edit?.after].map((item) => pairs(item?.landmarks));
    const changed = was.findIndex((point, at) => `${point}` !== `${now[at] ?? [null, null]}`);
    this.cursor = edit?.after && changed >= 0 && (now[changed]?.[0] ?? null) === null ? changed : undefined;
  }

  inPhoto(at) {
    return this.tidy([...at, ...at]).slice(0, 2);
  }

  // The nearest landmark within reach of the pointer. While placing, only a click on the dot itself catches one.
  landmarkAt(event) {
    const [at, placing] = [this.point(event), this.cursor !== undefined];
    let best, reach = (placing ? DOT : REACH) * this.pixel;
    for (const item of placing ? [this.current] : [...this.objects, ...this.proposals]) {
      for (const [number, [x, y]] of pairs(this.withOffer(item).landmarks).entries()) {
        const distance = x === null ? Infinity : Math.hypot(x - at[0], y - at[1]);
        if (distance < reach) [best, reach] = [{ item, number }, distance];
      }
    }
    return best;
  }

  // The landmarks of the dragged object, with the dragged one where the pointer is.
  get dragged() {
    const { item, number, place } = this.drag;
    return pairs(this.withOffer(item).landmarks).with(number, place).flat();
  }

  landmarkLayer(item, colour, active) {
    const group = svg("g", { class: `landmarks ${this.offered(item) ? "offered" : ""}`, color: colour });
    for (const [number, [x, y]] of pairs(active && this.drag?.place ? this.dragged : this.withOffer(item).landmarks).entries()) {
      if (x === null) continue;
      const doubtful = this.doubted.has(`${[x, y]}`);
      // A line of no length is a dot, which keeps its size on the screen at any zoom.
      const dot = (kind) => svg("path", { d: `M${x} ${y}h0`, class: `${kind} ${doubtful ? "doubtful" : ""}` });
      group.append(dot("rim"), dot("point"));
      if (!active) continue;
      const text = svg("text", { transform: `translate(${x} ${y}) scale(${this.pixel})`, x: DOT + 4, y: -DOT });
      text.textContent = `${number + 1}${doubtful ? "?" : ""}`;
      group.append(text);
    }
    return group;
  }

  // What to do next, if landmarks are being placed or are on offer.
  get landmarkAdvice() {
    if (this.cursor !== undefined) {
      const names = this.namesOf(this.current);
      const [of, name] = [this.cursor < names.length ? ` of ${names.length}` : "", names[this.cursor]];
      return `Click landmark ${this.cursor + 1}${of}${name ? `: ${name}` : ""}.`;
    }
    const offers = [...this.objects, ...this.proposals].flatMap((item) => pairs(this.offered(item)));
    if (!offers.length) return "";
    const doubtful = offers.some((point) => this.doubted.has(`${point}`));
    return `The white landmarks are proposals. Drag any that are wrong${doubtful ? "; the red ones are doubtful" : ""}.`;
  }
}
