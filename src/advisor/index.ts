export { type FitOptions, type FitReport, fitToBudget } from "./catalogue/fit.js";
export { type MenuMessage, type MenuOptions, type MenuPick, menuMessages, readMenuPick } from "./catalogue/menu.js";
export { type CataloguePlan, type PlanOptions, planCatalogue } from "./catalogue/plan.js";
export { type RankToolsOptions, type Retrieval, rankTools } from "./catalogue/retrieve.js";
export { type PickedTools, type PickToolsOptions, pickTools } from "./catalogue/two-stage.js";
export { type ChooseFormatOptions, chooseFormat, type FormatChoice } from "./choose-format.js";
export { FIT_SIGNALS, type JudgementSettings } from "./judgement-settings.js";
export { type MatchOptions, type ModelMatch, matchModel } from "./match-model.js";
export {
  createProfile,
  describeProfile,
  type Measurement,
  type Profile,
  type ProfileInput,
  readProfile,
} from "./profile.js";
export { type Recommendation, recommend } from "./recommend.js";
export { OBJECTIVES, PRICES, type RecommendOptions, STUDY_RULES } from "./situation.js";
export { toolsTier } from "./tier.js";
