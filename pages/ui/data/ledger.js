// What has been edited, and what can be undone. The page shows what is stored plus its own edits that the server has
// not yet confirmed, and sends all of those each time, so that none is lost when one redraw overtakes another.

const same = (a, b) => Boolean(a && b) && a.label === b.label && a.ignore === b.ignore && `${a.box}` === `${b.box}`;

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

  // Takes the last group from one stack, reverses it, and gives the first edit of the reversal.
  reverse(from, to) {
    const edits = from.pop()?.map((edit) => ({
      ...edit, before: edit.after, after: edit.before, labelled: edit.was, was: edit.labelled,
    })).reverse();
    if (!edits) return undefined;
    to.push(edits);
    this.send(...edits);
    return edits[0];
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

