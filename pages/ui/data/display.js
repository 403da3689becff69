// How the box editor's state is shown.

const MOST_TAGS = 8; // With more boxes, tags would cover the objects, so only the selected box has one.
const CROWD = 40; // With this many boxes, lines are thin.

function handlesOf([x0, y0, x1, y1]) {
  return [x0, (x0 + x1) / 2, x1].flatMap((x) => [y0, (y0 + y1) / 2, y1].map((y) => [x, y])).toSpliced(4, 1);
}

class Display {
  draw() {
    const { data, ledger, current, proposals } = this;
    const { objects, labelled, partial, unchecked } = this.shown;
    if (!current) this.cursor = undefined;
    const [placing, marks] = [this.cursor !== undefined, this.landmarkAdvice];
    this.root.classList.toggle("reading", !data.editable);
    this.root.classList.toggle("loading", this.wanted !== data.index);
    this.part("place").textContent = `${this.wanted + 1} of ${data.count}`;
    this.part("name").textContent = data.name + (objects.length ? "" : labelled ? " · background" : " · unlabelled");
    this.part("saved").textContent = ledger.saving ? "Saving…" : ledger.count ? "Saved" : "";
    this.part("ignoring").textContent = current?.ignore ? "Train on it" : "Leave out of training";
    this.part("switch").ariaChecked = partial;
    this.part("whose").textContent = this.relabelling ? "Class of the selected box" : "Class of the next box";
    const offer = proposals.length > 1
      ? `The ${proposals.length.toLocaleString("en")} dashed boxes are proposals. Mend or delete any that are wrong.`
      : "The dashed box is a proposal. Mend or delete it if it is wrong.";
    const check = unchecked ? "A detector drew boxes here. Mend or delete any that are wrong, and box what it missed." : "";
    const advice = placing ? marks : `${check || (proposals.length ? offer : marks ? "" : data.advice)} ${marks}`.trim();
    this.part("advice").textContent = advice;
    this.part("offer").hidden = !advice;
    this.part("primary").hidden = placing || !(proposals.length || marks || unchecked);
    this.part("accepting").textContent = unchecked ? "All are boxed, go on" : "Accept boxes, go on";
    this.part("onward").textContent = data.checking ? "Next to check" : "Next unlabelled";
    const { guessed, mending } = this;
    this.part("strip").hidden = !data.outlining;
    this.part("state").textContent = this.part("state").title = this.outlineAdvice;
    this.part("approving").textContent = guessed.length > 1 ? `All ${guessed.length.toLocaleString("en")}` : "All";
    this.part("marking").textContent = placing ? "Stop placing" : "Place landmarks";
    this.part("skip").hidden = !placing;
    this.part("unmark").hidden = placing || !current?.landmarks?.length;
    const possible = {
      previous: this.wanted > 0, next: this.wanted < data.count - 1, unlabelled: data.unlabelled !== null,
      undo: ledger.done.length, redo: ledger.undone.length, remove: current, ignore: current,
      background: !objects.length && !labelled, accept: true, partly: objects.length,
      marking: current || objects.length === 1, skip: true, unmark: true, zoom: current || this.view[2] < data.width,
      approve: guessed.includes(mending), approveAll: guessed.length, reguess: mending, discard: mending && this.outlineOf(mending),
    };
    for (const button of this.root.querySelectorAll("[data-do]")) button.disabled = !possible[button.dataset.do];
    this.drawClasses(this.relabelling?.label ?? this.label);
    this.drawObjects();
  }

  drawClasses(chosen) {
    const shown = JSON.stringify([chosen, ...this.classes]);
    if (shown === this.classesShown) return; // Replacing a button between press and release would swallow the click.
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
    const { drag, classes, pixel, current, shown } = this;
    const items = [...shown.objects, ...shown.proposals];
    const colour = (item) => classes.get(item.label) ?? this.data.palette[0];
    this.canvas.classList.toggle("crowded", items.length >= CROWD);
    // The boxes at rest have a layer of their own, so that dragging or zooming in a crowd does not draw them again.
    const rest = items.filter((item) => item !== current);
    const { guesses, restShown } = this;
    if (restShown?.shown !== shown || restShown.current !== current || restShown.guesses !== guesses) {
      this.drawResting(rest, colour);
      this.restShown = { shown, current, guesses };
    }
    const active = this.dragging ?? current;
    this.layer.replaceChildren(...(active ? [this.objectNode(active, colour(active), "selected")] : []));
    for (const item of [...(items.length > MOST_TAGS ? [] : rest), ...(active ? [active] : [])]) {
      const note = item.score !== undefined ? `? ${item.score.toFixed(2)}` : item.ignore ? " (left out)" : "";
      this.drawTag(item.label.slice(0, 40) + note, item.box, item.ignore ? "#d4d6de" : colour(item), pixel);
    }
    if (this.showsPoints && !drag?.box) this.layer.append(this.pointLayer(unpack(this.outlineOf(active))));
    if (current && this.cursor === undefined) this.drawHandles(active.box, clamp(longSide(active.box) / 12, 2 * pixel, 4.5 * pixel));
    if (current) this.layer.append(this.landmarkLayer(current, colour(current), true));
  }

  // The object as it would be if the drag ended here.
  get dragging() {
    const { item, box, bent } = this.drag ?? {};
    if (bent) return { ...item, [this.guessOf(item) ? "guess" : "polygons"]: pack(bent) };
    if (!box || !item) return box && { label: this.label, box, polygons: "" };
    const moved = this.reboxed(item, box);
    // A first guess will be made again for the new box. Until then the old one goes along.
    return this.outlineOf(moved) ? moved : { ...moved, guess: pack(stretched(unpack(this.guessOf(item)), item.box, box)) };
  }

  objectNode(item, colour, kind = "") {
    const kinds = `${kind} ${item.score === undefined ? "" : "proposed"} ${this.guessOf(item) ? "guessed" : ""}`;
    return objectLayer(item, colour, kinds, this.outlineOf(item));
  }

  // Only what has changed is drawn again, since a crowd's outlines have hundreds of thousands of points.
  drawResting(items, colour) {
    const stale = this.nodes;
    this.nodes = new Map();
    for (const item of items) {
      const key = [item.box, item.ignore, item.score, colour(item), !this.guessOf(item), this.outlineOf(item)].join();
      if (this.nodes.has(key)) continue;
      this.nodes.set(key, stale.get(key) ?? this.resting.appendChild(this.objectNode(item, colour(item))));
      stale.delete(key);
    }
    for (const node of stale.values()) node.remove();
    const marked = items.filter((item) => this.withOffer(item).landmarks.length);
    this.marks.replaceChildren(...marked.map((item) => this.landmarkLayer(item, colour(item))));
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

  drawHandles(box, size) {
    for (const [x, y] of handlesOf(box)) this.layer.append(rectangle([x - size, y - size, x + size, y + size], { class: "handle" }));
  }
}

