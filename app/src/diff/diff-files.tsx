import {
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
  useCallback,
  useEffect,
  useMemo,
  useReducer,
  useRef,
  useState,
} from "react";
import { flushSync } from "react-dom";
import type { Finding } from "../../../core/contracts/jobs/verdicts.ts";
import { blockAt, type Cursor, layoutOf, stepFrom } from "./blocks.ts";
import { FileHeading } from "./file-heading.tsx";
import { FileList } from "./file-list.tsx";
import type { DiffFile } from "./files.ts";
import { Highlighter } from "./highlighter.ts";
import { type Commenting, Rows } from "./rows.tsx";
import { GAP_PX, useBlocks } from "./use-blocks.ts";

const directions: Partial<Record<string, 1 | -1>> = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };

function cursorAt(target: EventTarget): Cursor | null {
  const row = (target as Element).closest<HTMLElement>("[data-row]");
  const file = row?.closest<HTMLElement>("[data-file]");
  return row && file ? { file: Number(file.dataset.file), row: Number(row.dataset.row) } : null;
}

interface Props {
  files: DiffFile[];
  findings: Finding[];
  /** Null for a diff that can only be read. */
  drafts: Pick<Commenting, "commit" | "comments"> | null;
}

/** All files in one column that scrolls with the page, and beside it their list. */
export function DiffFiles({ files, findings, drafts }: Props): ReactNode {
  const list = useRef<HTMLDivElement>(null);
  const [folded, setFolded] = useState<ReadonlySet<number>>(new Set());
  const [cursor, setCursor] = useState<Cursor>({ file: 0, row: -1 });
  const [editing, setEditing] = useState<Cursor | null>(null);
  const [, repaint] = useReducer((count: number) => count + 1, 0);
  const [highlighter] = useState(() => new Highlighter(repaint));
  const layout = useMemo(() => layoutOf(files, folded), [files, folded]);
  const virtual = useBlocks(list, layout, blockAt(layout, cursor));
  const items = virtual.getVirtualItems();
  const inPage = [...new Set(items.flatMap(({ index }) => layout.blocks[index]?.file ?? []))];
  useEffect(() => highlighter.want(inPage));
  useEffect(() => () => highlighter.stop(), [highlighter]);

  const goTo = useCallback((to: Cursor, edit: boolean, preventScroll = false): void => {
    flushSync(() => {
      setCursor(to);
      setEditing(edit ? to : null);
    });
    const row = `[data-file="${to.file}"] [data-row="${to.row}"]`;
    const target = list.current?.querySelector<HTMLElement>(edit ? "textarea" : `${row} button`);
    target?.focus({ preventScroll });
    if (target instanceof HTMLTextAreaElement) target.selectionStart = target.value.length;
  }, []);
  const commenting = useMemo(() => drafts && { ...drafts, editing, goTo }, [drafts, editing, goTo]);

  const showFile = useCallback(
    (file: number): void => {
      goTo({ file, row: -1 }, false, true);
      virtual.scrollToIndex(layout.spans[file]?.first ?? 0, { align: "start" });
    },
    [goTo, virtual, layout],
  );

  function toggle(file: number): void {
    const next = new Set(folded);
    if (!next.delete(file)) next.add(file);
    const scrolledInto = (virtual.measurementsCache[layout.spans[file]?.first ?? 0]?.start ?? 0) < scrollY;
    // The heading stuck to the top, and would be far above the view once its rows are gone.
    if (scrolledInto) showFile(file);
    setFolded(next);
  }

  function clicked({ target }: MouseEvent): void {
    const at = cursorAt(target);
    if (!commenting || !at || (files[at.file]?.rows[at.row]?.kind ?? "hunk") === "hunk") return;
    // A finger has no hover and is wider than a line's number, so for it the whole line is the button.
    const tapped = matchMedia("(pointer: coarse)").matches && getSelection()?.isCollapsed;
    if (tapped || (target as Element).closest("button")) goTo(at, true);
  }

  function pressed(event: KeyboardEvent): void {
    const at = cursorAt(event.target);
    const by = directions[event.key];
    if (!commenting || !at || !by || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    goTo(stepFrom(layout, at, by), false);
  }

  function section(file: DiffFile): ReactNode {
    const { first = 0, last = 0 } = layout.spans[file.index] ?? {};
    const top = (virtual.measurementsCache[first]?.start ?? 0) + GAP_PX;
    const height = (virtual.measurementsCache[last]?.end ?? 0) - top;
    return (
      // biome-ignore lint/a11y/useSemanticElements: a fieldset is for a form's fields
      <div
        key={file.index}
        role="group"
        aria-label={file.name}
        data-file={file.index}
        style={{ top: top - virtual.options.scrollMargin, height }}
        className="absolute inset-x-0 overflow-clip rounded-lg bg-surface ring ring-line"
      >
        <FileHeading file={file} open={!folded.has(file.index)} onToggle={() => toggle(file.index)} />
        {items.map(({ index, key, start }) => {
          const block = index > first && index <= last && layout.blocks[index];
          return (
            block && (
              <div
                key={key}
                ref={virtual.measureElement}
                data-index={index}
                style={{ top: start - top }}
                className="absolute inset-x-0 font-mono text-xs leading-5 contain-content"
              >
                <Rows
                  block={block}
                  findings={findings}
                  tokens={highlighter.tokensOf(file)}
                  tabStop={cursor.file === file.index ? Math.max(1, cursor.row) : 1}
                  commenting={commenting}
                />
              </div>
            )
          );
        })}
      </div>
    );
  }

  return (
    <div className="items-start gap-4 xl:flex">
      {files.length > 1 && (
        <FileList
          files={files}
          current={layout.blocks[virtual.range?.startIndex ?? 0]?.file.index ?? 0}
          onChoose={showFile}
        />
      )}
      {/* biome-ignore lint/a11y/noStaticElementInteractions: it handles the events of the buttons in it */}
      <div
        ref={list}
        onClick={clicked}
        onKeyDown={pressed}
        style={{ height: virtual.getTotalSize() }}
        className="relative min-w-0 grow [overflow-anchor:none]"
      >
        {inPage.map(section)}
      </div>
    </div>
  );
}
