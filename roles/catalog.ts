import type { z } from "zod";
import type { Action } from "../actions/action.ts";
import { catalog } from "../actions/catalog.ts";
import { productActions } from "./product/actions.ts";
import { techLeadActions } from "./tech-lead/actions.ts";

const all = { ...catalog, ...techLeadActions, ...productActions };

/** The catalog, with the roles' actions on top. This is what every door serves. */
export const allActions: ReadonlyMap<string, Action> = new Map(Object.entries(all));

type All = typeof all;
export type ActionName = keyof All;
export type InputOf<N extends ActionName> = z.input<All[N]["input"]>;
export type OutputOf<N extends ActionName> = z.output<All[N]["output"]>;
