/** An action's name as an MCP tool. Model APIs allow no dot in one. */
export const toolName = (action: string): string => action.replace(/\W/g, "_");
