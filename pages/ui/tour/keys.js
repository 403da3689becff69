// Page Down and Page Up turn the steps wherever the focus is. A slider or a list would otherwise take them for itself.

const BUTTONS = { PageDown: ".st-key-tour-next button", PageUp: ".st-key-tour-back button" };

export default function () {
  const turn = (event) => {
    if (!(event.key in BUTTONS) || event.ctrlKey || event.metaKey || event.altKey || event.shiftKey) return;
    const button = document.querySelector(BUTTONS[event.key]);
    if (!button) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    button.click();
  };
  removeEventListener("keydown", window.tourKeys, true);
  addEventListener("keydown", (window.tourKeys = turn), true);
}
