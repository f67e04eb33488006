import { readFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";

export interface PublicEntry {
  /** What a user imports from, such as `haft/node`. */
  specifier: string;
  values: string[];
  types: string[];
}

/** What the declarations of the built package in `root` offer. */
export function readPublicApi(root: string) {
  const { exports } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const files = Object.entries<any>(exports).flatMap(([subpath, { types }]) =>
    types ? { specifier: subpath.replace(".", "haft"), path: join(root, types) } : [],
  );
  const program = ts.createProgram(
    files.map(({ path }) => path),
    { module: ts.ModuleKind.NodeNext, noLib: true, types: [] },
  );
  const checker = program.getTypeChecker();
  const resolve = (symbol: ts.Symbol) =>
    symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;

  const exported = new Map<ts.Symbol, string>();
  const entries = files.map(({ specifier, path }): PublicEntry => {
    const source = program.getSourceFile(path);
    const module = source && checker.getSymbolAtLocation(source);
    if (!module) throw new Error(`${path} is missing. Run: npm run build`);
    const entry: PublicEntry = { specifier, values: [], types: [] };
    for (const symbol of checker.getExportsOfModule(module)) {
      const target = resolve(symbol);
      exported.set(target, symbol.name);
      const isValue = target.flags & ts.SymbolFlags.Value && !symbol.declarations?.some(ts.isTypeOnlyExportDeclaration);
      (isValue ? entry.values : entry.types).push(symbol.name);
    }
    return entry;
  });

  /** Haft's own named types that are written anywhere in `node`. */
  function typesIn(node: ts.Node): ts.Symbol[] {
    const name = ts.isTypeReferenceNode(node) ? node.typeName : ts.isImportTypeNode(node) ? node.qualifier : undefined;
    const symbol = name && checker.getSymbolAtLocation(name);
    const found = symbol ? [resolve(symbol)].filter(isOwnType) : [];
    ts.forEachChild(node, (child) => void found.push(...typesIn(child)));
    return found;
  }

  function isOwnType({ flags, declarations = [] }: ts.Symbol): boolean {
    const isOurs = (node: ts.Node) => join(node.getSourceFile().fileName).startsWith(join(root, "dist"));
    return !(flags & ts.SymbolFlags.TypeParameter) && declarations.some(isOurs);
  }

  // What an exported function, class or constant takes or gives, and no entry exports.
  const unimportable = [...exported].flatMap(([{ flags, declarations = [] }, name]) =>
    (flags & ts.SymbolFlags.Value ? declarations : [])
      .flatMap(typesIn)
      .filter((type) => !exported.has(type))
      .map((type) => `${type.name} (in ${name})`),
  );
  return { entries, unimportable: [...new Set(unimportable)] };
}
