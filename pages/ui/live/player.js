// Plays a live slider by holding down its arrow keys, so the slider, the picture and the link cannot disagree.

const TICK = 30; // milliseconds

export default function ({ data, parentElement }) {
  const button = parentElement.querySelector("button");
  const mark = () => [...document.querySelectorAll("[data-live]")].find((one) => JSON.parse(one.dataset.live).key === data.key);
  const slider = () => mark()?.closest('[data-testid="stVerticalBlock"]').querySelector("input");
  let timer, key = "ArrowRight";
  const send = (type) => slider()?.dispatchEvent(new KeyboardEvent(type, { key, bubbles: true, cancelable: true }));

  function tick() {
    const { value, min, max } = slider() ?? {};
    key = { [min]: "ArrowRight", [max]: "ArrowLeft" }[value] ?? key;
    send("keydown");
  }

  function stop() {
    if (!timer) return;
    timer = clearInterval(timer);
    button.textContent = "Play";
    button.className = "";
    send("keyup");
  }

  // Overlays can be switched meanwhile. Anything else may start a run, which must know where the slider is.
  function interrupt(event) {
    const box = event.target.closest?.('[data-testid="stVerticalBlock"]');
    const overlay = box?.querySelector(":scope > * > .stHtml > [data-live]") && !box.contains(slider());
    if (event.isTrusted && !overlay && !event.composedPath().includes(button)) stop();
  }

  button.stop?.();
  button.onclick = () => {
    if (timer) return stop();
    timer = setInterval(tick, TICK);
    button.textContent = "Stop";
    button.className = "playing";
  };
  const listening = new AbortController();
  for (const type of ["pointerdown", "keydown", "popstate"]) {
    addEventListener(type, interrupt, { capture: true, signal: listening.signal });
  }
  return (button.stop = () => (stop(), listening.abort()));
}
