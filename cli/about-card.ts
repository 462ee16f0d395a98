import type { Command } from "commander";
import { cardNumber } from "./input.ts";

export const aboutCard = (parent: Command, name: string, description: string): Command =>
  parent
    .command(name)
    .description(description)
    .argument("<project>")
    .argument("<card>", "its number", cardNumber);
