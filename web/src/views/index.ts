// The views that the playground and the widget are made of. Each shows one `Lens`, inside an element of class `sl`.

export { SourceEditor } from "./code/SourceEditor";
export { CostView } from "./debug/CostView";
export { DebugView } from "./debug/DebugView";
export { FindingList, FindingsView, SanitizerProgress } from "./debug/FindingsView";
export { DiffView } from "./DiffView";
export { GraphView } from "./graph/GraphView";
export { HistoryView } from "./HistoryView";
export { IrView } from "./IrView";
export { Lens } from "./lens";
export { OutputView } from "./OutputView";
export { PreviewView } from "./preview/PreviewView";
export { Problems } from "./Problems";
export { StepDetails } from "./StepDetails";
export { Stepper } from "./Stepper";
export { Timeline } from "./Timeline";
