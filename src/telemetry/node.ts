export { type OpenTelemetry, openTelemetry, type TelemetryOptions } from "./open-telemetry.js";
