// What the pointer does in the editor: it selects, draws, drags and clicks.

const REACH = 9; // A handle or an edge is caught within this many screen pixels.
const SMALLEST = 4; // A drag of fewer screen pixels is a click.

class Pointer extends Viewing {
  point({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.canvas.getScreenCTM().inverse());
    return [x, y];
  }

  // The box with its corners in order, inside the photo, and rounded as the server rounds.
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
    // Where the boxes of slanting objects overlap, the outline tells which is meant.
    const outlined = (found) => under.length > 1 && encloses(unpack(this.outlineOf(found)), at);
    const edged = under.find((found) => same(found, this.selected) && sides(found).length);
    const item = edged ?? under.find((found) => !this.outlineOf(found) || outlined(found)) ?? under[0];
    return item && { item, sides: sides(item) };
  }

  press(event) {
    if (!this.open || event.button) return;
    this.root.focus({ preventScroll: true });
    this.canvas.setPointerCapture(event.pointerId);
    const landmark = this.landmarkAt(event);
    if (this.cursor !== undefined && !landmark) return this.act(() => this.placeNext(this.inPhoto(this.point(event))));
    const start = this.point(event);
    // The second click of a double click must not cut into what the first has selected.
    const again = event.timeStamp - this.pressed?.time < 400 && apart(start, this.pressed.start) < SMALLEST * this.pixel;
    this.pressed = { start, time: event.timeStamp };
    const clicked = !landmark && !again && this.mends(event) ? this.current : undefined;
    this.drag = { start, clicked, ...(landmark ?? this.gripAt(event) ?? this.target(event)) };
    if (clicked) return; // Only a drag may select something else.
    [this.selected, this.picked] = [this.drag.item, Boolean(this.drag.item)];
    this.draw();
  }

  move(event) {
    if (!this.drag) {
      const dot = this.open && (this.landmarkAt(event) ?? this.gripAt(event));
      if (dot || this.cursor !== undefined) return void (this.canvas.style.cursor = dot ? "grab" : "");
      const sides = this.open ? this.target(event)?.sides : undefined;
      const edge = sides?.map((side) => "wnes"[side]).reverse().join("");
      this.canvas.style.cursor = !sides ? "" : edge ? `${edge}-resize` : this.mends(event) ? "cell" : "move";
      return;
    }
    const { start, item, sides } = this.drag;
    const at = this.point(event);
    const step = [at[0] - start[0], at[1] - start[1]];
    if (!this.drag.moved && Math.hypot(...step) < SMALLEST * this.pixel) return;
    [this.drag.moved, this.selected, this.picked] = [true, item, Boolean(item)];
    if ("number" in this.drag) this.drag.place = this.inPhoto(at);
    else if (this.drag.rings) this.drag.bent = this.bent(this.drag, step);
    else if (!item) this.drag.box = this.tidy([...start, ...at]);
    else if (!sides.length) this.drag.box = this.moved(item.box, step);
    else this.drag.box = this.tidy(item.box.map((value, side) => (sides.includes(side) ? value + step[side % 2] : value)));
    this.drawObjects();
  }

  release() {
    const { start, item, box, place, bent, clicked, moved } = this.drag ?? {};
    if (clicked && !moved && this.current) this.click(this.current, this.inPhoto(start));
    if (bent) this.reshape(item, bent);
    if (place) this.alter({ landmarks: this.dragged });
    this.drag = undefined;
    if (!box || Math.min(box[2] - box[0], box[3] - box[1]) < Math.max(item ? 0 : SMALLEST * this.pixel, 1)) return;
    if (item && this.current) this.alter(this.reboxed(this.current, box));
    if (!item) this.change([[undefined, { label: this.label, box, ignore: false, polygons: "", guess: "" }]]);
  }
}
