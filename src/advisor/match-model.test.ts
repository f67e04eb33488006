import { expect, test } from "vitest";
import { study } from "../evidence/index.js";
import { matchModel } from "./match-model.js";

test.each([
  ["qwen3:0.6b", "Qwen/Qwen3-0.6B"],
  ["qwen3:8b-q4_K_M", "Qwen/Qwen3-8B"],
  ["qwen3:30b", "Qwen/Qwen3-30B-A3B"],
  ["qwen3:latest", "Qwen/Qwen3-8B"],
  ["ollama/qwen3:14b", "Qwen/Qwen3-14B"],
  ["ollama:qwen3:14b", "Qwen/Qwen3-14B"],
  ["Qwen 3 8B", "Qwen/Qwen3-8B"],
  ["qwen-3-32b", "Qwen/Qwen3-32B"],
  ["qwen3-1-7b", "Qwen/Qwen3-1.7B"],
  ["qwen3.5:4b", "Qwen/Qwen3.5-4B"],
  ["qwen3.5:122b", "Qwen/Qwen3.5-122B-A10B-FP8"],
  ["qwen2.5:0.5b", "Qwen/Qwen2.5-0.5B-Instruct"],
  ["qwen2.5-coder:7b-instruct-q8_0", "Qwen/Qwen2.5-Coder-7B-Instruct"],
  ["qwen/qwen-2.5-7b-instruct", "Qwen/Qwen2.5-7B-Instruct"],
  ["qwen/qwen3-30b-a3b:free", "Qwen/Qwen3-30B-A3B"],
  ["openrouter/google/gemma-3-27b-it:free", "google/gemma-3-27b-it"],
  ["Qwen/Qwen3-8B:together", "Qwen/Qwen3-8B"],
  ["openai/gpt-oss-120b:fireworks-ai", "openai/gpt-oss-120b"],
  ["/cache/hub/models--Qwen--Qwen3-8B/snapshots/9c925d64", "Qwen/Qwen3-8B"],
  ["/cache/hub/models--Qwen--Qwen3-4B-GGUF/snapshots/9c925d64/model.gguf", "Qwen/Qwen3-4B"],
  ["Qwen/Qwen3-14B-AWQ", "Qwen/Qwen3-14B"],
  ["unsloth/Qwen3-4B-unsloth-bnb-4bit", "Qwen/Qwen3-4B"],
  ["mlx-community/Qwen3-1.7B-8bit", "Qwen/Qwen3-1.7B"],
  ["bartowski/Qwen_Qwen3-8B-GGUF", "Qwen/Qwen3-8B"],
  ["hf.co/unsloth/Qwen3-8B-GGUF:UD-Q4_K_XL", "Qwen/Qwen3-8B"],
  ["hf:Qwen/Qwen3-1.7B-GGUF:Q8_0", "Qwen/Qwen3-1.7B"],
  ["hf:Qwen/Qwen3-4B-GGUF/model.gguf", "Qwen/Qwen3-4B"],
  ["hf:HuggingFaceTB/SmolLM2-1.7B-Instruct", "HuggingFaceTB/SmolLM2-1.7B-Instruct"],
  ["smollm2:360m", "HuggingFaceTB/SmolLM2-360M-Instruct"],
  ["/models/Meta-Llama-3.1-8B-Instruct.Q4_K_M.gguf", "meta-llama/Llama-3.1-8B-Instruct"],
  ["C:\\models\\qwen2.5-32b-instruct-q5_k_m-00001-of-00006.gguf", "Qwen/Qwen2.5-32B-Instruct"],
  ["RedHatAI/Meta-Llama-3.1-70B-Instruct-quantized.w4a16", "meta-llama/Llama-3.1-70B-Instruct"],
  ["accounts/fireworks/models/llama-v3p1-8b-instruct", "meta-llama/Llama-3.1-8B-Instruct"],
  ["us.meta.llama3-1-70b-instruct-v1:0", "meta-llama/Llama-3.1-70B-Instruct"],
  ["groq/llama-3.1-8b-instant", "meta-llama/Llama-3.1-8B-Instruct"],
  ["llama3.2:1b", "meta-llama/Llama-3.2-1B-Instruct"],
  ["llama3.2", "meta-llama/Llama-3.2-3B-Instruct"],
  ["gemma3:4b-it-qat", "google/gemma-3-4b-it"],
  ["gemma4:e2b", "google/gemma-4-e2b-it"],
  ["gemma4:26b", "google/gemma-4-26b-a4b-it"],
  ["phi4:14b", "microsoft/phi-4"],
  ["phi4-mini", "microsoft/Phi-4-mini-instruct"],
  ["mistral:7b", "mistralai/Mistral-7B-Instruct-v0.3"],
  ["mistral-small-2501", "mistralai/Mistral-Small-24B-Instruct-2501"],
  ["deepseek-r1:70b", "deepseek-ai/DeepSeek-R1-Distill-Llama-70B"],
  ["hermes3:8b", "NousResearch/Hermes-3-Llama-3.1-8B"],
  ["z-ai/glm-4.5-air", "zai-org/GLM-4.5-Air-FP8"],
  ["gpt-oss-120b", "openai/gpt-oss-120b"],
  ["gpt-oss:20b", "openai/gpt-oss-20b"],
])("%s is the checkpoint %s", (name, checkpoint) => {
  expect(matchModel(name)).toMatchObject({ query: name, matched_by: "checkpoint", checkpoint });
});

test.each([
  ["anthropic/claude-opus-5.5", "Claude Opus 5.5 (medium)"],
  ["claude-opus-5-5-high", "Claude Opus 5.5 (medium)"],
  ["claude-opus-5-5-low", "Claude Opus 5.5 (low)"],
  ["us.anthropic.claude-opus-5-v1:0", "Claude Opus 5 (medium)"],
  ["claude-haiku-4-5-20251001", "Claude Haiku 4.5"],
  ["claude-haiku-4-5@20251001", "Claude Haiku 4.5"],
  ["openai/gpt-5.6-luna", "GPT-5.6 luna (none)"],
  ["moonshotai/kimi-k3", "Kimi-K3 (none)"],
  ["openai/gpt-oss-120b:high", "gpt-oss-120b (high)"],
])("%s is the anchor %s", (name, anchor) => {
  expect(matchModel(name)).toMatchObject({ matched_by: "anchor", anchor, family: null });
});

test.each([
  ["a base model", "meta-llama/Llama-3.2-3B", "llama3"],
  ["a quantised base model", "QuantFactory/Llama-3.2-3B-GGUF", "llama3"],
  ["a base model's tag", "llama3.2:3b-text-q4_0", "llama3"],
  ["a fine-tune", "acme/qwen3-8b-legal", "qwen3"],
  ["a later revision", "Qwen/Qwen3-4B-Instruct-2507", "qwen3"],
  ["an earlier revision", "mistralai/Mistral-7B-Instruct-v0.2", "mistral"],
  ["an earlier version", "llama3:8b", "llama3"],
  ["another size", "qwen/qwen-2.5-72b-instruct", "qwen2.5"],
  ["a family key", "qwen3", "qwen3"],
  ["a small distillation", "deepseek-r1:14b", "deepseek-r1"],
  ["a distillation that names its teacher", "acme/Qwen3-8B-Claude-Haiku-4.5-Distill", "qwen3"],
  ["a hosted model with no row", "openai/gpt-4o-mini", "gpt4o"],
  ["an unknown model under ollama/", "ollama/granite3.3:8b", null],
  ["Llama 4", "meta-llama/Llama-4-Scout-17B-16E-Instruct", null],
  ["Llama 2", "llama2:7b", null],
  ["a later hosted model", "claude-opus-5-6", null],
  ["a name that objects inherit", "constructor", null],
])("%s has no row of its own", (_, name, family) => {
  expect(matchModel(name)).toMatchObject({ family, checkpoint: null, anchor: null });
});

test("every id and label of the study finds its own row", () => {
  const { rows, checkpoints } = study.families.data;
  for (const { id } of checkpoints) expect(matchModel(id).checkpoint).toBe(id);
  for (const { label } of rows.filter(({ kind }) => kind !== "open")) expect(matchModel(label).anchor).toBe(label);
});

test("a size completes a name, and a family overrides it", () => {
  expect(matchModel("qwen3", { paramsB: 0.6 }).checkpoint).toBe("Qwen/Qwen3-0.6B");
  expect(matchModel("microsoft/phi-4", { paramsB: 14.7 }).checkpoint).toBe("microsoft/phi-4");
  expect(matchModel("gemma3:4b", { family: "qwen3-quant" })).toMatchObject({ family: "qwen3", checkpoint: null });
});
