// Runs before each page. `settled()` is polled, and says whether the page has finished answering the last action.
(() => {
  const LULL = 400; // milliseconds after which timers and animations are taken to go on for ever
  const UNANSWERED = 5000; // The server ignores a request to redraw a fragment that has gone.
  const [RERUN_TAG, NEW_RUN, RUN_ENDED, CUT_SHORT] = [0x5a, 4, 6, 2]; // from Streamlit's BackMsg and ForwardMsg
  const BUSY = '[data-testid="stSkeleton"], [data-stale="true"], .chart[aria-busy]';
  const timers = new Set();
  let asked = -Infinity, running = false, drawnAt, frames = 0, stirredAt = 0;
  const stir = () => (stirredAt = frames);

  // The page shows that it is running only once the server says so, which on a busy machine is long after a click.
  const { send } = WebSocket.prototype;
  const heard = new WeakSet();
  WebSocket.prototype.send = function (message) {
    if (!heard.has(this)) {
      heard.add(this);
      this.addEventListener("message", ({ data }) => read(new Uint8Array(data)));
      this.addEventListener("close", () => ([asked, running] = [-Infinity, false]));
    }
    if (message[0] === RERUN_TAG) asked = performance.now();
    send.call(this, message);
  };

  function read(bytes) {
    stir();
    let at = 0;
    const varint = () => (bytes[at] & 127) + (bytes[at++] & 128 ? 128 * varint() : 0);
    while (at < bytes.length) {
      const [tag, value] = [varint(), varint()];
      if (tag % 8 === 2) at += value;
      if (tag >> 3 === NEW_RUN) [asked, running] = [-Infinity, true];
      if (tag >> 3 === RUN_ENDED && value !== CUT_SHORT) running = false;
    }
  }

  // A widget may wait a moment before it reports its value.
  const [later, cancel] = [setTimeout, clearTimeout];
  window.setTimeout = (work, delay, ...rest) => {
    if (delay > LULL || typeof work !== "function") return later(work, delay, ...rest);
    const id = later(() => (timers.delete(id), work(...rest)), delay);
    timers.add(id);
    return id;
  };
  window.clearTimeout = (id) => (timers.delete(id), cancel(id));
  new MutationObserver(stir).observe(document, { childList: true, subtree: true });

  // Spinners and fades would be painted in software for as long as a test waits. A chart's fade tells it of a new theme.
  const motionless = new CSSStyleSheet();
  motionless.replaceSync(`
    :not(.chart), ::before, ::after { animation-duration: 0s !important; transition-duration: 0s !important; caret-color: transparent }
    [data-testid=stStatusWidget] { display: none !important }`);
  document.adoptedStyleSheets.push(motionless);

  // Each wait has a number of its own, so that it does not count the calm before its action.
  window.settled = (wait) => {
    if (drawnAt?.wait !== wait) drawnAt = undefined;
    const state = document.querySelector('[data-testid="stApp"]')?.dataset.testScriptState;
    const waiting = running || performance.now() - asked < UNANSWERED || state !== "notRunning";
    if (waiting || !document.querySelector("h1, h2, .st-key-next") || document.querySelector(BUSY)) {
      drawnAt = undefined;
      return false;
    }
    drawnAt ??= { wait, time: performance.now(), frames };
    if (timers.size || document.getAnimations().some((one) => one.playState === "running")) stir();
    // Frames are counted, one a poll, since a busy machine may draw none for a long time.
    const next = frames + 1;
    requestAnimationFrame(() => (frames = Math.max(frames, next)));
    return frames - drawnAt.frames >= 3 && (frames - stirredAt >= 3 || performance.now() - drawnAt.time > LULL);
  };
})();
