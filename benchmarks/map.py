"""Times the explorer's map in Chromium, without a graphics card: opening it, colouring it and panning it.

Usage: python -m benchmarks.map [-m MODEL]
"""

import argparse
import os
import shutil
import statistics
import time

from playwright.sync_api import Page, sync_playwright

from benchmarks.server import server

SCREENS = {"laptop": (1366, 768, 1), "full HD": (1920, 1080, 1), "double density": (1440, 900, 2)}
FRAMES = 120

# Drags the map round a circle, one step a frame, and gives each frame's milliseconds.
DRAG = """async ([x, y, frames]) => {
  const surface = document.querySelector("#map-surface");
  const times = [];
  const places = new Set();
  let last = await new Promise(requestAnimationFrame);
  for (let frame = 0; frame < frames; frame++) {
    const [clientX, clientY] = [x + 150 * Math.sin(frame / 15), y + 100 * Math.cos(frame / 15)];
    surface.dispatchEvent(new PointerEvent("pointermove", { pointerId: 1, clientX, clientY }));
    const now = await new Promise(requestAnimationFrame);
    times.push(now - last);
    last = now;
    places.add(document.querySelector("#map-labels bdi").style.translate);
  }
  if (places.size < frames / 2) throw new Error("The map did not move.");
  return times;
}"""


def wait_for(page: Page, selector: str, name: str, started: float) -> None:
    page.wait_for_function("selector => document.querySelector(selector)", arg=selector, timeout=0)
    print(f"{name:34}{time.perf_counter() - started:6.1f} s")


def time_opening(page: Page, address: str) -> None:
    started = time.perf_counter()
    page.goto(f"{address}/?view=map")
    wait_for(page, "#map-labels bdi", "map drawn", started)
    wait_for(page, "#map-legend *", "first colours", started)
    wait_for(page, "#map-colors[aria-busy=false]", "all colours", started)
    legend = page.inner_text("#map-legend-title")
    started = time.perf_counter()
    page.fill("#slider", str(int(page.input_value("#slider")) - 1))
    page.locator("#map-legend-title").filter(has_not_text=legend).wait_for(timeout=0)
    wait_for(page, "#map-legend *", "new width: first colours", started)
    wait_for(page, "#map-colors[aria-busy=false]", "new width: all colours", started)


def time_panning(page: Page, name: str) -> None:
    box = page.locator("#map-surface").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    for zoom in (1, 4, 16):
        page.mouse.move(x, y)
        page.mouse.down()
        times = page.evaluate(DRAG, [x, y, FRAMES])
        page.mouse.up()
        rate, slow = 1000 / statistics.mean(times), statistics.quantiles(times, n=20)[-1]
        print(f"{f'{name}, zoom {zoom}':34}{rate:6.0f} frames a second; 95% within {slow:.0f} ms")
        page.dblclick("#map-in")


def main(model: str | None) -> None:
    path = shutil.which(os.environ.get("EMBEXPLORE_BROWSER", "chromium"))
    with server(model) as (_, port), sync_playwright() as playwright:
        address = f"http://127.0.0.1:{port}"
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        for order, (name, (width, height, density)) in enumerate(SCREENS.items()):
            # Playwright's waiting evaluates text, which the page's security policy forbids.
            page = browser.new_page(
                viewport={"width": width, "height": height}, device_scale_factor=density, bypass_csp=True
            )
            if order == 0:
                time_opening(page, address)
            page.goto(f"{address}/?view=map")
            page.wait_for_selector("#map-colors[aria-busy=false]")
            time_panning(page, name)
            page.close()
        browser.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-m", "--model", help="by default, the bundled sample")
    main(parser.parse_args().model)
