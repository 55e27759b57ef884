// Shrinks the aid until it fits one sheet of A4 or Letter, less the margins.
const aid = document.querySelector(".rx-aid");
const sheetHeight = (255 / 25.4) * 96;
const overflows = () =>
  aid.getBoundingClientRect().height > sheetHeight ||
  [...aid.querySelectorAll(".rx-scroll")].some((box) => box.scrollWidth > box.clientWidth + 1);
for (let zoom = 0.98; overflows() && zoom > 0.2; zoom -= 0.02) aid.style.zoom = zoom;
