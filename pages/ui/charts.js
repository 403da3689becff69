// A Plotly figure that is updated in place.

const EXPAND = { width: 24, height: 24, path: "M3 3h7v2H5v5H3zM14 3h7v7h-2V5h-5zM3 14h2v5h5v2H3zM19 14h2v7h-7v-2h5z" };
const HIDDEN = 60; // A chart narrower than this is hidden, as in a closed fold.

function pageTemplate(root) {
  const style = getComputedStyle(root);
  const font = { color: style.color, family: style.fontFamily };
  const [ground, border] = ["background", "border"].map((name) => style.getPropertyValue(`--st-${name}-color`));
  const axis = { title: { standoff: 10, font: { size: 15 } }, gridcolor: border, zeroline: false, automargin: true };
  return {
    layout: {
      font, margin: { pad: 6 }, xaxis: { ...axis, showgrid: false }, yaxis: axis,
      hoverlabel: { bgcolor: ground, bordercolor: border, font },
      modebar: { bgcolor: ground, color: "#8A8F98", activecolor: style.color },
    },
  };
}

// The presenter view has larger type, and its lines are `weight` times as wide.
function enlarge({ layout, data }, weight) {
  const put = (node, path, size) => (path.split(".").reduce((parent, name) => (parent[name] ??= {}), node).size = size);
  for (const path of ["font", "legend.font", "hoverlabel.font"]) put(layout, path, 19);
  if (layout.title) put(layout, "title.font", 20);
  for (const name of Object.keys(layout).filter((name) => name.slice(1, 5) === "axis")) {
    put(layout[name], "tickfont", 17);
    put(layout[name], "title.font", 19);
  }
  for (const trace of data) {
    if (trace.mode === "lines" && trace.line?.width) trace.line = { ...trace.line, width: weight * trace.line.width };
  }
}

// Plotly's Play buttons and frame sliders take only the mouse, so they are given a place in the tab order and keys.
function allowKeys(plot, Plotly) {
  for (const button of plot.querySelectorAll(".updatemenu-button")) {
    Object.assign(button, { tabIndex: 0, role: "button", ariaLabel: button.textContent });
    button.onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      button.dispatchEvent(new MouseEvent("click"));
    };
  }
  const slider = plot.querySelector(".slider-group");
  if (!slider) return;
  Object.assign(slider, { tabIndex: 0, role: "group", ariaLabel: "Frames: step with the arrow keys" });
  slider.onkeydown = (event) => {
    const { steps, active } = plot._fullLayout.sliders[0];
    const step = steps[active + { ArrowLeft: -1, ArrowRight: 1 }[event.key]];
    if (step) Plotly.animate(plot, ...step.args).catch(() => {});
  };
}

function mount(root, Plotly) {
  const plot = root.firstElementChild;
  const fullScreen = {
    name: "Full screen", icon: EXPAND,
    click: () => (document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen()),
  };
  const column = root.closest('[data-testid="stColumn"]');
  let given, tree, config, drawn;

  function draw() {
    const { data, setStateValue } = given;
    if (root.clientWidth < HIDDEN) return;
    // A column that is too narrow for legible labels moves to a row of its own. Only then is the chart shrunk.
    if (column && data.narrowest) column.style.minWidth = `min(100%, ${data.narrowest}px)`;
    root.classList.toggle("tools", Boolean(data.config.displayModeBar));
    const room = [root.clientWidth, root.clientHeight - parseFloat(getComputedStyle(root).paddingTop)];
    const scale = Math.min(root.clientWidth / data.least, 1);
    const [width, height] = room.map((side) => Math.round(side / scale));
    const template = pageTemplate(root);
    const { value: figure, state } = live.resolve(tree) ?? {};
    const wanted = [data.stamp, data.large, state, scale, width, height, template.layout.font.color].join();
    if (!figure || wanted === drawn) return;
    Object.assign(plot.style, { width: `${width}px`, transformOrigin: "0 0", transform: scale < 1 ? `scale(${scale})` : "" });
    figure.data = figure.data.filter((trace) => trace.visible !== false);
    if (data.large) enlarge(figure, data.large);
    const picking = data.picking && { clickmode: "event+select", hovermode: "closest", dragmode: "pan" };
    const layout = { ...picking, ...figure.layout, width, height, template, uirevision: data.stamp }; // A zoom is kept.
    if (drawn && plot._transitionData._frameQueue?.length) {
      Plotly.animate(plot, [null], { mode: "immediate" }).catch(() => {}); // This stops what is playing.
    }
    config ??= { ...data.config, modeBarButtons: [[...data.config.modeBarButtons, fullScreen]] };
    Plotly.react(plot, { ...figure, layout, config }).then(() => allowKeys(plot, Plotly));
    if (!drawn && data.picking) {
      const pick = (event) => {
        const point = event?.points?.at(-1);
        const picked = point?.customdata === undefined ? null : [given.data.stamp, point.customdata, point.x, point.y];
        setStateValue("picked", picked);
      };
      plot.on("plotly_selected", (event) => event && pick(event));
      plot.on("plotly_deselect", () => pick());
    }
    drawn = wanted;
  }

  const sizes = new ResizeObserver(draw);
  sizes.observe(root);
  addEventListener("live", draw);
  root.addEventListener("transitionend", (event) => event.target === root && draw()); // The theme has changed.
  return {
    show(component) {
      if (component.data.stamp !== given?.data.stamp) tree = JSON.parse(component.data.figure);
      given = component;
      draw();
    },
    remove() {
      sizes.disconnect();
      removeEventListener("live", draw);
      if (column && given?.data.narrowest) column.style.minWidth = "";
      Plotly.purge(plot);
      delete root.chart;
    },
  };
}

export default function (component) {
  const root = component.parentElement.querySelector(".chart");
  root.style.height = component.data.height;
  root.ariaBusy = "true";
  plotlyFrom(component.data.library)
    .then((Plotly) => root.isConnected && (root.chart ??= mount(root, Plotly)).show(component))
    .catch((error) => {
      console.error(error);
      root.textContent = "The figure could not be drawn. Reload the page.";
    })
    .finally(() => (root.ariaBusy = null));
  return () => root.chart?.remove();
}
