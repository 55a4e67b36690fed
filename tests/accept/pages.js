// Appended to a page by pages.py. It works the viewer as a user would, and leaves what it saw in the title.
const seen = { errors: [] };
addEventListener("error", (event) => seen.errors.push(event.message));
addEventListener("unhandledrejection", (event) => seen.errors.push(String(event.reason)));

async function tryViewer() {
  const element = (id) => document.getElementById(id);
  const screens = () => [...document.querySelectorAll("#screens canvas")].map((canvas) => canvas.toDataURL());
  const changedBy = async (act) => {
    const before = screens();
    act();
    await new Promise((done) => setTimeout(done, 1500));
    return screens().filter((screen, i) => screen !== before[i]).length;
  };
  await changedBy(() => {});
  seen.scrubbed = await changedBy(() => {
    element("scrub").value = Math.floor(0.7 * element("scrub").max);
    element("scrub").dispatchEvent(new Event("input"));
  });
  seen.withoutLines = await changedBy(() => element("lines").click());
  seen.withLines = await changedBy(() => element("lines").click());
  seen.played = await changedBy(() => element("play").click());
  await changedBy(() => element("play").click());
  seen.masked = await changedBy(() => element("masks").click());
  seen.curves = document.querySelectorAll("#tracks path").length;
  seen.histograms = document.querySelectorAll("#drawn .bins").length;
}

addEventListener("load", async () => {
  if (document.getElementById("scrub")) await tryViewer();
  seen.broken = [...document.images].filter((image) => image.naturalWidth === 0).length;
  seen.fetched = performance.getEntriesByType("resource").length;
  seen.tooWide = document.documentElement.scrollWidth > innerWidth;
  seen.text = document.body.innerText;
  document.title = JSON.stringify(seen);
});
