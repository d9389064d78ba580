// What the interop tests share. ctest names the build folder in AGENTWIRE_BUILD.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export const sourcePath = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const agentwire = `${process.env.AGENTWIRE_BUILD ?? sourcePath("build")}/agentwire`;

// Load the npm packages with import() after this module, so that this check comes first.
if (!existsSync(sourcePath("tests/interop/node_modules"))) {
  console.log("skipped: the npm packages are missing; tools/dev test installs them");
  process.exit(77);
}

// Gives `use` the URL of `agentwire replay --listen` with these arguments, and `input` as stdin.
export async function withReplay(args, input, use) {
  const server = spawn(agentwire, ["replay", "--listen", "0", ...args], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const exited = once(server, "exit");
  server.stdin.end(input);
  try {
    for await (const url of createInterface({ input: server.stdout })) return await use(url);
    throw new Error("the replay server printed no URL");
  } finally {
    server.kill();
    await exited;
  }
}
