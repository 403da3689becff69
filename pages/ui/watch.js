// Watches the live controls. Their values go at once to whatever draws them and to the address, and to the server
// with whichever message Streamlit sends next. This module is loaded once a tab, so its variables outlast the pages.

const COURIER = ".st-key-unseen-courier input";
const DOWNLOAD = '[data-testid="stDownloadButton"] button';
const known = new Map(); // By key: the control's element, and its value when last seen.
const unsent = new Map(); // By key: the number of the move, and the link's text, or null at the default.
let component, moves = 0, written = 0, held = false, frame, download;

const marks = (kind) => [...document.querySelectorAll(`[data-${kind}]`)].map((mark) => [
  mark.closest('[data-testid="stVerticalBlock"]'), JSON.parse(mark.dataset[kind]),
]);
const idle = () => document.querySelector('[data-testid="stApp"]')?.dataset.testScriptState === "notRunning";

// The widget itself is asked, so what is used is what it shows. Until it has loaded, the server's word stands.
function shown(box, { value, options }) {
  const radios = [...box.querySelectorAll('[role="radio"]')], input = box.querySelector("input");
  if (radios.length) return [radios[0], options[radios.findIndex((radio) => radio.ariaChecked === "true")] ?? value];
  if (!input) return [null, value];
  if (input.type === "checkbox") return [input, input.checked];
  return [input, options ? options[input.value] : Number(Number(input.value).toFixed(10))];
}

function writeAddress(method, texts) {
  const address = new URL(location);
  for (const [key, [, text]] of texts) text === null ? address.searchParams.delete(key) : address.searchParams.set(key, text);
  if (texts.size && String(address.searchParams) !== String(new URLSearchParams(location.search))) history[method]({}, "", address);
}

// The courier is a hidden text box that asks for no rerun. Unlike a page's own widgets, it survives a page switch.
function writeCourier() {
  const input = document.querySelector(COURIER), text = unsent.size ? JSON.stringify(Object.fromEntries(unsent)) : "";
  if (!input || input.value === text) return;
  Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(input, text);
  input.dispatchEvent(new Event("input", { bubbles: true }));
  input.dispatchEvent(new FocusEvent("focusout", { bubbles: true }));
}

function readControls() {
  const values = {};
  for (const [box, mark] of marks("live")) {
    const { key } = mark, [element, value] = shown(box, mark), before = known.get(key);
    const text = value === mark.default ? null : String(value);
    if (element && element === before?.element) {
      if (value !== before.value) unsent.set(key, [++moves, text]);
    } else if (element && unsent.has(key) && unsent.get(key)[1] !== text) {
      // The server never changes a widget. It has replaced this one, which overrules the move.
      unsent.delete(key);
      writeAddress("replaceState", new Map([[key, [0, text]]]));
    }
    known.set(key, { element, value });
    values[key] = value;
  }
  if (JSON.stringify(values) === JSON.stringify(window.liveValues)) return;
  window.liveValues = values;
  frame ??= requestAnimationFrame(() => {
    frame = undefined;
    dispatchEvent(new Event("live"));
  });
}

function updateResets() {
  const linked = [...new URLSearchParams(location.search).keys()];
  for (const [box, prefixes] of marks("reset")) {
    const moved = linked.some((key) => prefixes.some((prefix) => `${key}.`.startsWith(`${prefix}.`)));
    box.toggleAttribute("data-moved", moved);
    for (const button of box.querySelectorAll("button")) button.disabled = !moved;
  }
}

function sync() {
  readControls();
  if (held) return; // A drag is one step in the history.
  // A run that began before a move writes an address without it, so that is mended once the run has ended.
  if (moves > written || idle()) writeAddress(moves > written ? "pushState" : "replaceState", unsent);
  written = moves;
  writeCourier();
  updateResets();
  if (download && idle() && !unsent.size) {
    const label = download;
    download = undefined;
    setTimeout(() => [...document.querySelectorAll(DOWNLOAD)].find((one) => one.innerText === label)?.click());
  }
}

// A download is made from the values of the last run, so the click waits for a run with those on screen.
function holdDownload(event) {
  const button = event.target.closest?.(DOWNLOAD);
  if (!button || !Object.keys(window.liveValues).length || (idle() && !unsent.size)) return;
  event.stopPropagation();
  download = button.innerText;
  if (unsent.size) component.setTriggerValue("wanted", moves);
}

function hold(holding) {
  held = holding;
  sync();
}

function start() {
  const attributeFilter = ["aria-valuetext", "aria-checked", "data-selected", "data-live", "data-reset", "data-test-script-state"];
  new MutationObserver((changes) => changes.every((change) => change.target.closest?.(".chart")) || sync())
    .observe(document.body, { subtree: true, childList: true, attributeFilter });
  const onSlider = (event) => event.target.closest?.('[data-testid="stSlider"]');
  for (const type of ["pointerdown", "keydown"]) addEventListener(type, (event) => onSlider(event) && hold(true), true);
  for (const type of ["pointerup", "pointercancel", "keyup", "blur"]) {
    addEventListener(type, (event) => (type !== "blur" || event.target === window) && hold(false), true);
  }
  addEventListener("click", holdDownload, true);
  addEventListener("popstate", () => {
    unsent.clear();
    download = undefined;
  });
}

export default function (given) {
  if (!component) start();
  component = given;
  if (given.data.library) plotlyFrom(given.data.library);
  for (const [key, [move]] of unsent) if (move <= given.data.received) unsent.delete(key);
  sync();
}
