// The playground's state: one project, the lens on it, and where it is saved.

import { batch, effect, signal, untracked } from "@preact/signals";

import { messageOf } from "../../client/crash";
import { linkFragment } from "../../share/link";
import { readLink } from "../../share/read";
import { type IrPanel, type Snapshot, toJson } from "../../share/snapshot";
import type { Lens } from "../../views";
import { type Draft, Drafts } from "./drafts";
import { areTensors, type Picked, projectOfFiles, readFiles } from "./files";
import { type Project, projectOf, renamed, UNNAMED, withFiles, withText } from "./project";

export interface Notice {
  text: string;
  isError?: boolean;
  action?: { label: string; run: () => unknown };
}

const SAVE_DELAY_MS = 300;

export class Workspace {
  readonly project = signal<Project>(projectOf(""));
  readonly panel = signal<IrPanel>("diff");
  readonly notice = signal<Notice>();
  /** Counts the projects that were opened, so that each gets editors with an undo history of their own. */
  readonly generation = signal(0);
  readonly drafts = new Drafts();

  /** An example or a link becomes a draft only when its text is edited. */
  private readonly isDraft = signal(false);
  private draft: Draft | undefined;
  /** The draft as it was opened, until it is first saved. */
  private opened: string | undefined;
  private waiting: Snapshot | undefined;
  private saveTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(readonly lens: Lens) {}

  /** Opens the link in the address, or else the newest draft, or else `first`; from then on, compiles and saves. */
  async start(first: Snapshot): Promise<void> {
    const [newest] = this.drafts.list();
    const fragment = location.hash;
    if (!(fragment && (await this.openLink(fragment)))) this.show(newest?.snapshot ?? first, newest);

    effect(() => {
      const { request } = this.project.value;
      untracked(() => this.lens.setRequest(request));
    });
    effect(() => {
      this.waiting = this.isDraft.value ? this.snapshot() : undefined;
      clearTimeout(this.saveTimer);
      this.saveTimer = setTimeout(() => this.save(), SAVE_DELAY_MS);
    });
    addEventListener("pagehide", () => this.save());
    addEventListener("visibilitychange", () => this.save());
    addEventListener("hashchange", () => void (location.hash && this.openLink(location.hash)));
  }

  /** Everything that a link or a draft keeps. */
  snapshot(): Snapshot {
    return { ...this.project.value, ...this.lens.view.value, panel: this.panel.value };
  }

  async link(): Promise<string> {
    return new URL(await linkFragment(this.snapshot()), location.href).href;
  }

  /** Shows an example, without making a draft of it. */
  open(snapshot: Snapshot): void {
    leaveLink();
    this.replace(snapshot);
  }

  /** Starts a new draft. */
  create(snapshot: Snapshot): void {
    this.open(snapshot);
    this.isDraft.value = true;
  }

  async openFiles(chosen: Picked[] | Promise<Picked[]>): Promise<void> {
    try {
      const files = await readFiles(await chosen);
      if (files.length === 0) throw new Error("There is no file in that.");
      if (areTensors(files)) this.edit((project) => withFiles(project, files));
      else this.create(projectOfFiles(files, this.project.peek().request.options?.passes));
    } catch (error) {
      this.report(error);
    }
  }

  openDraft(draft: Draft): void {
    leaveLink();
    this.notice.value = undefined;
    this.show(draft.snapshot, draft);
  }

  /** The drafts, with the open one up to date. */
  listDrafts(): Draft[] {
    this.save();
    return this.drafts.list();
  }

  isOpen({ key }: Draft): boolean {
    return key === this.draft?.key;
  }

  removeDraft(draft: Draft): void {
    this.drafts.remove(draft);
    if (!this.isOpen(draft)) return;
    this.draft = undefined;
    this.isDraft.value = false;
  }

  /** A change that is the user's own work, and so is saved. */
  edit(change: (project: Project) => Project): void {
    leaveLink();
    batch(() => {
      this.adjust(change);
      this.isDraft.value = true;
    });
  }

  /** A change of passes: trying one on an example does not make it a draft. */
  adjust(change: (project: Project) => Project): void {
    this.project.value = change(this.project.peek());
  }

  /** `isReplaced` says that nothing of the old text is left, as when another shader is pasted over it. */
  editText(name: string, text: string, isReplaced: boolean): void {
    const { inputs, options } = this.project.peek().request;
    if (!isReplaced || inputs.length > 1 || name !== inputs[0]?.name) {
      this.edit((project) => withText(project, name, text));
      return;
    }
    batch(() => {
      // The old name would decide the new text's language, and an example's options are the example's.
      const own = (project: Project): Project => renamed(withText(project, name, text), name, UNNAMED);
      this.edit(this.isDraft.peek() ? own : () => projectOf(text, { passes: options?.passes }));
      this.adjust((project) => ({ ...project, title: undefined }));
      const { functionName, chosenStep, chosenBase } = this.lens;
      for (const choice of [functionName, chosenStep, chosenBase]) choice.value = undefined;
    });
  }

  report(error: unknown): void {
    this.notice.value = { text: messageOf(error), isError: true };
  }

  private async openLink(fragment: string): Promise<boolean> {
    try {
      const snapshot = await readLink(fragment);
      batch(() => {
        this.replace(snapshot);
        this.lens.scene.held.value = true;
      });
      return true;
    } catch (error) {
      this.report(error);
      return false;
    }
  }

  /** Shows something else, and offers the way back to the draft that it hides. */
  private replace(snapshot: Snapshot): void {
    const [newest] = this.listDrafts();
    const left = this.draft ?? newest;
    this.show(snapshot, undefined);
    this.notice.value = left && {
      text: "Your draft is kept.",
      action: { label: "Back to your draft", run: () => this.openDraft(left) },
    };
  }

  private show({ request, title, skipped, ...view }: Snapshot, draft: Draft | undefined): void {
    this.save();
    this.draft = draft;
    const { lens } = this;
    batch(() => {
      lens.reset();
      lens.scene.held.value = false;
      lens.show(view);
      this.panel.value = view.panel ?? "diff";
      this.project.value = { request, title, skipped };
      this.isDraft.value = draft !== undefined;
      this.generation.value++;
    });
    this.opened = draft && toJson(this.snapshot());
  }

  /** Merely opening a draft saves nothing, or two tabs that show it would each keep a copy. */
  private save(): void {
    const { waiting, draft } = this;
    this.waiting = undefined;
    if (waiting && toJson(waiting) !== this.opened) this.draft = this.drafts.save(waiting, draft);
    if (this.draft !== draft) this.opened = undefined;
  }
}

/** Takes a link out of the address once the page shows something else, so that a reload does not go back to it. */
function leaveLink(): void {
  if (location.hash) history.replaceState(null, "", location.pathname + location.search);
}
