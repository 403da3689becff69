// The box editor: its state, and what the keys and the buttons do.

const UNNAMED = "object";
const KEYS = {
  arrowleft: "previous", arrowright: "next", delete: "remove", backspace: "remove", enter: "accept",
  escape: "deselect", b: "background", i: "ignore", n: "unlabelled", p: "partly", l: "marking", s: "skip",
  a: "approve", o: "reguess", x: "discard", z: "zoom",
};
const STEPS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, -1], arrowdown: [0, 1] };

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const area = ([x0, y0, x1, y1]) => Math.max(x1 - x0, 0) * Math.max(y1 - y0, 0);
const longSide = ([x0, y0, x1, y1]) => Math.max(x1 - x0, y1 - y0);
const asLabel = ({ score, ...item }) => item;
// Whether a point or another box lies within a box.
const holds = (box, inner) => inner.every((value, at) => value >= box[at % 2] && value <= box[2 + (at % 2)]);

function overlap(a, b) {
  const shared = area(a.map((value, side) => (side < 2 ? Math.max : Math.min)(value, b[side])));
  return shared / (area(a) + area(b) - shared);
}

class Editor extends Pointer {
  ledger = new Ledger();
  questions = new Questions(this.ledger);
  dismissed = [];

  constructor(root) {
    super();
    this.root = root;
    this.canvas = this.part("canvas");
    root.onkeydown = (event) => this.key(event);
    root.onclick = (event) => {
      const action = event.target.closest("[data-do]")?.dataset.do;
      if (action) this.act(() => this[action]());
      if (event.target !== this.part("naming")) root.focus({ preventScroll: true });
    };
    this.part("naming").onchange = ({ target }) => {
      const name = target.value.trim().replace(/\s+/g, " ");
      target.value = "";
      if (name) this.act(() => this.relabel(name));
      root.focus({ preventScroll: true });
    };
    this.canvas.onpointerdown = (event) => this.press(event);
    this.canvas.onpointermove = (event) => this.move(event);
    this.canvas.onpointerup = () => this.act(() => this.release());
    this.canvas.oncontextmenu = (event) => this.act(() => this.removePoint(event));
    this.canvas.onpointercancel = () => this.act(() => this.deselect());
    this.canvas.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    addEventListener("beforeunload", (event) => root.isConnected && this.ledger.saving && event.preventDefault());
    const retrying = setInterval(() => (root.isConnected ? this.ledger.retry() : clearInterval(retrying)), 1500);
    new ResizeObserver(() => this.data && this.draw()).observe(this.canvas);
    root.focus({ preventScroll: true });
  }

  part(name) {
    return this.root.querySelector(`.${name}`);
  }

  update(data, post) {
    const last = this.data;
    if (last?.series !== data.series) [this.ledger.done, this.ledger.undone, this.label] = [[], [], undefined];
    if (last?.series !== data.series || last.index !== data.index) {
      [this.selected, this.drag, this.dismissed, this.cursor] = [undefined, undefined, [], undefined];
      this.view = [0, 0, data.width, data.height];
      [this.guesses, this.clicks, this.nodes, this.questions.problem, this.ledger.view] = [new Map(), [], new Map(), ""];
      const layers = Array.from({ length: 4 }, () => svg("g", {}));
      [this.closeUp, this.resting, this.marks, this.layer] = layers;
      this.canvas.replaceChildren(photoLayer(data.picture, this.view), ...layers);
    }
    if (last?.series === data.series) this.followRenaming(last, data);
    this.data = data;
    this.noteOffers(data);
    this.ledger.post = post;
    this.ledger.confirm(data);
    this.showCloseUp(data);
    this.questions.hear(data.answers);
    if (this.label === undefined) this.unnamed = !data.colours.length;
    this.label ??= data.objects[0]?.label ?? data.colours[0]?.[0] ?? UNNAMED;
    this.refresh();
  }

  // If the class of the next box has been renamed or merged elsewhere, its old name must not come back.
  followRenaming(last, data) {
    const [before, now] = [last, data].map(({ colours }) => colours.map(([name]) => name));
    if (this.ledger.saving || !before.includes(this.label) || now.includes(this.label)) return;
    this.label = now.find((name) => !before.includes(name));
    [this.ledger.done, this.ledger.undone] = [[], []];
  }

  // The photo that is wanted, which may not have arrived yet.
  get wanted() {
    return this.ledger.pending.findLast((step) => "go" in step)?.go ?? this.data.index;
  }

  get open() {
    return this.data.editable && this.wanted === this.data.index;
  }

  // The photo's boxes and the proposals that are left. A crowd makes these slow to work out, so they are kept.
  get shown() {
    const { data, dismissed, ledger: { pending } } = this;
    if (this.kept?.data !== data || this.kept.pending !== pending || this.kept.dismissed !== dismissed) {
      const photo = this.ledger.shown(data);
      // The server has already dropped the proposals that repeat a stored box.
      const added = pending.filter((step) => step.photo === data.name && step.after && !step.proposed);
      const covering = [...dismissed, ...added.map((step) => step.after)];
      const proposals = data.proposals.filter((offer) =>
        !photo.objects.some((item) => sameBox(item, offer)) && !covering.some((item) => overlap(item.box, offer.box) > 0.5));
      this.kept = { data, pending, dismissed, ...photo, proposals };
    }
    return this.kept;
  }

  get objects() { return this.shown.objects; }
  get proposals() { return this.shown.proposals; }

  get current() {
    return [...this.objects, ...this.proposals].find((item) => same(item, this.selected));
  }

  get classes() {
    const colours = new Map(this.data.colours);
    for (const name of [...this.objects.filter((item) => !item.ignore).map((item) => item.label), this.label]) {
      if (!colours.has(name)) colours.set(name, this.data.palette[colours.size % this.data.palette.length]);
    }
    return colours;
  }

  get pixel() {
    return 1 / (this.canvas.getScreenCTM()?.a || 1);
  }

  act(action) {
    action();
    this.refresh();
  }

  refresh() {
    if (!this.drag) this.askForGuess();
    this.draw();
  }

  // The box that choosing a class would change. A box that was just drawn is selected too, but a class chosen then is
  // meant for the next box, unless this is the very first box and has no name yet.
  get relabelling() {
    const first = this.unnamed && this.ledger.done.length === 1;
    return this.picked || first ? this.current : undefined;
  }

  // Each change is [before, after]. Changing a proposal makes it a box. `fields` go into each edit.
  change(changes, fields = {}) {
    if (!this.open || !changes.length) return;
    const { name: photo, index } = this.data;
    const { labelled: was, partial: wasPartial, unchecked: wasUnchecked } = this.shown;
    const shared = { photo, index, labelled: false, was, wasPartial, wasUnchecked, ...fields };
    const edits = changes.map(([before, after]) => {
      const offered = before?.score !== undefined;
      // Neither a changed proposal nor a deleted box should be proposed again.
      if (offered || (before && !after)) this.dismissed = [...this.dismissed, before];
      const proposed = after?.score !== undefined && (!offered || before.label === after.label);
      return { ...shared, before: offered ? undefined : before, after: after && asLabel(after), proposed };
    }).filter((edit) => edit.before || edit.after || edit.labelled);
    if (edits.length) this.ledger.record(edits);
    this.selected = changes.length === 1 && changes[0][1] ? asLabel(changes[0][1]) : undefined;
  }

  alter(fields) {
    const item = this.current;
    if (item && !same(item, { ...item, ...fields })) this.change([[item, { ...item, ...fields }]]);
  }

  go(index) {
    if (index >= 0 && index < this.data.count && index !== this.wanted) this.ledger.send({ go: index });
  }

  previous() { this.go(this.wanted - 1); }
  next() { this.go(this.wanted + 1); }
  unlabelled() { this.go(this.data.unlabelled ?? -1); }
  deselect() { this.selected = this.drag = this.cursor = undefined; }
  remove() { if (this.current) this.change([[this.current, undefined]]); }
  undo() { this.reveal(this.ledger.reverse(this.ledger.done, this.ledger.undone)); }
  redo() { this.reveal(this.ledger.reverse(this.ledger.undone, this.ledger.done)); }

  // A region that is ignored for every class has none of its own, so it takes the current one when it is put back.
  ignore() {
    const { label, ignore } = this.current ?? {};
    this.alter({ ignore: !ignore, label: this.classes.has(label) ? label : this.label });
  }

  reveal(edit) {
    [this.selected, this.picked] = [edit?.after, false];
    this.clicks = [];
    this.rewind(edit);
    if (edit) this.go(edit.index);
  }

  relabel(label) {
    if (this.relabelling) this.alter({ label });
    [this.label, this.unnamed] = [label, false];
  }

  accept() {
    if (!this.open) return;
    const marked = this.objects.filter((item) => this.offered(item)).map((item) => [item, this.withOffer(item)]);
    const changes = [...marked, ...this.proposals.map((offer) => [undefined, this.withOffer(offer)])];
    const checking = this.shown.unchecked && { labelled: true, unchecked: false, partial: false };
    this.change(checking ? [...changes, []] : changes, { finishing: true, ...checking });
    this.deselect();
    this.go(this.data.unlabelled ?? this.wanted + 1);
  }

  background() {
    if (!this.open || this.objects.length) return;
    this.change([[undefined, undefined]], { labelled: true });
    this.go(this.data.unlabelled ?? this.wanted + 1);
  }

  partly() {
    if (this.objects.length) this.change([[undefined, undefined]], { labelled: true, partial: !this.shown.partial });
  }

  key(event) {
    const key = event.key.toLowerCase();
    if (event.altKey || event.target.matches("input") || (key === "enter" && event.target.matches("button"))) return;
    let action;
    if (event.ctrlKey || event.metaKey) {
      if (key === "z" || key === "y") action = () => (key === "y" || event.shiftKey ? this.redo() : this.undo());
    } else if (event.shiftKey && STEPS[key]) {
      action = () => this.current && this.alter(this.reboxed(this.current, this.moved(this.current.box, STEPS[key], this.pixel)));
    } else if (event.shiftKey && key === "a") {
      action = () => this.approveAll();
    } else if (/^[1-9]$/.test(key) && key <= this.classes.size) {
      action = () => this.relabel([...this.classes.keys()][key - 1]);
    } else if (KEYS[key]) {
      action = () => this[KEYS[key]]();
    }
    if (!action) return;
    event.preventDefault();
    this.act(action);
  }
}

export default function ({ data, parentElement, setStateValue }) {
  const root = parentElement.querySelector(".root");
  root.editor ??= new Editor(root);
  root.editor.update(data, setStateValue);
}
