import { existsSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { HaftError } from "../../base/index.js";
import { isInside, type Layout } from "../layout.js";

const ENV_FILE = /^\.env(?!\.(example|sample|template)$)(\..*)?$/i;
/** What is written there is later run, or trusted. */
const GUARDED = ["tools", "adapter", "providers", "workflows", "runs"];
const MOST_LINKS = 40;

/** Turns a workflow's paths into real ones, with every link followed, and refuses those that it may not touch. */
export class Confinement {
  readonly #layout: Layout;
  readonly #roots: string[];
  readonly #allowed: string[];
  readonly #envFiles: string[];
  readonly #workspace: string;

  constructor(layout: Layout, allowed: readonly string[], envFiles: readonly string[]) {
    this.#layout = layout;
    this.#roots = layout.roots.map((root) => realPath(root));
    this.#allowed = allowed.map((path) => realPath(resolve(layout.cwd, path)));
    this.#envFiles = envFiles.map((path) => realPath(path));
    this.#workspace = realPath(layout.folder);
  }

  /** Where a source's path leads. One that the project lacks is looked for from the working folder too. */
  locate(path: string): string {
    const { project, roots, cwd } = this.#layout;
    return (
      [...roots, cwd].map((root) => resolve(root, path)).find((each) => existsSync(each)) ?? resolve(project, path)
    );
  }

  /** `located` is absolute, and `shown` is the path as the workflow gave it. */
  forReading(located: string, shown: string): string {
    const real = this.#confine(located, shown, "read");
    if (!this.holdsKeys(located, real)) return real;
    throw new HaftError("path_refused", `${shown} holds keys, so it cannot be a source`, {
      hint: "Name another file.",
    });
  }

  /** A prompt goes to a model as a source does, so a link must not make one of another file. */
  checkMember(path: string): void {
    const real = realPath(path);
    if (!isInside(real, this.#workspace) || this.holdsKeys(path, real)) this.forReading(path, this.#layout.shown(path));
  }

  forWriting(path: string): string {
    const located = resolve(this.#layout.project, path);
    const real = this.#confine(located, path, "write");
    const isGuarded =
      this.holdsKeys(located, real) ||
      /(^|\/)\.git(\/|$)/i.test(this.nameOf(real)) ||
      GUARDED.some((name) => isInside(real, join(this.#workspace, name)));
    if (!isGuarded || this.#isAllowed(real)) return real;
    throw refusal(`${path} is among the keys, code or records of the project`, "write", real);
  }

  holdsKeys(located: string, real = realPath(located)): boolean {
    if (ENV_FILE.test(basename(located)) || ENV_FILE.test(basename(real))) return true;
    return this.#envFiles.some((file) => file === real || areHardLinked(file, real));
  }

  /** A real path as the journal names it, which still holds when the project is moved. */
  nameOf(real: string): string {
    return relative(this.#roots[0] ?? "", real).replaceAll("\\", "/");
  }

  pathOf(name: string): string {
    return resolve(this.#roots[0] ?? "", name);
  }

  #confine(located: string, shown: string, action: string): string {
    const real = realPath(located);
    if (this.#roots.some((root) => isInside(real, root)) || this.#isAllowed(real)) return real;
    throw refusal(`${shown} is outside the project${shown === real ? "" : `, at ${real}`}`, action, real);
  }

  #isAllowed(real: string): boolean {
    return this.#allowed.some((allowed) => isInside(real, allowed));
  }
}

function refusal(problem: string, action: string, path: string): HaftError {
  return new HaftError("path_refused", problem, {
    hint: `To ${action} it all the same, name it or its folder with --allow-path.`,
    details: { path },
  });
}

/** The real path of a file that may not exist yet, or whose link leads to one that does not. */
function realPath(path: string, linksLeft = MOST_LINKS): string {
  try {
    return realpathSync.native(path);
  } catch {
    if (dirname(path) === path) return path;
    const settled = join(realPath(dirname(path), linksLeft), basename(path));
    const target = linkTarget(settled);
    if (target === undefined) return settled;
    if (linksLeft > 0) return realPath(resolve(dirname(settled), target), linksLeft - 1);
    throw new HaftError("path_refused", `the links at ${path} go round in a circle`, { hint: "Remove one of them." });
  }
}

function areHardLinked(path: string, other: string): boolean {
  try {
    const { nlink, dev, ino } = statSync(path, { bigint: true });
    const twin = nlink > 1n ? statSync(other, { bigint: true }) : undefined;
    return twin?.dev === dev && twin.ino === ino;
  } catch {
    return false;
  }
}

function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

/** A path as records and results show it: without `./`, doubled slashes or a closing one. */
export function tidyPath(path: string): string {
  const segments = path
    .split(process.platform === "win32" ? /[\\/]/ : "/")
    .filter((part) => part !== "" && part !== ".");
  return (path.startsWith("/") ? "/" : "") + segments.join("/") || ".";
}
