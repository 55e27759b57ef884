// Shrinks the aid until it fits one sheet of A4 or Letter, less the margins.

import { findAll } from "./dom.js";

const SHEET_HEIGHT_PX = (255 / 25.4) * 96;
const [aid] = findAll(document, ".rx-aid");
const overflows = () =>
  aid.getBoundingClientRect().height > SHEET_HEIGHT_PX ||
  findAll(aid, ".rx-scroll").some((box) => box.scrollWidth > box.clientWidth + 1);
for (let zoom = 0.98; overflows() && zoom > 0.2; zoom -= 0.02) aid.style.zoom = String(zoom);
