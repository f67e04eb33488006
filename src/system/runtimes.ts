import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { errorMessage, HaftError, isObject, parseJson } from "../base/index.js";
import { moveIntoPlace } from "./busy-files.js";
import { checkFreeSpace, checkMayFetch, type FetchOptions, formatBytes } from "./fetching.js";
import { fileError, systemErrorCode } from "./file-errors.js";
import { withLock } from "./lock.js";
import { cacheFolder, type Env, findUp, packageFile } from "./paths.js";
import { loadSpawn } from "./processes.js";

/** npm packages that are too large to be dependencies, and are installed when first needed. No install script is run. */
export interface Runtime {
  /** The package to import. It is one of `packages`. */
  name: string;
  /** Names to exact versions. */
  packages: Readonly<Record<string, string>>;
  /** About how much it takes on disk. */
  bytes: number;
  /** Sets this install apart from another of the same `name` and version, such as `cuda`. */
  variant?: string;
  /** Leaves out optional dependencies, for a package that lists every GPU build as one. */
  omitOptional?: boolean;
}

export interface RuntimeOptions extends FetchOptions {
  /** Where the search for the project's own copy starts. The default is the working folder. */
  project?: string;
}

export interface InstalledRuntime {
  source: "project" | "cache";
  version: string;
  /** The package's own folder. */
  path: string;
}

function runtimesFolder(env?: Env): string {
  return join(cacheFolder(env), "runtimes");
}

/** The project's own copy, else the one in the cache folder. Loads nothing. */
export function findRuntime(runtime: Runtime, options: RuntimeOptions = {}): InstalledRuntime | undefined {
  const manifest = join("node_modules", runtime.name, "package.json");
  const own = findUp([manifest], options.project ?? process.cwd()) ?? findUp([manifest], packageFile(""));
  const found = own ?? join(installFolder(runtime, options.env), manifest);
  if (!existsSync(found)) return undefined;
  const description = parseJson(readFileSync(found, "utf8"), found);
  const version = String(isObject(description) ? description.version : "unknown");
  return { source: own ? "project" : "cache", version, path: dirname(found) };
}

/** As `findRuntime`, but installs it into the cache folder if it is missing and `download` allows. */
export async function ensureRuntime(runtime: Runtime, options: RuntimeOptions = {}): Promise<InstalledRuntime> {
  const found = findRuntime(runtime, options);
  if (found) return found;
  checkMayFetch(`the package ${runtime.name}`, options);
  const folder = installFolder(runtime, options.env);
  await withLock(folder, async () => findRuntime(runtime, options) ?? install(runtime, folder, options), {
    onWait: () => options.onProgress?.({ type: "notice", message: `Waiting for another install of ${runtime.name}` }),
    signal: options.signal,
  });
  return ensureRuntime(runtime, { ...options, download: false });
}

/** The exports of the runtime's package. The caller declares the part of them that it uses. */
export async function loadRuntime<Exports>(runtime: Runtime, options: RuntimeOptions = {}): Promise<Exports> {
  const { path, source } = await ensureRuntime(runtime, options);
  try {
    return await import(pathToFileURL(createRequire(join(path, "package.json")).resolve(runtime.name)).href);
  } catch (cause) {
    const mend = source === "cache" ? `Delete ${installFolder(runtime, options.env)}` : "Install it again";
    throw new HaftError("missing_dependency", `${runtime.name} in ${path} does not load: ${errorMessage(cause)}`, {
      hint: `${mend}, then run the command again.`,
      cause,
    });
  }
}

function installFolder({ name, packages, variant }: Runtime, env: Env | undefined): string {
  // A home folder may be shared by machines of different kinds.
  const parts = [name, packages[name], process.platform, process.arch, ...(variant ? [variant] : [])];
  return join(
    runtimesFolder(env),
    parts
      .join("-")
      .replace(/[^\w.]+/g, "-")
      .replace(/^-/, ""),
  );
}

/** Installs beside `folder` and then renames, so that a runtime is there whole or not at all. */
async function install(runtime: Runtime, folder: string, options: RuntimeOptions): Promise<void> {
  const staging = `${folder}.partial`;
  const subject = `${runtime.name} ${runtime.packages[runtime.name]}`;
  await checkFreeSpace(dirname(folder), runtime.bytes, subject);
  const message = `Installing ${subject} (about ${formatBytes(runtime.bytes)}) with npm into ${folder}`;
  options.onProgress?.({ type: "notice", message });
  try {
    for (const leftover of [staging, folder]) await rm(leftover, { recursive: true, force: true });
    await mkdir(staging);
    await writeFile(join(staging, "package.json"), JSON.stringify({ private: true, dependencies: runtime.packages }));
    await runNpm(runtime, staging, options);
    await moveIntoPlace(staging, folder);
  } catch (error) {
    await rm(staging, { recursive: true, force: true });
    options.signal?.throwIfAborted();
    throw fileError(error, "write", folder);
  }
}

async function runNpm(runtime: Runtime, cwd: string, { env = process.env, signal }: RuntimeOptions): Promise<void> {
  const spawn = await loadSpawn();
  const flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--global=false", "--loglevel=error", "--prefix=."];
  const npm = spawn("npm", ["install", ...flags, runtime.omitOptional ? "--omit=optional" : "--include=optional"], {
    cwd,
    env,
    signal,
    stdio: ["ignore", "ignore", "pipe"],
  });
  let log = "";
  npm.stderr.on("data", (chunk) => {
    log += chunk;
  });
  const [code] = await once(npm, "close").catch((cause: unknown) => {
    if (systemErrorCode(cause) !== "ENOENT") throw cause;
    throw new HaftError("missing_dependency", `npm is needed to install ${runtime.name}, and is not on the PATH`, {
      hint: `Install npm, or add ${runtime.name} to your project.`,
    });
  });
  if (code !== 0) throw npmError(runtime, log);
}

function npmError({ name }: Runtime, log: string): Error {
  if (/\bENOSPC\b/.test(log)) return Object.assign(new Error(log), { code: "ENOSPC" });
  const lines = log.split("\n").map((line) => line.replace(/^npm (error|ERR!)/, "").trim());
  const reason = lines.find((line) => line && !/^(code|syscall|errno|path) /.test(line)) ?? "it gave no reason";
  return new HaftError("download_failed", `npm could not install ${name}: ${reason}`, {
    hint: `Check the connection and npm's settings, or add ${name} to your project.`,
  });
}
