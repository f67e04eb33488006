#!/usr/bin/env node
import { EXIT } from "./command.js";
import { run } from "./run.js";

const exit = process.exit.bind(process);
const { stdout, stderr } = process;
const write = stdout.write.bind(stdout);

// A reader that has seen enough, as `head` has, is no error.
stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code === "EPIPE") exit(EXIT.ok);
  stderr.write(`error: cannot write the output: ${error.message}. Check the disk it goes to.\n`);
  exit(EXIT.input);
});

// There is nowhere to report this. As an uncaught error it would be warned of, and that warning would fail in turn.
stderr.on("error", () => {});

// What a user's tool prints must not end up inside the JSON on standard output.
stdout.write = stderr.write.bind(stderr);

let interrupted: AbortController | undefined;

process.exitCode = await run(process.argv.slice(2), {
  // Opening standard input takes time that most commands need not spend.
  get stdin() {
    return process.stdin;
  },
  stdout: { write, isTTY: stdout.isTTY, columns: stdout.columns },
  stderr,
  env: process.env,
  interruption() {
    if (!interrupted) {
      interrupted = new AbortController();
      // The listener stays, as libraries that find themselves the only one end the process. A second Ctrl-C ends it.
      process.on("SIGINT", () => (interrupted?.signal.aborted ? exit(EXIT.interrupted) : interrupted?.abort()));
    }
    return interrupted.signal;
  },
});

// A user's tool that hangs, or leaves a timer or a socket open, must not keep the program alive.
stderr.write("", () => write("", () => exit()));
