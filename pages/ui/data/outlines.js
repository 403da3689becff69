// Guessing, mending and accepting outlines. An object's `polygons` are a person's label. Its `guess` is whatever a
// machine last drew, and becomes the label only when it is accepted.

const STRAY = 0.05; // An outline stays where it is while it overhangs its box by no more than this share of its size.

class Outlines extends Landmarks {
  guesses = new Map(); // By box, those of this photo that nobody has touched. They are not stored.
  clicks = []; // On the selected object: those that have been answered, and then those that wait.

  guessOf(item) {
    return item.guess || (!item.polygons && this.data.outlining && this.guesses.get(`${item.box}`)) || "";
  }

  outlineOf(item) {
    return this.guessOf(item) || item.polygons;
  }

  // The selected object, if its outline can be worked on.
  get mending() {
    return this.open && this.data.outlining && this.cursor === undefined ? this.current : undefined;
  }

  get guessed() {
    return [...this.objects, ...this.proposals].filter((item) => this.guessOf(item) && !this.questions.about(item.box));
  }

  ask(item, fields, take) {
    const { name: photo } = this.data;
    const stands = () => this.data.name === photo && [...this.objects, ...this.proposals].some((other) => same(other, item));
    this.questions.ask({ photo, label: item.label, box: item.box, outline: "", clicks: [], ...fields }, stands, take);
  }

  // A selected box that has no outline is given a guess.
  askForGuess() {
    this.questions.withdraw();
    const item = this.mending;
    if (!item || item.ignore || this.outlineOf(item) || this.guesses.has(`${item.box}`) || this.questions.about(item.box)) return;
    this.ask(item, {}, (guess) => {
      this.guesses = new Map(this.guesses).set(`${item.box}`, guess);
      this.askForPart(item);
    });
  }

  reguess() {
    const item = this.mending;
    if (item && !this.questions.about(item.box)) this.ask(item, {}, (guess) => this.redraw(item, guess));
  }

  // Stores a new guess, and gives the object as it then is. The selection may have moved on while the server worked.
  redraw(item, guess) {
    if (!guess || guess === item.guess) return item;
    const selected = this.selected;
    this.change([[item, { ...item, guess }]]);
    const after = this.selected;
    if (!same(item, selected)) this.selected = selected;
    return after;
  }

  // Whether a click here is meant for the selected object's outline, rather than to select another.
  mends(event) {
    const [item, at] = [this.mending, this.point(event)];
    if (!item) return false;
    if (event.shiftKey) return holds(item.box.map((edge, side) => edge + (side < 2 ? -1 : 1) * longSide(item.box)), at);
    if (encloses(unpack(this.outlineOf(item)), at)) return true;
    // What has an outline there is another object. So is a box within this one.
    const other = (one) => one !== item && holds(one.box, at) &&
      (this.outlineOf(one) ? encloses(unpack(this.outlineOf(one)), at) : holds(item.box, one.box));
    return holds(item.box, at) && ![...this.objects, ...this.proposals].some(other);
  }

  click(item, at) {
    this.picked = true;
    const live = ({ box, asked }) => `${box}` === `${item.box}` && (asked || this.questions.about(box));
    this.clicks = [...this.clicks.filter(live), { box: item.box, at }];
    this.askForPart(item);
  }

  // Each click works on what the last has left, so they are asked one at a time.
  askForPart(item) {
    const next = this.clicks.findIndex(({ asked, box }) => !asked && `${box}` === `${item.box}`);
    if (next < 0 || this.questions.about(item.box)) return;
    this.clicks[next].asked = true;
    const clicks = this.clicks.slice(0, next + 1).map(({ at }) => at);
    this.ask(item, { outline: this.outlineOf(item), clicks }, (guess) => this.askForPart(this.redraw(item, guess)));
  }

  // The object with this outline as its label. Each side of its box follows the outline, where that has moved.
  labelled(item, polygons) {
    const [was, now] = [item.polygons, polygons].map((text) => bounds(unpack(text)));
    const box = this.tidy(now.map((value, side) => (value === was[side] ? item.box[side] : value)));
    return { ...item, polygons, guess: "", box: area(box) ? box : item.box };
  }

  approve() {
    if (this.guessed.includes(this.mending)) this.acceptOutlines([this.mending]);
  }

  approveAll() {
    if (this.data.outlining) this.acceptOutlines(this.guessed);
  }

  acceptOutlines(items) {
    // A proposal goes in as a new box. As a changed one, it would be listed among those that were turned down.
    const before = (item) => (items.length > 1 && item.score !== undefined ? undefined : item);
    this.change(items.map((item) => [before(item), this.labelled(item, this.guessOf(item))]));
  }

  // Removes the guess, or if there is none, the accepted outline.
  discard() {
    const item = this.mending;
    if (!item) return;
    const fields = this.guessOf(item) ? { guess: "" } : { polygons: "" };
    this.guesses = new Map(this.guesses).set(`${item.box}`, "");
    this.alter(fields);
  }

  // The object in a new box. Its outline belongs to the pixels, so it stays while the box still holds it. Otherwise it
  // is carried along, and is a guess again, since nobody has seen whether it fits there.
  reboxed(item, box) {
    if (item.score !== undefined) return { ...item, box, guess: "" };
    const rings = unpack(item.guess || item.polygons);
    const own = bounds(rings);
    const overhang = (round) => Math.max(...own.map((value, side) =>
      ((side < 2 ? round[side] - value : value - round[side]) - 1) / (own[2 + (side % 2)] - own[side % 2] || 1)));
    if (!rings.length || overhang(box) <= Math.max(STRAY, overhang(item.box))) return { ...item, box };
    return { ...item, box, polygons: "", guess: pack(stretched(rings, own, box)) };
  }

  // What the strip over the photo says.
  get outlineAdvice() {
    const item = this.mending;
    if (this.questions.problem) return this.questions.problem;
    if (!item) return this.data.outlineNote || "Draw or select a box to outline it.";
    if (this.questions.about(item.box)) return "Outlining…";
    if (!this.outlineOf(item)) return "No outline.";
    const how = this.showsPoints ? "Click to add or remove a part, or drag a point." : "Zoom in to drag its points.";
    return `${this.guessOf(item) ? "A guess." : "Accepted."} ${how}`;
  }
}
