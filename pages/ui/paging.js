// Page Down and Page Up turn the tour's steps wherever the focus is. A slider or a list would otherwise take them.
function paging() {
  const buttons = { PageDown: ".st-key-tour-next button", PageUp: ".st-key-tour-back button" };
  window.turnStep ??= (event) => {
    const plain = !(event.ctrlKey || event.metaKey || event.altKey || event.shiftKey);
    const button = plain && event.key in buttons && document.querySelector(buttons[event.key]);
    if (!button) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    button.click();
  };
  addEventListener("keydown", window.turnStep, true);
}
