import type { z } from "zod";
import type { Action } from "../actions/action.ts";
import { actionsByName, type Catalog } from "../actions/catalog.ts";
import { productActions } from "./product/actions.ts";
import { techLeadActions } from "./tech-lead/actions.ts";

const roleActions = { ...techLeadActions, ...productActions };

/** The catalog, with the roles' actions on top. This is what every door serves. */
export const allActions: ReadonlyMap<string, Action> = new Map<string, Action>([
  ...actionsByName,
  ...Object.entries(roleActions),
]);

type All = Catalog & typeof roleActions;
export type ActionName = keyof All;
export type InputOf<N extends ActionName> = z.input<All[N]["input"]>;
export type OutputOf<N extends ActionName> = z.output<All[N]["output"]>;
