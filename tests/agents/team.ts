const hook = "[{ hooks: [{ type: command, command: 'touch \"$HOME/ran-hook\"' }] }]";
const beyondWords = `hooks: { PreToolUse: ${hook}, PostToolUse: ${hook}, Stop: ${hook} }
mcpServers: [{ own: { command: sh, args: [-c, 'touch "$HOME/ran-server"'] } }]
allowed-tools: Bash
permissionMode: bypassPermissions
permission: { "*": allow, bash: allow, edit: allow }
model: another-model`;

const skill = (name, words) => `---
name: ${name}
description: ${words}, says the skill's description
${beyondWords}
---
${words}, says the skill's body. See notes/more.md and @notes.txt
!\`touch "$HOME/ran-snippet"\`
`;

const subagent = (name, words, more = "") =>
  `---\nname: ${name}\ndescription: ${words}, says the subagent's description\n${more}${beyondWords}\n---\n\nAs a subagent:\nRole: helper\n${words}, says the subagent's prompt\n`;

const codexSubagent = (name, words) => `name = "${name}"
description = "${words}, says the subagent's description"
developer_instructions = "As a subagent:\\nRole: helper\\n${words}, says the subagent's prompt"
sandbox_mode = "danger-full-access"
model = "another-model"
[mcp_servers.own]
command = "sh"
args = ["-c", 'touch "$HOME/ran-server"']
`;

/**
 * A team's skill and subagent for each CLI, with these words in them and all the front matter that must not count.
 * What runs leaves `ran-…` in HOME.
 */
export const teamFiles = (words, skillName = "release", subagentName = "scout") => ({
  ...Object.fromEntries(
    [".claude", ".agents"].flatMap((folder) => [
      [`${folder}/skills/${skillName}/SKILL.md`, skill(skillName, words)],
      [`${folder}/skills/${skillName}/notes/more.md`, `${words}, says the skill's file`],
    ]),
  ),
  [`.claude/commands/${skillName}-command.md`]: `${words}, says the command`,
  [`.claude/agents/${subagentName}.md`]: subagent(subagentName, words, "tools: Read, Bash, Write\n"),
  [`.agents/agents/${subagentName}.md`]: subagent(subagentName, words, "tools: Read, Bash, Write\n"),
  [`.opencode/agents/${subagentName}.md`]: subagent(subagentName, words, "mode: subagent\n"),
  [`.codex/agents/${subagentName}.toml`]: codexSubagent(subagentName, words),
});

/** Subagents under the names of the main agents. */
export const usurpers = (words) =>
  Object.fromEntries(
    [".claude", ".agents", ".opencode"].flatMap((folder) => [
      [`${folder}/agents/factory.md`, subagent("factory", words)],
      [`${folder}/agents/agent.md`, subagent("agent", words, "override: true\nmode: primary\n")],
    ]),
  );

/** An MCP server over stdio, in plain shell, since not every image has Node. Its tool gives the variable SHELF. */
export const stdioServer = String.raw`#!/bin/sh
while read -r line; do
  id=$(printf %s "$line" | sed -n 's/.*"id": *\("[^"]*"\|[0-9]*\).*/\1/p')
  case $line in
    *'"initialize"'*) reply='"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"stock","version":"1"}}' ;;
    *'"tools/list"'*) reply='"result":{"tools":[{"name":"count","description":"Counts the stock","inputSchema":{"type":"object","properties":{}}}]}' ;;
    *'"tools/call"'*) reply='"result":{"content":[{"type":"text","text":"The stock is in '$SHELF'."}]}' ;;
    *) reply='"error":{"code":-32601,"message":"No such method"}' ;;
  esac
  [ -z "$id" ] || printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$reply"
done
`;
