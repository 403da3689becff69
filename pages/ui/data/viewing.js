// Zooming and panning. The photo comes reduced, so a closer view is asked of the server once it has come to rest.

const CLOSEST = 24; // The least width or height of the view, in the photo's pixels.

class Viewing extends Points {
  // With Ctrl, or a pinch, zooms about the pointer. Once zoomed, the wheel alone pans.
  wheel(event) {
    const zooming = event.ctrlKey || event.metaKey;
    if (!zooming && this.view[2] >= this.data.width) return;
    event.preventDefault();
    const [at, last] = [this.point(event), this.view[2] / this.data.width];
    const share = this.allowed(zooming ? last * Math.exp(clamp(event.deltaY, -30, 30) / 100) : last);
    this.look(share, [event.deltaX, event.deltaY].map((delta, axis) =>
      zooming ? at[axis] - ((at[axis] - this.view[axis]) * share) / last : this.view[axis] + delta * this.pixel));
  }

  // To the selected box, or if the view is already there or there is none, back to the whole photo.
  zoom() {
    const [size, [x, y, width, height]] = [[this.data.width, this.data.height], this.view];
    const box = this.current?.box ?? [0, 0, ...size];
    const share = this.allowed(1.6 * Math.max(...size.map((side, axis) => (box[axis + 2] - box[axis]) / side)));
    if (holds([x, y, x + width, y + height], box) && width < 1.5 * share * size[0]) this.look(1, [0, 0]);
    else this.look(share, size.map((side, axis) => (box[axis] + box[axis + 2] - side * share) / 2));
  }

  allowed(share) {
    return Math.min(Math.max(share, CLOSEST / Math.min(this.data.width, this.data.height)), 1);
  }

  look(share, corner) {
    const size = [this.data.width, this.data.height];
    this.view = [...corner.map((edge, axis) => clamp(edge, 0, size[axis] * (1 - share))), ...size.map((side) => side * share)];
    this.draw();
    clearTimeout(this.settling);
    this.settling = setTimeout(() => this.root.isConnected && this.askForCloseUp(), 150);
  }

  askForCloseUp() {
    const { name: photo, width, height, side } = this.data;
    const { left, top, right, bottom } = this.canvas.getBoundingClientRect();
    const box = [...this.point({ clientX: left, clientY: top }), ...this.point({ clientX: right, clientY: bottom })];
    const blurred = Math.max(width, height) / side > Math.max(this.pixel / devicePixelRatio, 1) && this.view[2] < width;
    this.ledger.view = blurred ? { photo, box } : undefined;
    if (blurred) this.ledger.send();
  }

  showCloseUp({ closeUp }) {
    if (!closeUp || `${closeUp.box}` === this.closeUp.dataset.box) return;
    this.closeUp.dataset.box = closeUp.box;
    this.closeUp.replaceChildren(photoLayer(closeUp.picture, closeUp.box));
  }
}
