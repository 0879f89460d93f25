// What each entry point exports, and every declaration of ours that those exports mention.
// API Extractor carries an older compiler, which fails on the declarations that ours writes.
import { join, relative, resolve } from "node:path";
import { isIdentifier, isVariableDeclaration, type Node, SyntaxKind } from "typescript/ast";
import { API, type Symbol, SymbolFlags } from "typescript/sync";

export interface Declaration {
  /** As it was built, without comments. */
  text: string;
  /** Whether an entry point exports it. If not, an app meets it and cannot name it. */
  exported: boolean;
}

export interface Surface {
  /** For each entry point, its names. Those that do not exist at run time begin with "type ". */
  entries: Map<string, string[]>;
  declarations: Declaration[];
}

const DECLARED = SymbolFlags.Class | SymbolFlags.Interface | SymbolFlags.TypeAlias | SymbolFlags.Function;

/** `files` has the declaration file of each entry point, within `folder`. */
export function readSurface(folder: string, files: Map<string, string>): Surface {
  const api = new API({ cwd: folder });
  try {
    const paths = [...files.values()].map((file) => join(folder, file));
    const program = api.createProgram(paths, { types: [] });
    const { checker } = program.getProject();
    const target = (symbol: Symbol) => (symbol.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol);
    const nodesOf = (symbol: Symbol) =>
      symbol.declarations
        .filter(({ path }) => !/^\.\.|node_modules/.test(relative(folder.toLowerCase(), resolve(path).toLowerCase())))
        .map((handle) => handle.resolve()!);

    const exported = new Set<Symbol>();
    const entries = new Map<string, string[]>();
    for (const [entry, file] of files) {
      const source = program.getSourceFile(join(folder, file));
      if (!source) throw new Error(`${file} is missing. Run: npm run build`);
      const symbols = checker.getExportsOfModule(checker.getSymbolAtLocation(source)!);
      for (const symbol of symbols) exported.add(target(symbol));
      const isValue = (symbol: Symbol) => target(symbol).flags & SymbolFlags.Value && !nodesOf(symbol).some(isTypeOnly);
      entries.set(entry, symbols.map((symbol) => (isValue(symbol) ? symbol.name : `type ${symbol.name}`)).toSorted());
    }

    // By name and text, because two entry points may declare the same thing.
    const declarations = new Map<string, Declaration>();
    // The loop also visits what it adds.
    const reached = new Set(exported);
    for (const symbol of reached) {
      const nodes = nodesOf(symbol);
      if (nodes.length === 0) continue;
      const text = nodes.map(textOf).join("\n");
      declarations.set(`${symbol.name} ${text}`, { text, exported: exported.has(symbol) });
      for (const mention of checker.getSymbolAtLocation(nodes.flatMap(identifiersIn))) {
        const found = mention && target(mention);
        if (found && found.flags & (DECLARED | SymbolFlags.BlockScopedVariable)) reached.add(found);
      }
    }
    const sorted = [...declarations.keys()].toSorted().map((key) => declarations.get(key)!);
    return { entries, declarations: sorted };
  } finally {
    api.close();
  }
}

/** For `export { type A }` and `export type { A }`. */
function isTypeOnly(node: Node): boolean {
  return (
    node.kind === SyntaxKind.ExportSpecifier &&
    [node, node.parent.parent].some((it) => "isTypeOnly" in it && it.isTypeOnly)
  );
}

function identifiersIn(node: Node): Node[] {
  if (isIdentifier(node)) return [node];
  const found: Node[] = [];
  node.forEachChild((child) => void found.push(...identifiersIn(child)));
  return found;
}

function textOf(node: Node): string {
  const text = node
    .getText()
    .replace(/^\s*\/\*\*[^]*?\*\/\s*?\n/gm, "")
    .replace(/^(export )?(declare )?/, "")
    .replace(/^\s*#private;\s*?\n/m, "")
    .replace(/^ +/gm, (indent) => indent.slice(indent.length / 2));
  return isVariableDeclaration(node) ? `const ${text};` : text;
}
