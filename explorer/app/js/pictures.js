// Makes a chart into a picture for print: of a set width, with its title above and its caption below.

const MM_PER_PIXEL = 0.235; // So that a chart's 12-pixel text prints at 8 points.
const LEAST_MM_PER_PIXEL = 0.165; // A chart that needs more room is shrunk, but its text stays near 6 points.
const DOTS_PER_MM = 300 / 25.4;
const EDGE = 6;
const INK = "#1c2330";
const FAMILY = "'Segoe UI', 'Helvetica Neue', Arial, sans-serif";
const TITLE = { size: 14, weight: "bold", line: 18 };
const CAPTION = { size: 10, weight: "normal", line: 13 };
const SVG = "http://www.w3.org/2000/svg";

/**
 * @param {string} name
 * @param {Record<string, string | number>} attributes
 */
function svgElement(name, attributes) {
  const element = document.createElementNS(SVG, name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
  return element;
}

/** @type {(width: number, height: number) => CanvasRenderingContext2D} */
function canvas(width, height) {
  const element = Object.assign(document.createElement("canvas"), { width, height });
  return /** @type {CanvasRenderingContext2D} */ (element.getContext("2d"));
}

/**
 * Words broken into lines that fit. A word that is too long for a line is broken too.
 * @param {string} words
 * @param {typeof TITLE} font
 * @param {number} width
 */
function wrapped(words, font, width) {
  const ruler = canvas(1, 1);
  ruler.font = `${font.weight} ${font.size}px ${FAMILY}`;
  const lines = [];
  for (const paragraph of words.split("\n").filter(Boolean)) {
    let line = "";
    for (const word of paragraph.match(/\S{1,20}\s*/gu) ?? []) {
      if (line && ruler.measureText((line + word).trimEnd()).width > width) {
        lines.push(line.trimEnd());
        line = "";
      }
      line += word;
    }
    lines.push(line);
  }
  return lines;
}

/**
 * Adds words to a picture from `top` down, and gives where they end.
 * @param {Element} picture
 * @param {string} words
 * @param {typeof TITLE} font
 * @param {{ top: number, width: number }} place
 */
function write(picture, words, font, { top, width }) {
  const look = { fill: INK, "font-family": FAMILY, "font-size": font.size, "font-weight": font.weight };
  let y = top;
  for (const line of wrapped(words, font, width - 2 * EDGE)) {
    y += font.line;
    const text = svgElement("text", { x: EDGE, y, ...look });
    text.textContent = line;
    picture.append(text);
  }
  return y;
}

/**
 * The marks that only say where the user stands belong to the screen.
 * @param {Figure} figure
 * @returns {Figure}
 */
function withoutCursor({ data, layout }) {
  const shapes = layout.shapes?.filter((shape) => shape.name !== "cursor");
  return { data: data.filter((trace) => trace.meta !== "cursor"), layout: { ...layout, shapes } };
}

/**
 * The chart's size in pixels. A figure may say in its `meta` what it needs.
 * @param {Figure} figure
 * @param {number} millimetres
 */
function chartSize({ layout }, millimetres) {
  const needs = layout.meta?.needs ?? {};
  const roomiest = millimetres / LEAST_MM_PER_PIXEL;
  const width = Math.round(Math.max(millimetres / MM_PER_PIXEL, Math.min(needs.width ?? 0, roomiest)));
  return { width, height: needs.height ?? Math.round(Math.max(0.56 * width, 250)) };
}

/**
 * @param {Figure} figure
 * @param {Printing} printing
 */
async function asSvg(figure, { title, caption, millimetres }) {
  const { width, height } = chartSize(figure, millimetres);
  const source = await window.Plotly.toImage(withoutCursor(figure), {
    format: "svg",
    width,
    height,
    imageDataOnly: true,
  });
  const chart = new DOMParser().parseFromString(source, "image/svg+xml").documentElement;
  const picture = svgElement("svg", {});
  picture.append(svgElement("rect", { width: "100%", height: "100%", fill: "#fff" }));
  const top = write(picture, title, TITLE, { top: 0, width }) + EDGE;
  chart.setAttribute("y", String(top));
  picture.append(chart);
  const bottom = write(picture, caption, CAPTION, { top: top + height, width }) + EDGE;
  const tall = (millimetres * bottom) / width;
  picture.setAttribute("viewBox", `0 0 ${width} ${bottom}`);
  picture.setAttribute("width", `${millimetres}mm`);
  picture.setAttribute("height", `${tall.toFixed(2)}mm`);
  return { svg: new XMLSerializer().serializeToString(picture), tall };
}

/** @param {Uint8Array} bytes */
function crc32(bytes) {
  let crc = ~0;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (0xedb88320 & -(crc & 1));
  }
  return ~crc >>> 0;
}

/**
 * A canvas does not say how large its picture prints, so a pHYs chunk goes in after the header.
 * @param {Blob} png
 */
function withResolution(png) {
  const headerEnd = 33;
  const chunk = new Uint8Array(21);
  const fields = new DataView(chunk.buffer);
  fields.setUint32(0, 9);
  chunk.set(new TextEncoder().encode("pHYs"), 4);
  for (const at of [8, 12]) fields.setUint32(at, Math.round(1000 * DOTS_PER_MM));
  fields.setUint8(16, 1); // The unit is the metre.
  fields.setUint32(17, crc32(chunk.subarray(4, 17)));
  return new Blob([png.slice(0, headerEnd), chunk, png.slice(headerEnd)]);
}

/**
 * @param {Figure} figure In the colours of print.
 * @param {string} format
 * @param {Printing} printing
 * @returns {Promise<Blob>}
 */
export async function picture(figure, format, printing) {
  const { svg, tall } = await asSvg(figure, printing);
  if (format === "svg") return new Blob([svg]);
  const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
  await image.decode();
  const paper = canvas(Math.round(printing.millimetres * DOTS_PER_MM), Math.round(tall * DOTS_PER_MM));
  paper.fillStyle = "#fff";
  paper.fillRect(0, 0, paper.canvas.width, paper.canvas.height);
  paper.drawImage(image, 0, 0, paper.canvas.width, paper.canvas.height);
  return withResolution(await new Promise((resolve) => paper.canvas.toBlob((png) => png && resolve(png))));
}
