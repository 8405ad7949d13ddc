// Runs the frame loop, tells the C side where to draw, and shows its figures.
const FRAME_MS = 1000 / 60;
const MOST_FRAMES_AT_ONCE = 6; // a slow machine plays slowly instead
const FRAMES_PER_SAMPLE = 6;
const SAMPLES = 600;

const element = (id) => document.getElementById(id);
const canvas = element("canvas");
const pageBoxes = [...element("atlas").children];
const samples = [];
let battle;
let frame = 0;
let due;
let hasStopped = false;

const call = (name, ...strings) => battle.ccall(name, "string", strings.map(() => "string"), strings);

function attempt(name, ...strings) {
  const reason = call(name, ...strings);
  if (reason) throw new Error(reason);
}

function stop(reason) {
  hasStopped = element("audit").disabled = true;
  element("problem").textContent = `The battle has stopped: ${reason}.`;
  element("problem").hidden = false;
}

function draw() {
  const whole = canvas.getBoundingClientRect();
  const pixels = (length) => Math.round(length * devicePixelRatio);
  if (canvas.width !== pixels(whole.width) || canvas.height !== pixels(whole.height)) {
    canvas.width = pixels(whole.width);
    canvas.height = pixels(whole.height);
  }
  const square = (box) => {
    const { left, bottom, width } = box.getBoundingClientRect();
    return [left - whole.left, whole.bottom - bottom, width].map(pixels);
  };
  battle._clear();
  battle._draw_field(...square(element("field")));
  pageBoxes.forEach((box, index) => battle._draw_page(index, ...square(box)));
}

function showFigures() {
  const now = JSON.parse(call("statistics"));
  element("pages").textContent = now.pages;
  element("megabytes").textContent = (now.bytes / 1e6).toFixed(1);
  element("sprites").textContent = now.sprites;
  element("moved").textContent = now.moved;
  pageBoxes.forEach((box, index) => box.classList.toggle("open", !!battle._is_page_open(index)));
}

function takeSample() {
  samples.push({ ...JSON.parse(call("statistics")), isOff: !element("compaction").checked });
  if (samples.length > SAMPLES) samples.shift();
  const steps = (height) => samples.map((sample) => `V${-height(sample)}h1`).join("");
  const start = `M${SAMPLES - samples.length} `;
  element("open").setAttribute("d", start + -samples[0].pages + steps((sample) => sample.pages));
  element("live").setAttribute("d", `${start}0${steps((sample) => sample.livePages)}V0`);
  element("off").setAttribute("d", `${start}0${steps((sample) => (sample.isOff ? 10 : 0))}V0`);
}

function animate(now) {
  if (hasStopped) return;
  try {
    due = Math.max(due ?? now, now - (MOST_FRAMES_AT_ONCE - 1) * FRAME_MS);
    for (; due < now + FRAME_MS / 2; due += FRAME_MS) {
      attempt("advance");
      if (frame++ % FRAMES_PER_SAMPLE === 0) takeSample();
    }
    draw();
    showFigures();
    requestAnimationFrame(animate);
  } catch (error) {
    stop(error.message);
    throw error;
  }
}

function audit() {
  const { checked, wrong } = JSON.parse(call("audit"));
  element("verdict").textContent =
    `${wrong} wrong of ${checked} pixels, drawn and compared with the source images`;
}

// There is nothing worth keeping, so this starts afresh. A game would call ag_atlas_recover().
canvas.addEventListener("webglcontextlost", (event) => {
  event.preventDefault();
  stop("the browser took the WebGL context away, and the page will reload when it is back");
});
canvas.addEventListener("webglcontextrestored", () => location.reload());

try {
  battle = await loadBattle();
  attempt("start", "#canvas");
  attempt("advance");
} catch (error) {
  stop(error.message);
  throw error;
}
const applySwitch = () => battle._set_compaction(element("compaction").checked);
applySwitch();
element("compaction").addEventListener("change", applySwitch);
element("audit").addEventListener("click", audit);
element("audit").disabled = false;
requestAnimationFrame(animate);
