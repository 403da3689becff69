// A sentence with bold parts. It is set only as text.

export default live.following(({ data, parentElement }) => {
  const runs = [""];
  for (const [piece] of data.text.matchAll(/\\.|\*\*|./gsu)) {
    if (piece === "**") runs.push("");
    else runs[runs.length - 1] += piece.replace(/^\\/, "");
  }
  const paragraph = parentElement.querySelector("p");
  paragraph.className = `live-words ${data.kind}`;
  paragraph.replaceChildren(
    ...runs.map((textContent, at) => (at % 2 ? Object.assign(document.createElement("strong"), { textContent }) : textContent)),
  );
});
