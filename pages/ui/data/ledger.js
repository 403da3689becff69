// What has been edited, and what can be undone. The page shows what is stored plus its own edits that the server has
// not yet confirmed, and sends all of those each time, so that none is lost when one redraw overtakes another.

const sameBox = (a, b) =>
  Boolean(a && b) && a.box[0] === b.box[0] && `${a.box}` === `${b.box}` && a.label === b.label && a.ignore === b.ignore;
const same = (a, b) =>
  sameBox(a, b) && a.polygons === b.polygons && a.guess === b.guess && `${a.landmarks ?? []}` === `${b.landmarks ?? []}`;

class Ledger {
  id = Math.random().toString(36).slice(2);
  count = 0;
  pending = [];
  done = [];
  undone = [];
  questions = []; // These and the view go with every post. They change nothing, so the server does not confirm them.
  view;

  // All that one action sends goes in one post.
  send(...steps) {
    if (steps.length) this.pending = [...this.pending, ...steps.map((step) => ({ ...step, number: ++this.count }))];
    this.posting ??= Promise.resolve().then(() => {
      const { id: editor, token, pending, questions, view } = this;
      this.posting = undefined;
      this.post("log", { editor, token, steps: pending, questions, view, posted: Date.now() });
    });
  }

  // A new token means that the server has restarted, and has not seen the steps that are waiting.
  confirm({ confirmed, token }) {
    this.pending = this.pending.filter((step) => step.number > (confirmed[this.id] ?? 0));
    const restarted = token !== this.token;
    this.token = token;
    if (restarted && this.pending.length) this.send();
  }

  // What is posted while the server is away is dropped, and a restarted server waits to be spoken to.
  retry() {
    const busy = document.querySelector('[data-test-script-state="running"][data-test-connection-state="CONNECTED"]');
    if (!busy && (this.pending.length || this.questions.length) && this.pending === this.waited) this.send();
    this.waited = this.pending;
  }

  get saving() {
    return this.pending.some((step) => step.photo);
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
      partial: edit.wasPartial, wasPartial: edit.partial, unchecked: edit.wasUnchecked, wasUnchecked: edit.unchecked,
      proposed: false, finishing: false,
    })).reverse();
    if (!edits) return undefined;
    to.push(edits);
    this.send(...edits);
    return edits[0];
  }

  shown({ name, objects, labelled, partial, unchecked }) {
    objects = [...objects];
    for (const { before, after, ...edit } of this.pending.filter((step) => step.photo === name)) {
      const place = before ? objects.findLastIndex((item) => same(item, before)) : -1;
      if (place >= 0) objects.splice(place, 1, ...(after ? [after] : []));
      else if (after && !objects.some((item) => same(item, after))) objects.push(after);
      labelled = objects.length > 0 || edit.labelled;
      partial = objects.length > 0 && (edit.partial ?? partial);
      unchecked = objects.length > 0 && (edit.unchecked ?? unchecked);
    }
    return { objects, labelled, partial, unchecked };
  }
}

