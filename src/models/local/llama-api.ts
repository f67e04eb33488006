// The part of node-llama-cpp that Haft uses. It is declared here because the package is not installed at build time.

export interface LlamaModule {
  getLlama(options: {
    gpu: "auto" | "cuda" | "vulkan" | "metal" | false;
    build: "never";
    progressLogs: false;
    logLevel: "error";
    logger(level: string, message: string): void;
  }): Promise<Llama>;
  LlamaGrammarEvaluationState: new (options: { model: LlamaModel; grammar: object }) => GrammarState;
}

export interface Llama {
  readonly llamaCppRelease: { release: string };
  readonly cpuMathCores: number;
  maxThreads: number;
  loadModel(options: { modelPath: string }): Promise<LlamaModel>;
  createGrammar(options: { grammar: string }): Promise<object>;
  /** Not public, but the only way to walk a grammar through text that the model did not write. */
  readonly _bindings: {
    AddonSampler: {
      canBeNextTokenForGrammarEvaluationState(state: unknown, token: number): boolean;
      acceptGrammarEvaluationStateToken(state: unknown, token: number): void;
    };
  };
}

export interface GrammarState {
  readonly _state: unknown;
  clone(): GrammarState;
}

export interface Tokenizer {
  readonly tokens: {
    bos: number | null;
    bosString: string | null;
    eosString: string | null;
    shouldPrependBosToken: boolean;
  };
  tokenize(text: string, controlTokens: boolean, options?: "trimLeadingSpace"): number[];
  detokenize(tokens: readonly number[], controlTokens: boolean, before?: readonly number[]): string;
  iterateAllTokens(): Iterable<number>;
  getTokenAttributes(token: number): { control: boolean; unknown: boolean };
}

export interface LlamaModel extends Tokenizer {
  readonly trainContextSize: number;
  readonly gpuLayers: number;
  readonly fileInfo: { metadata: { tokenizer?: { chat_template?: string } } };
  readonly fileInsights: {
    estimateContextResourceRequirements(options: { contextSize: number; sequences: number; modelGpuLayers: number }): {
      cpuRam: number;
    };
  };
  isEogToken(token: number): boolean;
  createContext(options: ContextOptions): Promise<{ getSequence(): Sequence }>;
  dispose(): Promise<void>;
}

export interface BatchItem {
  tokens: readonly number[];
  evaluationPriority: number;
}

interface ContextOptions {
  contextSize: number;
  sequences: number;
  threads: number;
  flashAttention: "auto" | false;
  batching: {
    itemPrioritizationStrategy(batch: { items: readonly BatchItem[] }): { item: BatchItem; processAmount: number }[];
  };
}

/** A token to evaluate, alone or with what to report about the one after it. */
export type TokenInput =
  | number
  | [number, { generateNext: { probabilities: true; options: { temperature: number; topK: number; topP: number } } }];

export interface Sequence {
  readonly contextTokens: number[];
  readonly nextTokenIndex: number;
  readonly needsCheckpoints: boolean;
  eraseContextTokenRanges(ranges: { start: number; end: number }[]): Promise<void>;
  evaluateWithoutGeneratingNewTokens(tokens: number[], options: { evaluationPriority: number }): Promise<void>;
  saveStateToFile(path: string): Promise<{ fileSize: number }>;
  loadStateFromFile(path: string, risk: { acceptRisk: true }): Promise<void>;
  controlledEvaluate(
    input: TokenInput[],
    options: { evaluationPriority: number },
  ): Promise<({ next: { probabilities?: Map<number, number> } } | undefined)[]>;
  evaluate(
    tokens: number[],
    options: {
      temperature: number;
      seed: number;
      grammarEvaluationState: GrammarState | undefined;
      evaluationPriority: number;
      yieldEogToken: true;
    },
  ): AsyncIterable<number>;
}
