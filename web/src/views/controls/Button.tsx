import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

import { Icon, type IconName } from "./Icon";

interface ButtonProps {
  label: string;
  icon?: IconName;
  /** `icon` shows the label only to screen readers and as a tooltip. */
  look?: "plain" | "quiet" | "primary" | "icon";
  title?: string;
  disabled?: boolean;
  onClick: () => unknown;
}

export function Button({ label, icon, look = "plain", title, disabled = false, onClick }: ButtonProps): JSX.Element {
  return (
    <button
      type="button"
      class={`sl-button sl-button-${look}`}
      title={title ?? (look === "icon" ? label : undefined)}
      // Not `disabled`, which would drop the focus of a button that disables itself.
      aria-disabled={disabled || undefined}
      tabIndex={disabled ? -1 : undefined}
      onClick={() => void (disabled || onClick())}
    >
      {icon && <Icon name={icon} />}
      <span class={look === "icon" ? "sl-unseen" : "sl-label"}>{label}</span>
    </button>
  );
}

const FEEDBACK_MS = 1500;

interface CopyButtonProps {
  label: string;
  text: () => string | Promise<string>;
  look?: ButtonProps["look"];
}

export function CopyButton({ label, text, look = "icon" }: CopyButtonProps): JSX.Element {
  const [copied, setCopied] = useState<boolean>();
  useEffect(() => {
    const timer = setTimeout(() => setCopied(undefined), FEEDBACK_MS);
    return () => clearTimeout(timer);
  }, [copied]);

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(await text());
      setCopied(true);
    } catch {
      setCopied(false);
    }
  }

  if (copied === false) return <Button label="The browser refused to copy" icon="close" onClick={copy} />;
  return <Button label={copied ? "Copied" : label} icon={copied ? "check" : "copy"} look={look} onClick={copy} />;
}

interface FileButtonProps {
  label: string;
  accept?: string;
  multiple?: boolean;
  look?: ButtonProps["look"];
  onFiles: (files: File[]) => unknown;
}

export function FileButton({
  label,
  accept = "",
  multiple = false,
  look = "plain",
  onFiles,
}: FileButtonProps): JSX.Element {
  return (
    <label class={`sl-button sl-button-${look}`} title={label}>
      <Icon name="upload" />
      <span class={look === "icon" ? "sl-unseen" : "sl-label"}>{label}</span>
      <input
        type="file"
        class="sl-unseen"
        accept={accept}
        multiple={multiple}
        onChange={({ currentTarget: input }) => {
          void onFiles([...(input.files ?? [])]);
          input.value = "";
        }}
      />
    </label>
  );
}
