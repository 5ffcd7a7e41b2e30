import { element } from "./dom.js";

const LEFT = 52;
const BOTTOM = 20;

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// Draws the legend and the horizontal grid, with round steps of at least `finest`.
function frame(container, series, { highest, finest, format }) {
  const svg = shape("svg", { role: "img", "aria-label": series.map((one) => one.name).join(", ") });
  const legend = series.map((one) =>
    element("span", `series-${one.colour}`, one.name, element("b", "", one.summary)));
  container.replaceChildren(element("div", "legend", ...legend), svg);

  const box = svg.getBoundingClientRect();
  const height = box.height - BOTTOM;
  const rough = Math.max(highest / 4, finest);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((times) => times * power).find((round) => round >= rough);
  const steps = Math.max(3, Math.ceil(highest / step));
  const y = (value) => height * (1 - value / (step * steps));
  for (let i = 0; i <= steps; ++i) {
    const level = y(i * step);
    svg.append(shape("line", { class: "grid", x1: LEFT, x2: box.width, y1: level, y2: level }),
      shape("text", { x: LEFT - 8, y: level + 4, "text-anchor": "end" }, format(i * step)));
  }
  const label = (x, anchor, text) =>
    svg.append(shape("text", { x, y: height + 16, "text-anchor": anchor }, text));
  return { svg, y, label, width: box.width - LEFT };
}

// A series is {name, colour, values}, with one value for each of `times`. The legend shows the last.
export function lineChart(container, times, series, { format, formatTime, finest }) {
  const highest = Math.max(0, ...series.flatMap((one) => one.values));
  const summed = series.map((one) => ({ ...one, summary: format(one.values.at(-1) ?? 0) }));
  const { svg, y, label, width } = frame(container, summed, { highest, finest, format });
  if (times.length < 2) return;
  const x = (index) => LEFT + (width * index) / (times.length - 1);
  for (const { values, colour } of series) {
    const points = values.map((value, index) => `${x(index)},${y(value)}`).join(" ");
    const ground = `${LEFT + width},${y(0)} ${LEFT},${y(0)}`;
    svg.append(shape("polygon", { class: `area series-${colour}`, points: `${points} ${ground}` }),
      shape("polyline", { class: `curve series-${colour}`, points }));
  }
  const last = times.length - 1;
  for (const [index, anchor] of [[0, "start"], [last >> 1, "middle"], [last, "end"]]) {
    if (anchor !== "middle" || last > 3) label(x(index), anchor, formatTime(times[index]));
  }
}

// Stacks the series over `labels`. The legend shows their sums.
export function barChart(container, labels, series, { format, formatExactly }) {
  const sum = (values) => values.reduce((total, value) => total + value, 0);
  const highest = Math.max(0, ...labels.map((_, i) => sum(series.map((one) => one.values[i]))));
  const summed = series.map((one) => ({ ...one, summary: format(sum(one.values)) }));
  const { svg, y, label, width } = frame(container, summed, { highest, finest: 1, format });
  const slot = width / labels.length;
  labels.forEach((text, i) => {
    let below = 0;
    for (const { name, colour, values } of series.filter((one) => one.values[i] > 0)) {
      below += values[i];
      svg.append(shape("rect", {
        class: `bar series-${colour}`,
        x: LEFT + slot * (i + 0.16),
        y: y(below),
        width: slot * 0.68,
        height: y(0) - y(values[i]),
      }, shape("title", {}, `${text} · ${name} · ${formatExactly(values[i])}`)));
    }
    if (slot > 16 || i % 5 === 0) label(LEFT + slot * (i + 0.5), "middle", text);
  });
}
