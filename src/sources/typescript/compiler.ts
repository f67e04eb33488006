import { createRequire } from "node:module";
import { dirname } from "node:path";
import type * as TS from "typescript";
import { HaftError } from "../../base/index.js";
import { packageFile } from "../../system/node.js";
import type { SourceFile } from "../tool-source.js";
import { modulePath } from "./module-file.js";

// `import` takes over twice as long, as Node first scans the whole compiler for its exports.
export const ts: typeof TS = createRequire(packageFile("package.json"))("typescript");

const OPTIONS: TS.CompilerOptions = {
  strict: true,
  allowJs: true,
  allowImportingTsExtensions: true,
  noEmit: true,
  jsx: ts.JsxEmit.Preserve,
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.Preserve,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  // So that a top-level `function escape` is not merged with the standard library's.
  moduleDetection: ts.ModuleDetectionKind.Force,
  lib: ["lib.es2020.d.ts"],
  types: [],
};

/** The one web type that JSON can carry. The whole DOM library is slow to load. */
const WEB_TYPES = { name: "/lib.web.d.ts", text: "interface URL { href: string }" };

const libraryFiles = new Map<string, TS.SourceFile>();

export interface Compiled {
  checker: TS.TypeChecker;
  root: TS.SourceFile;
  /** The root and the files of its project that it imports. */
  ownFiles: TS.SourceFile[];
}

/** Parses a file and what it imports, and runs none of it. Type errors are the user's own business. */
export function compile({ path, source, text, isolated }: SourceFile): Compiled {
  const filename = isolated ? path : modulePath(path).replaceAll("\\", "/");
  const options = { ...OPTIONS, ...(isolated ? { noResolve: true } : projectPaths(filename)) };
  const host = ts.createCompilerHost(options, true);
  const readSourceFile = host.getSourceFile;
  const library = host.getDefaultLibLocation?.() ?? "";
  if (isolated) Object.assign(host, { fileExists: () => false, directoryExists: () => false });
  host.getSourceFile = (name, settings) => {
    if (name === filename) return ts.createSourceFile(name, text, settings, true);
    if (name === WEB_TYPES.name) return ts.createSourceFile(name, WEB_TYPES.text, settings, true);
    if (dirname(name) !== library) return isolated ? undefined : readSourceFile(name, settings);
    return libraryFile(name);
  };
  const resolutions = ts.createModuleResolutionCache(dirname(filename), host.getCanonicalFileName, options);
  host.resolveModuleNameLiterals = (literals, importer) =>
    literals.map(({ text: name }) => {
      const from = (file: string) => ts.resolveModuleName(name, file, options, host, resolutions);
      const own = from(importer);
      // A file outside any project runs with this package's Zod, so it is read with it too.
      return own.resolvedModule || !/^zod($|\/)/.test(name) ? own : from(packageFile("package.json"));
    });
  const program = ts.createProgram([filename, WEB_TYPES.name], options, host);
  const root = program.getSourceFile(filename) as TS.SourceFile;
  const [fault] = program.getSyntacticDiagnostics(root);
  if (fault) {
    const line = root.getLineAndCharacterOfPosition(fault.start).line + 1;
    const problem = ts.flattenDiagnosticMessageText(fault.messageText, " ");
    throw new HaftError("invalid_tools", `${source} has a syntax error at line ${line}: ${problem}`, {
      hint: "Correct the code at that place.",
      details: { line },
    });
  }
  const ownFiles = program.getSourceFiles().filter((one) => !one.isDeclarationFile);
  return { checker: program.getTypeChecker(), root, ownFiles };
}

/** Most of the standard library is comments, which describe no tool and take longer to parse than its types. */
function libraryFile(name: string): TS.SourceFile {
  const settings = { languageVersion: ts.ScriptTarget.ESNext, jsDocParsingMode: ts.JSDocParsingMode.ParseNone };
  const file = libraryFiles.get(name) ?? ts.createSourceFile(name, ts.sys.readFile(name) ?? "", settings);
  libraryFiles.set(name, file);
  return file;
}

/** The nearest tsconfig.json's import aliases, such as `@/types`. */
function projectPaths(filename: string): TS.CompilerOptions {
  const config = ts.findConfigFile(dirname(filename), ts.sys.fileExists);
  const host = { ...ts.sys, readDirectory: () => [], onUnRecoverableConfigFileDiagnostic: () => {} };
  const { paths, baseUrl, pathsBasePath } =
    (config && ts.getParsedCommandLineOfConfigFile(config, {}, host)?.options) || {};
  return { paths, baseUrl, pathsBasePath };
}

export function lineOf(node: TS.Node): number {
  return node.getSourceFile().getLineAndCharacterOfPosition(node.getStart()).line + 1;
}

/** The symbol that an import or a re-export stands for. */
export function original(checker: TS.TypeChecker, symbol: TS.Symbol): TS.Symbol {
  return symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
}

export function declarationAt(checker: TS.TypeChecker, name: TS.Node): TS.Declaration | undefined {
  const symbol = checker.getSymbolAtLocation(name);
  return symbol && original(checker, symbol).declarations?.[0];
}
