// The playground's state: one project, the lens on it, and where it is saved.

import { batch, effect, signal, untracked } from "@preact/signals";

import type { Client, Data } from "../../client";
import { messageOf } from "../../client/crash";
import type { Moment } from "../../player/moment";
import { linkFragment } from "../../share/link";
import { readLink } from "../../share/read";
import type { IrPanel, PicturePanel, Snapshot } from "../../share/snapshot";
import type { Lens } from "../../views";
import type { EditKind } from "../../views/code/SourceEditor";
import { withoutFlags } from "../../views/flags";
import { mayBeExport } from "../../views/project";
import { withUnixLineEnds } from "../../views/request";
import { type Draft, type DraftId, Drafts } from "./drafts";
import { type Picked, readFiles } from "./files";
import { areTensors, giveImages, isClutter, isImage, type Opened, projectsOf } from "./opening";
import { requestOf } from "./pipeline";
import { isBlank, isSameProject, type Project, projectOf, titleOf, withFiles, withText } from "./project";
import { isOnlyInput, textIn, withOtherShader, withSurroundings } from "./replacing";
import { recallTab, rememberTab, type TabContent } from "./tab";

export interface Notice {
  text: string;
  /** An error lasts until the next edit. */
  isError?: boolean;
  action?: { label: string; run: () => unknown };
  /** Whether it is still so. It may read signals. */
  holds?: () => boolean;
}

/** What a narrow window shows one at a time. */
export const SCREENS = ["Source", "Passes", "IR", "Output", "Preview"] as const;

/** A text that was replaced whole, with what it takes to undo that. */
interface Replacement {
  text: string;
  /** The text's name afterwards. */
  name: string;
  before: Snapshot;
  draft: DraftId | undefined;
  after: Project;
  /** The user's own images and buffers, which a snapshot does not hold. */
  own: Pick<Moment, "pictures"> & { buffers: ReadonlyMap<string, Data> };
}

const SAVE_DELAY_MS = 300;

export class Workspace {
  readonly project = signal<Project>(projectOf(""));
  readonly panel = signal<IrPanel>("diff");
  readonly picture = signal<PicturePanel>("preview");
  readonly screen = signal<(typeof SCREENS)[number]>("Source");
  readonly notice = signal<Notice>();
  /** Counts the projects that were opened, so that each gets editors with an undo history of their own. */
  readonly generation = signal(0);
  readonly drafts = new Drafts();

  /** An example or a link has none until it is edited. */
  private draft: DraftId | undefined;
  /** Whether the project has changes that its draft has not. */
  private isEdited = false;
  /** Whether the draft was here before this project was opened, and so is not the undo's to delete. */
  private isOldDraft = false;
  private replacements: Replacement[] = [];

  constructor(
    readonly lens: Lens,
    readonly client: Client,
  ) {}

  /**
   * Opens the link in the address, or else what this tab had, or else the newest draft, or else `first`.
   * From then on, compiles and saves.
   */
  async start(first: Snapshot): Promise<void> {
    if (!(location.hash && (await this.openLink(location.hash)))) {
      const had = recallTab();
      const [newest] = had ? [] : this.drafts.list();
      if (had) this.reopen(had);
      else this.show(newest?.snapshot ?? first, newest);
    }

    effect(() => {
      const project = this.project.value;
      untracked(() => this.lens.setRequest(requestOf(project), project.projectPasses));
    });
    effect(() => {
      this.snapshot();
      const timer = setTimeout(() => this.save(), SAVE_DELAY_MS);
      return () => clearTimeout(timer);
    });
    effect(() => {
      if (this.notice.value?.holds?.() === false) this.notice.value = undefined;
    });
    effect(() => {
      if (this.lens.jump.value ?? this.lens.revealed.value) this.screen.value = "Source";
    });
    addEventListener("pagehide", () => this.save());
    addEventListener("visibilitychange", () => this.save());
    addEventListener("hashchange", () => void (location.hash && this.openLink(location.hash)));
  }

  /** Everything that a link or a draft keeps. */
  snapshot(): Snapshot {
    return { ...this.project.value, ...this.lens.view(), panel: this.panel.value, picture: this.picture.value };
  }

  async link(): Promise<string> {
    return new URL(await linkFragment(this.snapshot()), location.href).href;
  }

  /** Shows an example, without making a draft of it. */
  open(snapshot: Snapshot): void {
    this.replace(snapshot, undefined);
    leaveLink();
  }

  /** Starts a new draft, unless there is one of this very project. */
  create(snapshot: Snapshot): void {
    this.save();
    const twin = this.drafts.holding(snapshot);
    this.replace(twin?.snapshot ?? snapshot, twin);
    this.isEdited = !twin;
    leaveLink();
  }

  async openFiles(chosen: Picked[] | Promise<Picked[]>): Promise<void> {
    try {
      const all = await chosen;
      const wanted = all.filter((file) => !isImage(file) && (all.length === 1 || !isClutter(file)));
      const [files, images] = [await readFiles(wanted), all.filter(isImage)];
      if (files.length + images.length === 0) throw new Error("There is no shader in that.");
      if (!areTensors(files)) this.createNth(await projectsOf(this.client, files, this.preset()), 0);
      else if (files.length > 0) this.edit((project) => withFiles(project, files));
      if (images.length > 0) await giveImages(this.lens, images);
    } catch (error) {
      this.report(error);
    }
  }

  /** Brings a view of the picture forward, on a narrow screen too. */
  showPicture(panel: PicturePanel): void {
    this.picture.value = panel;
    this.screen.value = "Preview";
  }

  /** Opens a draft as it is now, which another tab may have changed. */
  openDraft({ key }: DraftId): void {
    this.save();
    const draft = this.drafts.find(key);
    if (!draft) return this.report("That draft was deleted in another tab.");
    leaveLink();
    this.notice.value = undefined;
    this.show(draft.snapshot, draft);
  }

  /** The drafts, with the open one up to date. */
  listDrafts(): Draft[] {
    this.save();
    return this.drafts.list();
  }

  isOpen({ key }: DraftId): boolean {
    return key === this.draft?.key;
  }

  removeDraft(draft: DraftId): void {
    this.drafts.remove(draft);
    if (this.isOpen(draft)) this.belongTo(undefined);
  }

  /** A change that is the user's own work, and so is saved. */
  edit(change: (project: Project) => Project): void {
    leaveLink();
    this.isEdited = true;
    if (this.notice.peek()?.isError) this.notice.value = undefined;
    this.adjust(change);
  }

  /** A change of passes: trying one on an example does not make it a draft. */
  adjust(change: (project: Project) => Project): void {
    if (this.draft) this.isEdited = true;
    this.project.value = change(this.project.peek());
  }

  /** Replacing a whole text, as by pasting another shader over it, starts a new draft. */
  editText(name: string, text: string, kind: EditKind): void {
    const old = withUnixLineEnds(textIn(this.project.peek(), name) ?? "");
    if (text === old) return;
    // Cutting everything and pasting it back is an undo too.
    const undone = kind === "undo" || old === "" ? this.takeReplacement(name, text) : undefined;
    if (undone) this.undoReplacement(undone);
    else if ((kind === "replace" || old === "") && mayBeExport(text)) void this.pasteExport(name, old, text);
    // Deleting the last character leaves no shader behind.
    else if (kind === "replace" && old.trim().length > 1) this.replaceText(name, old, text);
    else this.edit((project) => withText(project, name, text));
  }

  report(error: unknown): void {
    this.notice.value = { text: messageOf(error), isError: true };
  }

  private preset(): string | undefined {
    return this.project.peek().request.options?.passes;
  }

  /** Opens one of the shaders in some files, and offers the next. */
  private createNth(all: Opened[], index: number): void {
    const opened = all[index];
    if (!opened) return;
    this.create(opened.project);
    const among = all.length > 1 ? [`This is shader ${index + 1} of the ${all.length} in that file.`] : [];
    const text = [...among, ...opened.warnings.map((warning) => withoutFlags(warning).replaceAll("`", ""))].join(" ");
    const generation = this.generation.peek();
    const action =
      index + 1 < all.length ? { label: "Open the next", run: () => this.createNth(all, index + 1) } : undefined;
    if (text) this.notice.value = { text, action, holds: () => this.generation.value === generation };
  }

  /** A damaged export stays in the editor. */
  private async pasteExport(name: string, old: string, text: string): Promise<void> {
    try {
      this.createNth(await projectsOf(this.client, [{ name: "export.json", text }], this.preset()), 0);
    } catch (error) {
      this.replaceText(name, old, text);
      this.report(error);
    }
  }

  private replaceText(oldName: string, old: string, text: string): void {
    this.save();
    const [before, draft, project] = [this.snapshot(), this.draft, this.project.peek()];
    const isOtherShader = isOnlyInput(project, oldName);
    const { project: after, name } = isOtherShader
      ? withOtherShader(project, text, draft !== undefined)
      : { project: withText(project, oldName, text), name: oldName };
    const own = { pictures: this.lens.scene.pictures.peek(), buffers: this.lens.scene.buffers.peek() };
    this.replacements.push({ text: old, name, before, draft, after, own });
    this.belongTo(undefined);
    batch(() => {
      this.edit(() => after);
      if (isOtherShader) this.lens.show({ format: before.format });
      if (draft) this.offerWayBack(draft);
    });
  }

  private takeReplacement(name: string, text: string): Replacement | undefined {
    const at = this.replacements.findLastIndex((replacement) => replacement.name === name);
    return this.replacements[at]?.text === text ? this.replacements.splice(at, 1)[0] : undefined;
  }

  private undoReplacement({ name, text, before, draft, after, own }: Replacement): void {
    if (!isSameProject(withText(this.project.peek(), name, text), withText(after, name, text))) {
      // Other things have been changed since, and they stay.
      return this.edit((project) => withSurroundings(withText(project, name, text), before));
    }
    // The editor can redo what the newer draft held.
    const newer = this.draft && this.drafts.find(this.draft.key);
    if (newer && newer.savedAt === this.draft?.savedAt && !this.isOldDraft) this.drafts.remove(newer);
    this.belongTo(draft);
    this.isEdited = draft !== undefined && !this.drafts.find(draft.key);
    const { request, projectPasses, title, skipped, ...view } = before;
    batch(() => {
      this.lens.show({ ...view, format: this.lens.format.peek() });
      [this.lens.scene.pictures.value, this.lens.scene.buffers.value] = [own.pictures, own.buffers];
      this.project.value = { request, projectPasses, title, skipped };
      this.notice.value = undefined;
    });
  }

  private async openLink(fragment: string): Promise<boolean> {
    try {
      const snapshot = await readLink(fragment);
      batch(() => {
        this.replace(snapshot, undefined);
        this.lens.scene.held.value = true;
      });
      return true;
    } catch (error) {
      this.report(error);
      return false;
    }
  }

  private reopen({ snapshot, draft, isUnsaved }: TabContent): void {
    const stored = draft && this.drafts.find(draft.key);
    this.show(snapshot, stored || isUnsaved ? draft : undefined);
    this.isEdited = isUnsaved;
    if (this.notice.peek()) return;
    if (!this.draft) return this.offerWayBack(this.drafts.list()[0]);
    if (!stored || stored.savedAt <= this.draft.savedAt) return;
    this.notice.value = {
      text: "Another tab has edited this draft since. Editing it here makes a copy.",
      action: { label: "Open the newer text", run: () => this.openDraft(stored) },
      holds: () => this.drafts.find(stored.key) !== undefined && this.isOpen(stored),
    };
  }

  /** Shows something else, and offers the way back to the draft that it hides. */
  private replace(snapshot: Snapshot, draft: DraftId | undefined): void {
    const [newest] = this.listDrafts();
    const left = this.draft ?? newest;
    this.show(snapshot, draft);
    this.offerWayBack(left?.key === draft?.key ? undefined : left);
  }

  private offerWayBack(id: DraftId | undefined): void {
    const draft = id && this.drafts.find(id.key);
    this.notice.value = draft && {
      text: `Your draft “${titleOf(draft.snapshot)}” is kept.`,
      action: { label: "Back to your draft", run: () => this.openDraft(draft) },
      holds: () => this.drafts.find(draft.key) !== undefined && !this.isOpen(draft),
    };
  }

  private show(
    { request, projectPasses, title, skipped, panel, picture, ...view }: Snapshot,
    draft: DraftId | undefined,
  ): void {
    this.belongTo(draft);
    this.replacements = [];
    const { lens } = this;
    batch(() => {
      lens.reset();
      lens.scene.held.value = false;
      lens.show(view);
      this.panel.value = panel ?? "diff";
      this.picture.value = picture ?? "preview";
      this.screen.value = "Source";
      this.project.value = { request, projectPasses, title, skipped };
      this.generation.value++;
    });
  }

  private belongTo(draft: DraftId | undefined): void {
    this.draft = draft && { key: draft.key, savedAt: draft.savedAt };
    this.isOldDraft = draft !== undefined;
    this.isEdited = false;
  }

  private save(): void {
    // Nothing has been shown yet.
    if (this.generation.peek() === 0) return;
    const snapshot = this.snapshot();
    if (this.isEdited && (this.draft || !isBlank(snapshot))) {
      const { key, savedAt } = this.drafts.save(snapshot, this.draft);
      this.draft = { key, savedAt };
      this.isEdited = false;
      // Saving may have moved to a copy, which a notice about the draft does not hear of.
      if (this.notice.peek()?.holds?.() === false) this.notice.value = undefined;
    } else if (this.draft) {
      this.drafts.saveView(snapshot, this.draft);
    }
    // A link is in the address, and someone else's shader must not come back as the user's own.
    if (!this.draft && (location.hash || this.lens.scene.held.peek())) return;
    rememberTab({ snapshot, draft: this.draft, isUnsaved: !!this.draft && this.drafts.isUnsaved(this.draft) });
  }
}

/** Takes a link out of the address once the page shows something else, so that a reload does not go back to it. */
function leaveLink(): void {
  if (location.hash) history.replaceState(null, "", location.pathname + location.search);
}
