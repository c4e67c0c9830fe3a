// Elements for a row. Users' text goes in only as text nodes.

const COLUMNS_AT_FIRST = 8;
const SHORT_TEXT = 160;
const LONG_TEXT = 400;
const TINY_SIDE = 100;
const PIXEL_SIDE = 24;

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child || child === ""));
  return made;
}

export function picture(address) {
  const image = element("img", { src: address, alt: "The row's picture" });
  image.onload = () => {
    const side = Math.max(image.naturalWidth, image.naturalHeight);
    image.classList.toggle("tiny", side < TINY_SIDE);
    image.classList.toggle("pixels", side < PIXEL_SIDE);
  };
  image.onerror = () => (image.alt = "This picture cannot be read.");
  return image;
}

const sizeOf = (text) => (text.length > LONG_TEXT ? "long" : text.length > SHORT_TEXT ? "" : "short");

export const breakable = (name) => name.split(/(?<=[_/])/).flatMap((part) => [part, element("wbr")]);

export function cardParts({ texts, columns, compared }) {
  const isNamed = texts.length > 1 || columns.length > 0;
  const parts = texts.map(([name, text]) =>
    element(
      "div",
      {},
      isNamed && element("small", {}, name),
      text
        ? element("p", { className: `text ${sizeOf(text)}`, dir: "auto" }, text)
        : element("p", { className: "muted" }, "(empty)"),
    ),
  );
  return columns.length ? [...parts, table(columns, compared)] : parts;
}

function table(columns, compared) {
  const line = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, element("bdi", {}, ...breakable(cell || "–")))));
  const head = line("th", ["Column", "This row", ...compared.map((name) => `Usual for ${name}`)]);
  const lines = columns.map((cells) => line("td", cells));
  const later = lines.slice(COLUMNS_AT_FIRST);
  const more = element("button", { hidden: !later.length }, `Show all ${lines.length} columns`);
  later.forEach((one) => (one.hidden = true));
  more.onclick = () => [...later, more].forEach((one) => (one.hidden = !one.hidden));
  return element("div", {}, element("table", {}, head, ...lines), more);
}

export function change(label, verdict) {
  if (label === null) return verdict;
  return verdict === label ? `kept ${label}` : `${label} → ${verdict}`;
}

export function similarRows(rows, hasPictures) {
  const items = rows.map(({ row, excerpt, label, verdict }) =>
    element(
      "li",
      {},
      hasPictures && picture(`rows/${row}/picture?small`),
      element("b", { dir: "auto" }, verdict === null ? label : change(label, verdict)),
      !hasPictures && element("bdi", {}, excerpt),
    ),
  );
  return [element("small", {}, "Similar rows, with their labels"), element("ul", {}, ...items)];
}

const bare = (text) => text.replace(/[\s_-]/g, "");
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

// The class itself first, then those that start so, then those with each word that was typed.
export function matching(classes, typed) {
  const query = plain(typed.trim());
  const words = query.split(/\s+/);
  const rank = (name) => {
    const whole = plain(name);
    const starts = (word) => whole.split(/[^\p{L}\p{N}]+/u).some((part) => part.startsWith(word));
    const tests = [name === typed.trim(), whole === query, whole.startsWith(query), words.every(starts)];
    const isInside = words.every((word) => whole.includes(word)) || bare(whole).includes(bare(query) || query);
    return [...tests, isInside].indexOf(true);
  };
  const ranked = classes.map((name) => [rank(name), name]).filter(([place]) => place >= 0);
  return ranked.sort((one, other) => one[0] - other[0] || one[1].length - other[1].length).map(([, name]) => name);
}
