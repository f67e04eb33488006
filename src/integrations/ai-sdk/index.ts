export { type HaftMiddlewareOptions, haftMiddleware } from "./middleware.js";
export { type SearchableTools, type WithToolSearchOptions, withToolSearch } from "./with-tool-search.js";
