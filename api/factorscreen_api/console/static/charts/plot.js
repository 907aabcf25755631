// Every chart goes through `plot`, which thins it, escapes its texts and gives it one look.
import { fill, go, h, note, refusal } from "../lib/dom.js";
import { asDate } from "./dates.js";
import { thin } from "./thin.js";

// Okabe and Ito's colours, which colour-blind readers can tell apart, and two more.
const COLOURS = [
  "#0072b2",
  "#d55e00",
  "#009e73",
  "#cc79a7",
  "#e69f00",
  "#56b4e9",
  "#5d4a9c",
  "#52606d",
];
const DASHES = ["solid", "dash", "dot", "dashdot", "longdash"];
const SYMBOLS = ["circle", "diamond", "square", "x", "cross"];
export const [BLUE, RED, INK, GREY] = [COLOURS[0], "#b42318", "#1c2733", "#8794a1"];

export const lineStyle = (n, width = 2) => ({ color: COLOURS[n % 8], dash: DASHES[n % 5], width });
export const markerStyle = (n, size = 7) => ({
  color: COLOURS[n % 8],
  symbol: SYMBOLS[n % 5],
  size,
});

const PAPER_WIDTH = 680;
const CONFIG = {
  displaylogo: false,
  showSendToCloud: false,
  typesetMath: false,
  // Named one by one, so that a later Plotly cannot add a button that sends data away.
  modeBarButtons: [["toImage", "resetViews"]],
};

/**
 * `x` and `y` are the axes' titles. Any other option is a part of Plotly's layout.
 * `dateUnit`, which `timeAxis` gives, turns the traces' `x` into dates.
 * A trace's `customdata` has the addresses that its points open.
 */
export function plot(traces, options = {}) {
  const { x, y, xaxis, yaxis, dateUnit, caption, height = 340, ...layout } = options;
  const thinned = thin(traces.flat().filter(Boolean));
  const dated = (trace) => ({ ...trace, x: trace.x.map((time) => asDate(time, dateUnit)) });
  const axis = (text, own) => ({
    title: { text, standoff: 8 },
    gridcolor: "#e9edf1",
    zerolinecolor: "#cbd3db",
    automargin: true,
    ticklabelstandoff: 5,
    ...own,
  });
  const chart = h("plot-area", {
    role: "group",
    ariaLabel: `Chart: ${y ?? ""} by ${x ?? "place"}`,
  });
  chart.style.setProperty("--height", `${height}px`);
  chart.figure = escaped({
    data: dateUnit ? thinned.traces.map(dated) : thinned.traces,
    layout: {
      font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: INK },
      margin: { l: 10, r: 14, t: 26, b: 10 },
      legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom", traceorder: "normal" },
      hoverlabel: { namelength: -1 },
      colorway: COLOURS,
      xaxis: axis(x, xaxis),
      yaxis: axis(y, yaxis),
      ...layout,
    },
  });
  const remarks = [caption, thinned.remark].filter(Boolean).join(" ");
  return h("figure", chart, remarks && h("figcaption.note", remarks));
}

const TEXTS = new Set(["name", "text", "hovertext", "ticktext"]);
const NUMBERS = new Set(["x", "y", "z"]);

/** Plotly reads tags and entities in its texts, so a label such as <a href> would become a link. */
function escaped(value, isText = false) {
  if (typeof value === "string") {
    return isText ? value.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`) : value;
  }
  if (Array.isArray(value)) return value.map((item) => escaped(item, isText));
  if (value?.constructor !== Object) return value;
  const entries = Object.entries(value).filter(([, own]) => own !== undefined);
  return Object.fromEntries(
    entries.map(([key, own]) => [key, NUMBERS.has(key) ? own : escaped(own, TEXTS.has(key))]),
  );
}

let queue;

/** Plotly is large, so it is loaded with the first chart. Charts are drawn one a task. */
function inTurn(task) {
  queue ??= new Promise((onload, onerror) =>
    document.head.append(h("script", { src: "console/plotly.min.js", onload, onerror })),
  ).catch(() => {});
  queue = queue.then(() => new Promise((resume) => setTimeout(resume))).then(task);
}

class PlotArea extends HTMLElement {
  #canvas = h("div");
  #watcher = new ResizeObserver(() => this.fit());

  connectedCallback() {
    this.ariaBusy = "true";
    inTurn(() =>
      this.#draw()
        .catch((error) => fill(this, refusal(error)))
        .finally(() => (this.ariaBusy = "false")),
    );
  }

  disconnectedCallback() {
    this.#watcher.disconnect();
    if (this.#canvas.layout) Plotly.purge(this.#canvas);
  }

  fit(width = this.clientWidth) {
    const layout = this.#canvas.layout;
    if (!layout || !width || (layout.width === width && layout.height === this.clientHeight))
      return;
    Plotly.relayout(this.#canvas, { width, height: this.clientHeight });
  }

  async #draw() {
    if (!this.isConnected) return;
    const { data, layout } = this.figure;
    if (layout.scene && !hasWebGl())
      return fill(this, note("This browser cannot draw in 3D: it has no WebGL."));
    fill(this, this.#canvas);
    const size = { width: this.clientWidth, height: this.clientHeight };
    await Plotly.newPlot(this.#canvas, data, { ...layout, ...size }, CONFIG);
    this.#canvas.on("plotly_click", ({ points: [{ customdata }] }) => customdata && go(customdata));
    this.#watcher.observe(this);
  }
}

let webGl;
const hasWebGl = () => (webGl ??= Boolean(h("canvas").getContext("webgl")));

customElements.define("plot-area", PlotArea);

// The browser lays the sheet out without waiting for a resize.
const fitAll = (width) => document.querySelectorAll("plot-area").forEach((area) => area.fit(width));
addEventListener("beforeprint", () => fitAll(PAPER_WIDTH));
addEventListener("afterprint", () => fitAll());
