// What check.py puts into the page before its own scripts. It supplies the page's clock, so that
// nothing depends on the machine's speed.
(() => {
  const element = (id) => document.getElementById(id);
  const nextTask = () => new Promise((resolve) => setTimeout(resolve));
  let waiting;
  let now = 0;
  let uncaught;
  addEventListener("error", (event) => (uncaught = event.message ?? "a file did not load"), true);
  const problem = () => (element("problem").hidden ? uncaught : element("problem").textContent);
  window.requestAnimationFrame = (callback) => (waiting = callback);

  // Each picture is a tenth of a second on. It returns the page's figures.
  window.play = async (pictures) => {
    for (let i = 0; i < pictures; i++) {
      while (!waiting && !problem()) await nextTask();
      if (problem()) return { problem: problem() };
      const callback = waiting;
      waiting = undefined;
      callback((now += 100));
      // WebGL passes a fence only between tasks.
      const gl = element("canvas").getContext("webgl2");
      const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
      gl.flush();
      while (gl.getSyncParameter(fence, gl.SYNC_STATUS) === gl.UNSIGNALED) await nextTask();
      gl.deleteSync(fence);
    }
    const figures = [...document.querySelectorAll("dd")].map((dd) => [dd.id, +dd.textContent]);
    return { ...Object.fromEntries(figures), open: document.querySelectorAll("#atlas .open").length };
  };

  window.checkPixels = () => {
    element("audit").click();
    return element("verdict").textContent.match(/\d+/g).map(Number);
  };

  // The share of each box of a screenshot that is brighter than any background.
  window.brightShares = async (png, selector) => {
    const picture = await createImageBitmap(
      new Blob([Uint8Array.from(atob(png), (letter) => letter.charCodeAt(0))]));
    const context = new OffscreenCanvas(picture.width, picture.height)
      .getContext("2d", { willReadFrequently: true });
    context.drawImage(picture, 0, 0);
    return [...document.querySelectorAll(selector)].map((box) => {
      const { x, y, width, height } = box.getBoundingClientRect();
      const { data } = context.getImageData(x, y, width, height);
      let bright = 0;
      for (let i = 0; i < data.length; i += 4)
        bright += Math.max(data[i], data[i + 1], data[i + 2]) > 128;
      return bright / (data.length / 4);
    });
  };
})();
