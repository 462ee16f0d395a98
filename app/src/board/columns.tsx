import { Accessibility, defaultPreset, PointerActivationConstraints, PointerSensor } from "@dnd-kit/dom";
import { move } from "@dnd-kit/helpers";
import { DragDropProvider } from "@dnd-kit/react";
import { type ReactNode, useState } from "react";
import { useMay } from "../shell/installation.tsx";
import { Refused } from "../ui/states.tsx";
import { BoardColumn } from "./board-column.tsx";
import { ControlsContext } from "./controls.ts";
import { SelectionBar } from "./selection-bar.tsx";
import { useArchiving } from "./use-archiving.tsx";
import type { Board } from "./use-board.ts";
import { useKeys } from "./use-keys.ts";
import { useMoves } from "./use-moves.ts";
import { useReturn } from "./use-return.ts";
import { useSelection } from "./use-selection.ts";

const { Delay, Distance } = PointerActivationConstraints;

// The whole card is a link, so a slow click must stay a click, and a swipe must still scroll.
const sensors = [
  PointerSensor.configure({
    activationConstraints: ({ pointerType }) => [
      pointerType === "touch" ? new Delay({ value: 300, tolerance: 6 }) : new Distance({ value: 6 }),
    ],
    preventActivation: ({ target }) =>
      target instanceof Element && target.closest("button, [role=menu]") !== null,
  }),
];
// That plugin would make a button of each card. The keyboard has `useKeys`, and screen readers have the menu.
const plugins = defaultPreset.plugins.filter((plugin) => plugin !== Accessibility);

interface Props {
  project: string;
  board: Board;
  selecting: boolean;
  onSelecting(selecting: boolean): void;
}

export function Columns({ project, board, selecting, onSelecting }: Props): ReactNode {
  const moves = useMoves(project, board);
  const selection = useSelection(moves.lanes, selecting, onSelecting);
  const mayChange = useMay()("operator");
  const archiving = useArchiving(project, { lanes: moves.lanes, reload: board.reload }, selection);
  const controls = { mayChange, moves, selection, archiving };
  const keys = useKeys(controls, board.showMore);
  const noteOpened = useReturn();
  const [dragging, setDragging] = useState(false);
  return (
    <DragDropProvider
      sensors={sensors}
      plugins={plugins}
      onDragStart={() => {
        setDragging(true);
        moves.drag((order) => order);
      }}
      onDragOver={(event) => moves.drag((order) => move(order, event))}
      onDragEnd={({ canceled, operation: { source, target } }) => {
        setDragging(false);
        moves.drop(canceled || !source || !target ? null : Number(source.id));
      }}
    >
      <ControlsContext value={{ ...controls, nudge: keys.nudge }}>
        <p role="status" className="sr-only">
          {moves.told}
        </p>
        {/* biome-ignore lint/a11y/noStaticElementInteractions: the keys are pressed on the cards' links */}
        <div
          onKeyDown={keys.pressed}
          onClickCapture={noteOpened}
          onPointerDown={keys.forget}
          className="grid grid-cols-1 gap-2 sm:min-h-64 sm:flex-1 sm:auto-cols-[minmax(10rem,1fr)] sm:grid-flow-col sm:grid-cols-none sm:grid-rows-1 sm:overflow-x-auto"
        >
          {moves.lanes.map((lane) => (
            <BoardColumn
              key={lane.column}
              lane={lane}
              dragging={dragging}
              onMore={() => board.showMore(lane.column, "first")}
            />
          ))}
        </div>
        {/* These are below the cards so that they shift none of them, and sticky so that they stay in view. */}
        <div className="sticky bottom-2 z-10 space-y-2 empty:hidden">
          <Refused refusal={moves.refusal} />
          <Refused refusal={controls.archiving.refusal} />
          {selecting && <SelectionBar archived={board.archived} />}
        </div>
        {controls.archiving.dialog}
      </ControlsContext>
    </DragDropProvider>
  );
}
