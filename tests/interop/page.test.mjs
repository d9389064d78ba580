// The page of `agentwire show --html`, in Chromium. AGENTWIRE_SCREENSHOTS names a folder for some.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { after, test } from "node:test";
import { agentwire, sourcePath } from "./support.mjs";

const executablePath = process.env.PATH.split(":").map((f) => `${f}/chromium`).find(existsSync);
if (!executablePath) {
  console.log("skipped: chromium is not on PATH");
  process.exit(77);
}
const { chromium } = await import("playwright-core");
const browser = await chromium.launch({ executablePath });
after(() => browser.close());

const call = (toolCallId, toolCallName, delta, content) => [
  { type: "TOOL_CALL_START", toolCallId, toolCallName },
  { type: "TOOL_CALL_ARGS", toolCallId, delta },
  { type: "TOOL_CALL_END", toolCallId },
  { type: "TOOL_CALL_RESULT", messageId: `${toolCallId}-result`, toolCallId, content },
];
const triage = (id, category, summary = "Charged twice") =>
  call(id, "submit_result", JSON.stringify({ category, priority: 2, summary }), "Saved.");

// Gives `use` the page of a run, and fails on any error in it or request from it.
async function withPage(name, events, use) {
  const ids = { threadId: "t", runId: "r" };
  const input = [{ type: "RUN_STARTED", ...ids }, ...events, { type: "RUN_FINISHED", ...ids }]
    .map((event) => `data: ${JSON.stringify(event)}\n\n`)
    .join("");
  const words = ["show", "--html", "--tools", sourcePath("docs/examples/tools.json")];
  const html = spawnSync(agentwire, words, { input, maxBuffer: 1e9 }).stdout.toString();
  const page = await browser.newPage({ viewport: { width: 1360, height: 800 } });
  const mishaps = [];
  for (const kind of ["pageerror", "request", "dialog", "console"])
    page.on(kind, (what) => mishaps.push(`${kind}: ${what.text?.() ?? what}`));
  await page.setContent(html);
  if (process.env.AGENTWIRE_SCREENSHOTS)
    await page.screenshot({ path: `${process.env.AGENTWIRE_SCREENSHOTS}/${name}.png` });
  await use(page);
  assert.deepEqual(mishaps, []);
  await page.close();
}

test("10,000 calls can be scrolled, searched and filtered", () => {
  const calls = Array.from({ length: 10000 }, (_, i) =>
    triage(`c${i}`, i === 7000 ? "refund" : "bug", `Ticket ${i}.`),
  );
  return withPage("large", calls.flat(), async (page) => {
    const detail = () => page.innerText("#detail");
    assert.match(await page.innerText("#figures"), /^10,000\s+calls\s+1\s+unusable/);
    assert.deepEqual(await page.locator("mark").allInnerTexts(), ['"category"', '"refund"']);
    assert.match(await page.innerText("[aria-selected=true]"), /Ticket 7000\./);
    assert.ok((await page.locator("*").count()) < 500);
    await page.press("#list", "End");
    assert.match(await page.locator(".row").last().innerText(), /Ticket 9999\./);
    await page.click("#timeline", { position: { x: 0, y: 45 } });
    assert.match(await detail(), /Ticket \d{1,3}\./);
    await page.fill("#search", "ticket 1234.");
    assert.equal(await page.locator(".row").count(), 1);
    assert.match(await detail(), /c1234 [^]*Saved\./);
    await page.fill("#search", "");
    await page.selectOption("#only", "problem");
    assert.equal(await page.locator(".row.call").count(), 1);
  });
});

test("stream text stays text", () => {
  const text = '</script><!--<script>alert(1)</script><img src=x onerror="alert(1)">&amp;@ROWS@';
  const events = [
    { type: "STEP_STARTED", stepName: text },
    { type: "TEXT_MESSAGE_CHUNK", messageId: text, delta: text },
    ...call(`${text}1`, text, JSON.stringify({ [text]: [text] }), text),
    ...call(`${text}2`, text, text, text),
    { type: text },
    { type: "STEP_FINISHED", stepName: text },
  ];
  return withPage("markup", events, async (page) => {
    for (const row of await page.locator(".row").all()) {
      await row.click();
      assert.equal(await page.locator("img, body script:not(body > script)").count(), 0);
    }
    await page.click(".row.message");
    assert.equal(await page.locator("#detail p").last().innerText(), text);
    assert.equal(await page.locator("script").count(), 2);
  });
});

test("numbers keep their text, and lint's findings are listed", () => {
  const events = [
    ...call("c", "f", '{"n":9007199254740993,"e":[]}', ""),
    { type: "CUSTOM", name: "x", value: 1, timestamp: 1.5 },
  ];
  return withPage("findings", events, async (page) => {
    const shown = await page.locator("pre").first().innerText();
    assert.equal(shown, '{\n  "n": 9007199254740993,\n  "e": []\n}');
    await page.selectOption("#only", "diagnostic");
    assert.match(await page.innerText("#rows"), /shape\/[^]*timestamp/);
  });
});
