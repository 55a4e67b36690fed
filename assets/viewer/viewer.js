// Users' text reaches the page only as textContent.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const TRACK_COLOURS = ["#1d2329", "#d55e00", "#56b4e9"];
const LINE_COLOURS = { oct_along: "#00e5ff", oct_across: "#ff5cf0" };
const phaseColours = new Map(data.colours);
const classNames = new Map(Object.entries(data.mask_classes).map(([name, id]) => [id, name]));
const words = (name) => name.replaceAll("_", " ");

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function addSvg(parent, tag, attributes) {
  const element = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

// The player

const screens = Object.entries(data.streams).map(([stream, [width, height]]) => {
  const shape = stream === "microscope" ? width / height : 1;
  const canvas = add(byId("screens"), "canvas", { id: stream, width: Math.round(512 * shape), height: 512 });
  canvas.style.flex = `${shape} 1 0`;
  return { stream, width, height, canvas, mask: null };
});
let shown = 0;
let playing = null;

function load(src) {
  return new Promise((done, onerror) => Object.assign(new Image(), { onload: (event) => done(event.target), onerror, src }));
}

function pixelsOf(image) {
  const context = new OffscreenCanvas(image.width, image.height).getContext("2d", { willReadFrequently: true });
  context.drawImage(image, 0, 0);
  return context.getImageData(0, 0, image.width, image.height);
}

// Hues a golden angle apart keep neighbouring classes distinct. The largest areas stay clear.
function tinted(mask) {
  const clear = ["background", "retina", "outer_eye"].map((name) => data.mask_classes[name]);
  const palette = Array.from({ length: 256 }, (_, id) => [
    ...[0, 2.1, 4.2].map((turn) => 150 + 105 * Math.cos(2.4 * (id + 1) + turn)),
    clear.includes(id) ? 0 : 140,
  ]);
  const tint = new ImageData(mask.width, mask.height);
  for (let i = 0; i < tint.data.length; i += 4) tint.data.set(palette[mask.data[i]], i);
  const canvas = new OffscreenCanvas(mask.width, mask.height);
  canvas.getContext("2d").putImageData(tint, 0, 0);
  return canvas;
}

function drawScanLines({ stream, width, height, canvas }, context, ends) {
  context.lineWidth = stream === "microscope" ? 1.5 : 8;
  Object.entries(LINE_COLOURS).forEach(([scan, colour], i) => {
    if (stream !== "microscope" && stream !== scan) return;
    const [x0, y0, x1, y1] = stream === scan ? [-0.5, -0.5, width, -0.5] : ends.slice(4 * i);
    context.strokeStyle = colour;
    context.beginPath();
    context.moveTo(((x0 + 0.5) * canvas.width) / width, ((y0 + 0.5) * canvas.height) / height);
    context.lineTo(((x1 + 0.5) * canvas.width) / width, ((y1 + 0.5) * canvas.height) / height);
    context.stroke();
  });
}

function describe(frame) {
  const [labels] = data.tracks;
  const within = (spans, at) => spans.find(([, first, end]) => first <= at && at < end)?.[0] ?? "";
  const point = Math.floor(frame / data.frames_per_point);
  const [distance, jaw] = [labels.distance_um[point], labels.jaw_closure[point]];
  byId("now").textContent = [
    `${(frame / data.fps).toFixed(1)} s`,
    `frame ${frame}`,
    words(within(labels.phase, frame)),
    words(within(labels.action, frame)),
    distance === null ? "" : `${distance.toFixed(0)} µm`,
    jaw === null ? "" : `jaws ${jaw.toFixed(2)}`,
  ].filter(Boolean).join(" · ");
  byId("said").textContent = within(data.narration, frame / data.fps);
  byId("cursor").style.left = `${(100 * (frame + 0.5)) / data.frames}%`;
}

// Nothing is drawn until all of a frame's pictures are loaded, so the screens stay in step.
let latest = 0;
async function show(index) {
  const request = ++latest;
  byId("scrub").value = shown = Math.max(0, Math.min(index, data.pictures.length - 1));
  const picture = data.pictures[shown];
  const loaded = await Promise.all(screens.map(({ stream }) => {
    const mask = byId("masks").checked && picture[`${stream}_mask`];
    return Promise.all([load(picture[stream]), mask && load(mask)]);
  }));
  if (request !== latest) return;
  screens.forEach((screen, i) => {
    const [image, mask] = loaded[i];
    const context = screen.canvas.getContext("2d");
    context.drawImage(image, 0, 0, screen.canvas.width, screen.canvas.height);
    screen.mask = mask && pixelsOf(mask);
    if (mask) context.drawImage(tinted(screen.mask), 0, 0, screen.canvas.width, screen.canvas.height);
    if (byId("lines").checked && picture.scan_lines.length) drawScanLines(screen, context, picture.scan_lines);
  });
  describe(picture.frame);
}

const framesPerPicture = data.pictures[1]?.frame ?? 1;

function setPlaying(on) {
  playing = on ? { from: shown === data.pictures.length - 1 ? 0 : shown, since: performance.now() } : null;
  byId("play").textContent = on ? "Pause" : "Play";
  const own = playing;
  const tick = async () => {
    if (playing !== own) return;
    const index = own.from + Math.floor(((performance.now() - own.since) * data.fps) / 1000 / framesPerPicture);
    if (index !== shown) await show(index);
    if (index >= data.pictures.length - 1) setPlaying(false);
    setTimeout(tick, 8);
  };
  if (on) tick();
}

function seek(index) {
  setPlaying(false);
  return show(index);
}

function connectControls() {
  byId("scrub").max = data.pictures.length - 1;
  byId("scrub").oninput = (event) => seek(Number(event.target.value));
  byId("play").onclick = () => setPlaying(!playing);
  byId("masks").disabled = !Object.keys(data.pictures[0]).some((stream) => stream.endsWith("_mask"));
  byId("lines").disabled = !data.pictures.some((picture) => picture.scan_lines.length);
  byId("masks").onchange = byId("lines").onchange = () => show(shown);
  byId("tracks").onpointerdown = byId("tracks").onpointermove = (event) => {
    const box = byId("tracks").getBoundingClientRect();
    if (event.buttons) seek(Math.floor(((event.clientX - box.left) / box.width) * data.pictures.length));
  };
  document.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (event.target !== document.body || (!step && event.key !== " ")) return;
    event.preventDefault();
    step ? seek(shown + step) : setPlaying(!playing);
  };
  for (const screen of screens) {
    screen.canvas.onpointermove = ({ offsetX, offsetY, target }) => {
      const { width, height, data: ids } = screen.mask || {};
      const at = Math.floor((offsetY / target.clientHeight) * height) * width + Math.floor((offsetX / target.clientWidth) * width);
      byId("under").textContent = words(classNames.get(ids?.[4 * at]) ?? "");
    };
  }
}

// Timelines and curves

function addStrip(title, heightPx) {
  const heading = add(byId("tracks"), "h4", { textContent: title });
  const box = { viewBox: `0 0 ${data.frames} 1`, preserveAspectRatio: "none", height: heightPx };
  return [heading, addSvg(byId("tracks"), "svg", box)];
}

function drawTracks() {
  for (const track of data.tracks) {
    const [, strip] = addStrip(track.name, 16);
    for (const [phase, first, end] of track.phase) {
      if (phase) addSvg(strip, "rect", { x: first, width: end - first, height: 1, fill: phaseColours.get(phase) ?? "#999" });
    }
  }
  for (const [column, title, top] of [["distance_um", "Tip to retina, 0 to 2,000 µm", 2000], ["jaw_closure", "Jaw closure, 0 to 1", 1]]) {
    const truth = data.tracks[0][column];
    const labelled = truth.some((value) => value !== null);
    if (!labelled && data.tracks.length === 1) continue;
    const [heading, strip] = addStrip(title, 90);
    data.tracks.forEach((track, number) => {
      // Where the labels say that there is no instrument, a prediction means nothing.
      const known = (i) => i >= 0 && track[column][i] !== null && (!labelled || truth[i] !== null);
      const steps = track[column].map((value, i) => {
        const y = 0.97 - 0.94 * Math.max(0, Math.min(value / top, 1));
        return known(i) ? `${known(i - 1) ? "L" : "M"}${i * data.frames_per_point + 0.5} ${y.toFixed(3)}` : "";
      });
      addSvg(strip, "path", { d: steps.join(""), stroke: TRACK_COLOURS[number] });
      if (data.tracks.length === 1) return;
      add(heading, "span", { className: "key" }).style.cssText = `margin-left: .9em; background: ${TRACK_COLOURS[number]}`;
      add(heading, "small", { textContent: track.name });
    });
  }
}

// The other sequences

function drawGrid() {
  for (const { id, abstract, pictures = [] } of data.grid) {
    const figure = add(byId("grid"), "figure", { title: abstract });
    const row = add(figure, "div");
    for (const src of pictures) add(row, "img", { src, alt: id });
    add(figure, "figcaption", { textContent: id });
  }
}

function histogram(values) {
  const BINS = 12;
  const kinds = [...new Set(values)].sort((a, b) => (a < b ? -1 : 1));
  if (typeof kinds[0] !== "number" || (kinds.length <= 6 && kinds.every(Number.isInteger))) {
    return { named: true, ticks: kinds, counts: kinds.map((kind) => values.filter((value) => value === kind).length) };
  }
  const [low, high] = [kinds[0], kinds.at(-1)];
  const counts = Array(BINS).fill(0);
  for (const value of values) ++counts[Math.min(Math.floor((BINS * (value - low)) / (high - low)), BINS - 1)];
  return { named: false, ticks: [low, high].map((value) => Number(value.toPrecision(3))), counts };
}

function drawHistograms() {
  byId("settings").hidden = Object.keys(data.drawn).length === 0;
  for (const [key, values] of Object.entries(data.drawn)) {
    const { named, ticks, counts } = histogram(values);
    const cell = add(byId("drawn"), "div");
    add(cell, "h4", { textContent: key });
    const bins = add(cell, "div", { className: "bins" });
    for (const count of counts) add(bins, "div", { title: count }).style.height = `${(100 * count) / Math.max(...counts)}%`;
    const row = add(cell, "div", { className: named ? "ticks named" : "ticks" });
    for (const tick of ticks) add(row, "span", { textContent: words(String(tick)) });
  }
}

byId("abstract").textContent = `${data.id}: ${data.abstract}`;
connectControls();
drawTracks();
drawGrid();
drawHistograms();
show(Math.floor((data.pictures.length * 3) / 5));
