import { Accessibility, defaultPreset, PointerActivationConstraints, PointerSensor } from "@dnd-kit/dom";
import { move } from "@dnd-kit/helpers";
import { DragDropProvider } from "@dnd-kit/react";
import { type ReactNode, useState } from "react";
import type { Column } from "../../../core/contracts/card.ts";
import { useMay } from "../shell/installation.tsx";
import { Refused } from "../ui/states.tsx";
import { BoardColumn } from "./board-column.tsx";
import { steer } from "./keys.ts";
import type { Lane } from "./lanes.ts";
import { useMoves } from "./use-moves.ts";

const { Delay, Distance } = PointerActivationConstraints;

// A card is a link all over. So a slow click must stay a click, and a swipe must still scroll.
const sensors = [
  PointerSensor.configure({
    activationConstraints: ({ pointerType }) => [
      pointerType === "touch" ? new Delay({ value: 300, tolerance: 6 }) : new Distance({ value: 6 }),
    ],
    preventActivation: ({ target }) =>
      target instanceof Element && target.closest("button, [role=menu]") !== null,
  }),
];
// That plugin would make a button of each card. The keyboard has `steer`, and screen readers have the menu.
const plugins = defaultPreset.plugins.filter((plugin) => plugin !== Accessibility);

interface Props {
  project: string;
  lanes: Lane[];
  reload(): Promise<void>;
  onMore(column: Column): void;
}

export function Columns({ project, lanes, reload, onMore }: Props): ReactNode {
  const moves = useMoves(project, lanes, reload);
  const mayMove = useMay()("operator");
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
      <Refused refusal={moves.refusal} />
      <p role="status" className="sr-only">
        {moves.told}
      </p>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: the keys are pressed on the cards' links */}
      <div
        onKeyDown={(event) => steer(event, moves, mayMove)}
        className="grid grid-cols-1 gap-2 sm:min-h-64 sm:flex-1 sm:grid-cols-[repeat(6,minmax(10rem,1fr))] sm:grid-rows-1 sm:overflow-x-auto"
      >
        {moves.lanes.map((lane) => (
          <BoardColumn
            key={lane.column}
            lane={lane}
            dragging={dragging}
            onMove={mayMove ? moves.move : undefined}
            onMore={() => onMore(lane.column)}
          />
        ))}
      </div>
    </DragDropProvider>
  );
}
