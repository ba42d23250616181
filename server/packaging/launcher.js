#!/usr/bin/env node
// Starts the binary that npm installed for this platform, and ends as it ends.
"use strict";

const { spawn } = require("node:child_process");
const { constants } = require("node:os");
const { isatty } = require("node:tty");
const { optionalDependencies } = require("./package.json");

const windows = process.platform === "win32";

function fail(message) {
  console.error(`any-db-mcp: ${message}`);
  process.exit(1);
}

function findBinary() {
  const platform = `${process.platform}-${process.arch}`;
  const name = `@any-db-mcp/${platform}`;
  if (!(name in optionalDependencies)) {
    fail(`there is no package for ${platform}. Build the program with go install instead.`);
  }
  try {
    return require.resolve(`${name}/any-db-mcp${windows ? ".exe" : ""}`);
  } catch {
    return fail(`${name} is not installed. Install any-db-mcp again on this machine, without --omit=optional.`);
  }
}

const server = spawn(findBinary(), process.argv.slice(2), { stdio: "inherit" });

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  // A terminal sends Ctrl-C to the server too, and a second signal would end it before it cancels its queries.
  const alreadySent = windows || (signal === "SIGINT" && [0, 1, 2].some(isatty));
  process.on(signal, () => {
    if (!alreadySent) {
      server.kill(signal);
    }
  });
}

// npx starts this through a shell, which may die of a signal without passing it on.
if (process.env.npm_command === "exec") {
  const parent = process.ppid;
  const watch = setInterval(() => {
    if (process.ppid !== parent) {
      clearInterval(watch);
      server.kill("SIGTERM");
    }
  }, 500).unref();
}

server.on("error", (error) => fail(error.message));
server.on("exit", (status, signal) => {
  process.exitCode = status ?? 128 + constants.signals[signal];
});
