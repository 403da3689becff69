// A line dragged over a photo. It is sent back as x0, y0, x1, y1 in the photo's pixels.

export default function ({ data, parentElement, setStateValue }) {
  const svg = parentElement.querySelector("svg");
  svg.setAttribute("viewBox", `0 0 ${data.width} ${data.height}`);
  for (const [name, value] of Object.entries({ href: data.picture, width: data.width, height: data.height })) {
    svg.querySelector("image").setAttribute(name, value);
  }
  let start = null;

  function place(event) {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    return [x, y];
  }

  function show(line) {
    let path = "";
    if (line) {
      const [x0, y0, x1, y1] = line;
      const tick = Math.max(data.width, data.height) / 70 / (Math.hypot(x1 - x0, y1 - y0) || 1);
      const [dx, dy] = [(y0 - y1) * tick, (x1 - x0) * tick];
      const end = (x, y) => `M${x - dx} ${y - dy}l${2 * dx} ${2 * dy}`;
      path = `M${x0} ${y0}L${x1} ${y1}${end(x0, y0)}${end(x1, y1)}`;
    }
    for (const stroke of svg.querySelectorAll("path")) stroke.setAttribute("d", path);
  }

  svg.onpointerdown = (event) => {
    event.preventDefault();
    start = place(event);
    svg.setPointerCapture(event.pointerId);
  };
  svg.onpointermove = (event) => start && show([...start, ...place(event)]);
  svg.onpointerup = (event) => {
    if (start) setStateValue("line", [...start, ...place(event)]);
    start = null;
  };
  show(data.line);
}
