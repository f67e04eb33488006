/** A string is always text: the page has no way to turn one into markup. */
export type Child = Node | string | number | false | null | undefined | readonly Child[];

type Listeners = { [Name in keyof HTMLElementEventMap as `on${Name}`]?: (event: HTMLElementEventMap[Name]) => void };
type Value = string | number | boolean | null | undefined;

/** `true` sets a flag such as `disabled`, and `false` leaves it out. */
export type Attributes = Listeners & { [name: string]: Value | ((event: never) => void) };

export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return fill(assign(document.createElement(tag), attributes), children);
}

export function svg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): SVGElementTagNameMap[Tag] {
  return fill(assign(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes), children);
}

/** Replaces an element's children. */
export function fill<Parent extends Element>(parent: Parent, ...children: Child[]): Parent {
  parent.replaceChildren();
  append(parent, children);
  return parent;
}

function append(parent: Element, child: Child): void {
  if (Array.isArray(child)) for (const item of child) append(parent, item);
  else if (child instanceof Node) parent.append(child);
  else if (child !== false && child !== null && child !== undefined) parent.append(String(child));
}

function assign<Target extends Element>(element: Target, attributes: Attributes): Target {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value as EventListener);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value !== null && value !== undefined) element.setAttribute(name, String(value));
  }
  return element;
}

/** Sets percentages for the style sheet to use, as the page's policy forbids `style` attributes. */
export function withPercents<Target extends HTMLElement>(element: Target, percents: Record<string, number>): Target {
  for (const [name, value] of Object.entries(percents)) element.style.setProperty(`--${name}`, `${value}%`);
  return element;
}
