// How the box editor's state is shown.

class Display {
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

