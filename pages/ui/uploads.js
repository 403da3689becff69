// An uploader is emptied by drawing a new one in its place, so files that it gets after its first drop would vanish
// with it. They are held here and given to its successor. This covers widgets keyed "upload:NAME:NUMBER".
() => {
  if (window.shapewrightDrops) return;
  const dropped = (window.shapewrightDrops = new WeakMap()); // when each drop zone last took files
  const ZONE = "[data-testid=stFileUploaderDropzone]";
  const UNLISTED = 3000; // milliseconds for which a zone may not yet list the files that it has taken
  const nameOf = (zone) => zone?.closest("[class*=st-key-upload-]")?.className.match(/st-key-(upload-\S+)-\d+\b/)?.[1];
  // A zone whose files all failed or were cancelled gets no successor, so it may be used again.
  const spent = (zone) =>
    performance.now() - dropped.get(zone) < UNLISTED || zone.querySelector(".stFileChip:not([aria-invalid])");

  function hold(event, name) {
    event.preventDefault();
    event.stopPropagation();
    // The browser empties its list when the event ends, so the files and folders are taken out now.
    const items = [...(event.dataTransfer?.items ?? event.target.files)].map((item) => {
      const [file, entry] = item instanceof File ? [item] : [item.getAsFile(), item.webkitGetAsEntry()];
      return { kind: file ? "file" : "string", getAsFile: () => file, webkitGetAsEntry: () => entry };
    });
    const note = Object.assign(document.createElement("small"), { textContent: "More files will follow these." });
    event.target.closest(ZONE)?.after(note);
    const page = location.pathname;
    const waiting = setInterval(() => {
      const zone = [...document.querySelectorAll(ZONE)].find((zone) => nameOf(zone) === name && !spent(zone));
      if (!zone && location.pathname === page) return;
      clearInterval(waiting);
      note.remove();
      zone?.dispatchEvent(Object.assign(new Event("drop", { bubbles: true }), { dataTransfer: { types: ["Files"], items } }));
    }, 50);
  }

  function arrive(event) {
    const zone = event.target.closest?.(ZONE);
    const name = nameOf(zone);
    if (!name) return;
    if (spent(zone)) return hold(event, name);
    dropped.set(zone, performance.now());
    // A file dialog that is open when its uploader goes still answers to the old input, where the window cannot hear.
    zone.querySelector("input").onchange = (late) => late.target.isConnected || hold(late, name);
  }

  for (const type of ["drop", "change"]) addEventListener(type, arrive, true);
}
