// The box editor. The page shows what is stored plus its own edits that the server has not yet confirmed, and sends
// all of those each time, so that none is lost when one redraw overtakes another.

const REACH = 9; // screen pixels within which a handle or an edge is caught
const SMALLEST = 4; // screen pixels; a shorter drag is a click
const KEYS = {
  arrowleft: "previous", arrowright: "next", delete: "remove", backspace: "remove", enter: "accept",
  escape: "deselect", b: "background", i: "ignore", n: "unlabelled",
};
const STEPS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, -1], arrowdown: [0, 1] };

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const area = ([x0, y0, x1, y1]) => Math.max(x1 - x0, 0) * Math.max(y1 - y0, 0);
const same = (a, b) => Boolean(a && b) && a.label === b.label && a.ignore === b.ignore && `${a.box}` === `${b.box}`;
const asLabel = ({ label, box, ignore, polygons, score }) => ({
  label, box, ignore, polygons: score === undefined ? polygons : [], // a proposal's outline is a guess, not a label
});

function overlap(a, b) {
  const shared = area(a.map((value, side) => (side < 2 ? Math.max : Math.min)(value, b[side])));
  return shared / (area(a) + area(b) - shared);
}

// What has been edited, and what can be undone.
class Ledger {
  id = Math.random().toString(36).slice(2);
  count = 0;
  pending = [];
  done = [];
  undone = [];

  send(...steps) {
    this.pending.push(...steps.map((step) => ({ ...step, number: ++this.count })));
    this.post("log", { editor: this.id, steps: this.pending });
  }

  confirm(numbers) {
    this.pending = this.pending.filter((step) => step.number > (numbers[this.id] ?? 0));
  }

  record(edits) {
    this.done.push(edits);
    this.undone = [];
    this.send(...edits);
  }

  // Takes the last group from one stack, reverses it, and gives the photo on which that happened.
  reverse(from, to) {
    const edits = from.pop()?.map((edit) => ({
      ...edit, before: edit.after, after: edit.before, labelled: edit.was, was: edit.labelled,
    })).reverse();
    if (!edits) return undefined;
    to.push(edits);
    this.send(...edits);
    return edits[0].index;
  }

  shown({ name, objects, labelled }) {
    objects = [...objects];
    for (const { before, after, ...edit } of this.pending.filter((step) => step.photo === name)) {
      const place = objects.findLastIndex((item) => same(item, before));
      if (place >= 0) objects.splice(place, 1, ...(after ? [after] : []));
      else if (after && !objects.some((item) => same(item, after))) objects.push(after);
      labelled = objects.length > 0 || edit.labelled;
    }
    return { objects, labelled };
  }
}

class Editor {
  ledger = new Ledger();
  dismissed = [];

  constructor(root) {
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
    this.canvas.onpointercancel = () => this.act(() => this.deselect());
    this.canvas.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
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
      [this.selected, this.drag, this.dismissed] = [undefined, undefined, []];
      this.view = [0, 0, data.width, data.height];
      this.layer = svg("g", {});
      this.canvas.replaceChildren(photoLayer(data.picture, this.view), this.layer);
    }
    this.data = data;
    this.ledger.post = post;
    this.ledger.confirm(data.confirmed);
    this.label ??= data.objects[0]?.label ?? data.colours[0]?.[0] ?? "object";
    this.draw();
  }

  // The photo that is wanted, which may not have arrived yet.
  get wanted() {
    return this.ledger.pending.findLast((step) => "go" in step)?.go ?? this.data.index;
  }

  get open() {
    return this.data.editable && this.wanted === this.data.index;
  }

  get objects() {
    return this.ledger.shown(this.data).objects;
  }

  get proposals() {
    const covered = [...this.objects, ...this.dismissed];
    return this.data.proposals.filter((offer) => !covered.some((item) => overlap(item.box, offer.box) > 0.5));
  }

  get current() {
    return [...this.objects, ...this.proposals].find((item) => same(item, this.selected));
  }

  get classes() {
    const colours = new Map(this.data.colours);
    for (const name of [...this.objects.map((item) => item.label), this.label]) {
      if (!colours.has(name)) colours.set(name, this.data.palette[colours.size % this.data.palette.length]);
    }
    return colours;
  }

  get pixel() {
    return 1 / (this.canvas.getScreenCTM()?.a || 1);
  }

  act(action) {
    action();
    this.draw();
  }

  // Each change is [before, after]. Changing a proposal makes it a box.
  change(changes, labelled = false) {
    if (!this.open || !changes.length) return;
    const { name: photo, index } = this.data;
    const was = this.ledger.shown(this.data).labelled;
    const edits = changes.map(([before, after]) => {
      const proposed = before?.score !== undefined;
      if (proposed) this.dismissed.push(before);
      return { photo, index, before: proposed ? undefined : before, after: after && asLabel(after), labelled, was };
    }).filter((edit) => edit.before || edit.after || labelled);
    if (edits.length) this.ledger.record(edits);
    this.selected = changes.at(-1)[1];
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
  deselect() { this.selected = this.drag = undefined; }
  remove() { if (this.current) this.change([[this.current, undefined]]); }
  ignore() { this.alter({ ignore: !this.current?.ignore }); }
  undo() { this.go(this.ledger.reverse(this.ledger.done, this.ledger.undone)); }
  redo() { this.go(this.ledger.reverse(this.ledger.undone, this.ledger.done)); }

  relabel(label) {
    this.label = label;
    this.alter({ label });
  }

  accept() {
    if (!this.open) return;
    this.change(this.proposals.map((offer) => [undefined, offer]));
    this.go(this.data.unlabelled ?? this.wanted + 1);
  }

  background() {
    if (!this.open || this.objects.length) return;
    this.dismissed.push(...this.proposals);
    this.change([[undefined, undefined]], true);
    this.accept();
  }

  key(event) {
    const key = event.key.toLowerCase();
    if (event.altKey || event.target.matches("input") || (key === "enter" && event.target.matches("button"))) return;
    let action;
    if (event.ctrlKey || event.metaKey) {
      if (key === "z" || key === "y") action = () => (key === "y" || event.shiftKey ? this.redo() : this.undo());
    } else if (event.shiftKey && STEPS[key]) {
      action = () => this.current && this.alter({ box: this.moved(this.current.box, STEPS[key], this.pixel) });
    } else if (/^[1-9]$/.test(key) && key <= this.classes.size) {
      action = () => this.relabel([...this.classes.keys()][key - 1]);
    } else if (KEYS[key]) {
      action = () => this[KEYS[key]]();
    }
    if (!action) return;
    event.preventDefault();
    this.act(action);
  }

  point({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.canvas.getScreenCTM().inverse());
    return [x, y];
  }

  // Ordered, inside the photo, and rounded as the server rounds.
  tidy([x0, y0, x1, y1]) {
    const box = [Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1)];
    return box.map((value, side) => Math.round(100 * clamp(value, 0, side % 2 ? this.data.height : this.data.width)) / 100);
  }

  moved(box, step, scale = 1) {
    const size = [this.data.width, this.data.height];
    const shift = step.map((value, axis) => clamp(value * scale, -box[axis], size[axis] - box[axis + 2]));
    return this.tidy(box.map((value, side) => value + shift[side % 2]));
  }

  // The box under the pointer, and which of its sides a drag would move; none means the whole box.
  target(event) {
    if (event.shiftKey) return undefined;
    const at = this.point(event);
    const reach = REACH * this.pixel;
    const near = ({ box }) => at.every((value, axis) => value > box[axis] - reach && value < box[axis + 2] + reach);
    const sides = ({ box }) => [0, 1].flatMap((axis) => {
      const inward = Math.min(reach, (box[axis + 2] - box[axis]) / 4);
      return at[axis] < box[axis] + inward ? [axis] : at[axis] > box[axis + 2] - inward ? [axis + 2] : [];
    });
    const under = [...this.objects, ...this.proposals].filter(near).sort((a, b) => area(a.box) - area(b.box));
    const item = under.find((found) => same(found, this.selected) && sides(found).length) ?? under[0];
    return item && { item, sides: sides(item) };
  }

  press(event) {
    if (!this.open || event.button) return;
    this.root.focus({ preventScroll: true });
    this.canvas.setPointerCapture(event.pointerId);
    this.drag = { start: this.point(event), ...this.target(event) };
    this.selected = this.drag.item;
    this.draw();
  }

  move(event) {
    if (!this.drag) {
      const sides = this.open ? this.target(event)?.sides : undefined;
      const edge = sides?.map((side) => "wnes"[side]).reverse().join("");
      this.canvas.style.cursor = !sides ? "" : edge ? `${edge}-resize` : "move";
      return;
    }
    const { start, item, sides } = this.drag;
    const at = this.point(event);
    const step = [at[0] - start[0], at[1] - start[1]];
    if (!this.drag.box && Math.hypot(...step) < SMALLEST * this.pixel) return;
    if (!item) this.drag.box = this.tidy([...start, ...at]);
    else if (!sides.length) this.drag.box = this.moved(item.box, step);
    else this.drag.box = this.tidy(item.box.map((value, side) => (sides.includes(side) ? value + step[side % 2] : value)));
    this.drawObjects();
  }

  release() {
    const { item, box } = this.drag ?? {};
    this.drag = undefined;
    if (!box || Math.min(box[2] - box[0], box[3] - box[1]) < Math.max(item ? 0 : SMALLEST * this.pixel, 1)) return;
    if (item) this.alter({ box });
    else this.change([[undefined, { label: this.label, box, ignore: false, polygons: [] }]]);
  }

  // With Ctrl, or a pinch, zooms about the pointer. Once zoomed, the wheel alone pans.
  wheel(event) {
    const { width, height } = this.data;
    const zooming = event.ctrlKey || event.metaKey;
    if (!zooming && this.view[2] >= width) return;
    event.preventDefault();
    const at = this.point(event);
    const last = this.view[2] / width;
    const share = zooming ? clamp(last * Math.exp(clamp(event.deltaY, -30, 30) / 100), 0.03, 1) : last;
    const corner = [event.deltaX, event.deltaY].map((delta, axis) => {
      const edge = zooming ? at[axis] - ((at[axis] - this.view[axis]) * share) / last : this.view[axis] + delta * this.pixel;
      return clamp(edge, 0, [width, height][axis] * (1 - share));
    });
    this.view = [...corner, width * share, height * share];
    this.drawObjects();
  }

  draw() {
    const { data, ledger, current, proposals } = this;
    const { objects, labelled } = ledger.shown(data);
    this.root.classList.toggle("reading", !data.editable);
    this.root.classList.toggle("loading", this.wanted !== data.index);
    this.part("place").textContent = `${this.wanted + 1} of ${data.count}`;
    this.part("name").textContent = data.name + (objects.length ? "" : labelled ? " · background" : " · unlabelled");
    this.part("saved").textContent = ledger.pending.some((step) => step.photo) ? "Saving…" : ledger.count ? "Saved" : "";
    this.part("ignoring").textContent = current?.ignore ? "Train on it" : "Leave out of training";
    const advice = proposals.length ? "The dashed boxes are proposals. Mend or delete any that are wrong." : data.advice;
    this.part("advice").textContent = advice;
    this.part("offer").hidden = !advice;
    this.part("primary").hidden = !proposals.length;
    const possible = {
      previous: this.wanted > 0, next: this.wanted < data.count - 1, unlabelled: data.unlabelled !== null,
      undo: ledger.done.length, redo: ledger.undone.length, remove: current, ignore: current,
      background: !objects.length && !labelled, accept: true,
    };
    for (const button of this.root.querySelectorAll("[data-do]")) button.disabled = !possible[button.dataset.do];
    this.drawClasses(current?.label ?? this.label);
    this.drawObjects();
  }

  drawClasses(chosen) {
    const shown = JSON.stringify([chosen, ...this.classes]);
    if (shown === this.classesShown) return; // replacing a button between press and release would swallow the click
    this.classesShown = shown;
    const buttons = [...this.classes].map(([name, colour], index) => {
      const button = html("button", name === chosen ? "chosen" : "");
      const dot = html("span", "dot");
      dot.style.background = colour;
      button.append(dot, html("span", "text", name), ...(index < 9 ? [html("kbd", "", index + 1)] : []));
      button.onclick = () => this.act(() => this.relabel(name));
      return button;
    });
    this.part("classes").replaceChildren(...buttons);
  }

  drawObjects() {
    this.canvas.setAttribute("viewBox", this.view.join(" "));
    const { drag, classes, pixel } = this;
    this.layer.replaceChildren();
    const items = [...this.objects, ...this.proposals];
    if (drag?.box && !drag.item) items.push({ label: this.label, box: drag.box, polygons: [] });
    for (let item of items) {
      const selected = same(item, this.selected);
      if (selected && drag?.box) item = { ...item, box: drag.box };
      const colour = classes.get(item.label) ?? this.data.palette[0];
      const proposed = item.score !== undefined;
      this.layer.append(objectLayer(item, colour, `${selected ? "selected" : ""} ${proposed ? "proposed" : ""}`));
      if (items.length < 40 || selected) {
        const note = proposed ? `? ${item.score.toFixed(2)}` : item.ignore ? " (left out)" : "";
        this.drawTag(item.label.slice(0, 40) + note, item.box, item.ignore ? "#d4d6de" : colour, pixel);
      }
      if (selected) this.drawHandles(item.box, 4.5 * pixel);
    }
  }

  drawTag(words, [x, top], colour, pixel) {
    const y = Math.max(top, this.view[1] + 20 * pixel);
    const group = svg("g", { transform: `translate(${x} ${y}) scale(${pixel})` });
    const text = svg("text", { x: 4, y: -5.5, "font-size": 14, class: "tag" });
    text.textContent = words;
    group.append(text);
    this.layer.append(group);
    group.prepend(rectangle([-1, -20, text.getComputedTextLength() + 9, 0], { fill: colour, rx: 3 }));
  }

  drawHandles([x0, y0, x1, y1], size) {
    for (const [column, x] of [x0, (x0 + x1) / 2, x1].entries()) {
      for (const [row, y] of [y0, (y0 + y1) / 2, y1].entries()) {
        if (column !== 1 || row !== 1) this.layer.append(rectangle([x - size, y - size, x + size, y + size], { class: "handle" }));
      }
    }
  }
}

export default function ({ data, parentElement, setStateValue }) {
  const root = parentElement.querySelector(".root");
  root.editor ??= new Editor(root);
  root.editor.update(data, setStateValue);
}
