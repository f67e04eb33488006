import { readdirSync, statSync } from "node:fs";
import { basename, dirname, extname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { HaftError, isHaftError, unknownIdError } from "../base/index.js";
import type { Env } from "../system/node.js";
import { compareText } from "./values/value.js";

export const MEMBER_KINDS = ["adapters", "prompts", "providers", "tools", "workflows"] as const;
export type MemberKind = (typeof MEMBER_KINDS)[number];

export const SUBFOLDERS = ["workflows", "tools", "prompts", "providers", "adapter/input", "adapter/output"];
const CODE = /(?<!\.d|\.test|\.spec)\.(py|[cm]?[jt]s)$/;
const FILES: Record<MemberKind, RegExp> = {
  adapters: CODE,
  prompts: /\.(md|txt|prompt)$/,
  providers: /\.json$/,
  tools: new RegExp(`${CODE.source}|\\.json$`),
  workflows: /\.json$/,
};
/** What editors, file managers and package managers leave beside a project's own files. */
const CLUTTER = /^(\.|__init__\.py$|(package(-lock)?|tsconfig)\.json$)/;

export interface WorkspaceOptions {
  /** Where the walk up the folders starts. The default is the working folder. */
  cwd?: string;
  /** The workspace folder itself, in place of the nearest one. */
  folder?: string;
  /** Read in place of the workspace's `.env`. */
  envFile?: string;
  /** The default is this process's variables. */
  env?: Env;
}

export interface Member {
  name: string;
  path: string;
}

/** Where a workspace and its files are. */
export class Layout {
  readonly folder: string;
  readonly cwd: string;
  /** What the paths in a workflow start from. */
  readonly project: string;
  /** The folders that a workflow may read and write in. The first is `project`. */
  readonly roots: string[];

  constructor(readonly options: WorkspaceOptions) {
    this.cwd = resolve(options.cwd ?? ".");
    const folder = options.folder === undefined ? findWorkspace(this.cwd) : resolve(this.cwd, options.folder);
    if (folder === undefined || !isFolder(folder)) {
      const problem = folder
        ? `${folder} is not a folder`
        : `there is no .haft or .tool-agents folder in or above ${this.cwd}`;
      throw setupError(new HaftError("file_not_found", problem, { hint: "Make a workspace with `haft init`." }));
    }
    this.folder = folder;
    const home = /^\.(haft|tool-agents)$/.test(basename(folder)) ? dirname(folder) : folder;
    this.project = home !== folder && isInside(this.cwd, home) ? home : this.cwd;
    this.roots = [...new Set([this.project, home])];
  }

  get runsFolder(): string {
    return join(this.folder, "runs");
  }

  /** A path as messages show it. */
  shown(path: string): string {
    return isInside(path, this.cwd) ? relative(this.cwd, path) || "." : path;
  }

  /** Where a provider's `env_file` may be, the likeliest first. */
  placesOf(envFile: string | undefined): string[] {
    return envFile ? [this.project, this.cwd, this.folder].map((folder) => resolve(folder, envFile)) : [];
  }

  members(kind: MemberKind): Member[] {
    const inFolder = (subfolder: string, prefix = ""): Member[] => {
      const folder = join(this.folder, subfolder);
      return (isFolder(folder) ? readdirSync(folder) : [])
        .filter((file) => FILES[kind].test(file) && !CLUTTER.test(file) && !isFolder(join(folder, file)))
        .sort(compareText)
        .map((file) => ({ name: prefix + basename(file, extname(file)), path: join(folder, file) }));
    };
    if (kind !== "adapters") return inFolder(kind);
    return [...inFolder("adapter/input", "input/"), ...inFolder("adapter/output", "output/")];
  }

  /** The members of a kind whose names must differ. */
  distinctMembers(kind: MemberKind): Member[] {
    const members = this.members(kind);
    const twin = members.find(({ name }, at) => members.findIndex((other) => other.name === name) < at);
    if (!twin) return members;
    const problem = `two files in ${this.shown(dirname(twin.path))} have the name "${twin.name}"`;
    throw setupError(new HaftError("invalid_input", problem, { hint: "Rename or delete one." }));
  }

  workflow(name: string): Member {
    const members = this.members("workflows");
    const found = members.find((each) => each.name === name) ?? members.find(({ path }) => basename(path) === name);
    if (found) return found;
    const names = members.map((member) => member.name);
    const listing = names.length === 0 ? `Add one to ${this.shown(join(this.folder, "workflows"))}.` : undefined;
    throw setupError(unknownIdError("workflow", name, names, { listing }));
  }
}

/** A `.haft` folder that holds only profiles or snapshots is no workspace, and does not hide one. */
export function workspaceIn(project: string): string | undefined {
  const [ours, theirs] = [join(project, ".haft"), join(project, ".tool-agents")];
  if (SUBFOLDERS.some((name) => isFolder(join(ours, name)))) return ours;
  return isFolder(theirs) ? theirs : undefined;
}

function findWorkspace(start: string): string | undefined {
  return workspaceIn(start) ?? (dirname(start) === start ? undefined : findWorkspace(dirname(start)));
}

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

export function isInside(path: string, folder: string): boolean {
  const route = relative(folder, path);
  return route !== ".." && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

/** Marks a fault of the workspace's own files, as opposed to one of a workflow or a run. */
export function setupError<Failure>(error: Failure): Failure {
  if (isHaftError(error)) error.details.setup = true;
  return error;
}
