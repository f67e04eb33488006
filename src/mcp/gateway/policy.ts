import { type Owned, toolMatcher } from "./names.js";
import type { Upstream } from "./upstream.js";

/** Each pattern is a tool's name or `server__name`, in which `*` stands for any text. */
export interface ToolPatterns {
  /** If given, no other tool can be found or called. */
  allow?: readonly string[] | undefined;
  /** These cannot be found or called, even if they are allowed. */
  deny?: readonly string[] | undefined;
  /** These are also in the gateway's own list. */
  expose?: readonly string[] | undefined;
}

export interface Policy {
  permits(tool: Owned): boolean;
  exposes(tool: Owned): boolean;
  /** The patterns that none of these tools fits, each after the name of its list. They are likely mistyped. */
  unmatched(tools: readonly Owned[]): string[];
}

export function createPolicy({ allow, deny = [], expose = [] }: ToolPatterns, upstreams: readonly Upstream[]): Policy {
  const matcher = (patterns: readonly string[]) => toolMatcher(patterns, upstreams);
  const isAllowed = allow ? matcher(allow) : () => true;
  const isDenied = matcher(deny);
  return {
    permits: (tool) => isAllowed(tool) && !isDenied(tool),
    exposes: matcher(expose),
    unmatched: (tools) =>
      Object.entries({ allow: allow ?? [], deny, expose }).flatMap(([list, patterns]) =>
        patterns.filter((pattern) => !tools.some(matcher([pattern]))).map((pattern) => `${list} "${pattern}"`),
      ),
  };
}
