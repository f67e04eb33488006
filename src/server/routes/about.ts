import { manifest } from "../../evidence/index.js";
import { served } from "../route.js";

export interface Health {
  status: "ok";
  version: string;
  evidence_version: string;
  endpoint_configured: boolean;
  allow_client_endpoints: boolean;
  key_required: boolean;
  /** The model that calls use. */
  model: string | null;
  /** Whether `POST /ab-test` has a model to measure. */
  ab_test_ready: boolean;
}

export const aboutRoutes = [
  served({
    id: "getHealth",
    method: "GET",
    path: "/health",
    summary: "Say that the server is up, and how it is set",
    open: true,
    serve: (_, { services: { version, keyRequired, models } }): Health => ({
      status: "ok",
      version,
      evidence_version: manifest.evidence_version,
      endpoint_configured: models.endpoint !== undefined,
      allow_client_endpoints: models.allowClientEndpoints,
      key_required: keyRequired,
      model: models.defaultId ?? null,
      ab_test_ready: models.isChosen,
    }),
  }),
  served({
    id: "getVersion",
    method: "GET",
    path: "/version",
    summary: "Give the versions",
    serve: (_, { services }) => ({
      framework: services.version,
      evidence: manifest.evidence_version,
      node: process.versions.node,
      // toolform's clients expect the field.
      python: "",
    }),
  }),
];
