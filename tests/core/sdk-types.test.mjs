// Walks the unions in the providers' own type files. A type that a new SDK adds fails here until someone has
// decided whether Kedge reads it or passes it through, that is, counts it as text and sends it on unchanged.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import ts from "typescript";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const words = (text) => text.trim().split(/\s+/);

/** A file's interfaces and type aliases, by their names with any namespace. */
function declarations(path) {
  const found = new Map();
  const visit = (node, prefix) => {
    if (ts.isModuleDeclaration(node))
      node.body.statements.forEach((inner) => visit(inner, `${prefix}${node.name.text}.`));
    else if (ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node))
      found.set(prefix + node.name.text, node);
  };
  ts.createSourceFile(path, read(`node_modules/${path}`), ts.ScriptTarget.Latest, true).statements.forEach((node) =>
    visit(node, ""),
  );
  return found;
}

/** The values of `type` among the members of the union `name`. */
function typesOf(found, name) {
  const node = found.get(name) ?? assert.fail(`${name} is not declared`);
  if (ts.isTypeAliasDeclaration(node))
    return (node.type.types ?? [node.type]).flatMap((member) => typesOf(found, member.getText()));
  const field = node.members.find((member) => member.name?.getText() === "type");
  if (!field) return typesOf(found, node.heritageClauses[0].types[0].getText());
  return [...field.type.getText().matchAll(/['"]([^'"]+)['"]/g)].map(([, type]) => type);
}

const fieldsOf = (found, name) => found.get(name).members.map((member) => member.name.getText());

/** `handled` must be named in the format's Rust, or match `byShape`, which the Rust reads by its fields. */
function assertKnown(types, file, { passed, byShape = /^$/ }) {
  const source = [file, "../content.rs", "../answer.rs"].map((name) => read(`src/formats/request/api/${name}`)).join();
  const isKnown = (type) => source.includes(`"${type}"`) || byShape.test(type) || passed.includes(type);
  assert.ok(types.length > 3);
  assert.deepEqual(
    [...new Set(types)].filter((type) => !isKnown(type)),
    [],
    "neither handled nor listed",
  );
  assert.deepEqual(
    passed.filter((type) => !types.includes(type)),
    [],
    "listed, but no longer in the SDK",
  );
}

test("every block, event and delta of Anthropic's is handled or passed through", () => {
  const found = declarations("@anthropic-ai/sdk/src/resources/beta/messages/messages.ts");
  const unions = ["BetaContentBlock", "BetaContentBlockParam", "BetaRawMessageStreamEvent", "BetaRawContentBlockDelta"];
  assertKnown(
    unions.flatMap((name) => typesOf(found, name)),
    "anthropic.rs",
    {
      // These deltas are merged into their block field by field.
      byShape: /^(text|input_json|thinking|signature|compaction)_delta$/,
      passed: words(`server_tool_use web_search_tool_result advisor_tool_result code_execution_tool_result
      bash_code_execution_tool_result text_editor_code_execution_tool_result tool_search_tool_result mcp_tool_use
      mcp_tool_result container_upload fallback mcp_tool_listing search_result`),
    },
  );
});

test("every item, block and event of OpenAI's Responses is handled or passed through", () => {
  const found = declarations("openai/src/resources/responses/responses.ts");
  const unions = ["ResponseInputItem", "ResponseOutputItem", "ResponseInputContent", "ResponseStreamEvent"];
  // Calls have a `call_id` and outputs end in `_output`.
  const calls =
    "function_call|computer_call|custom_tool_call|local_shell_call|shell_call|apply_patch_call|clock_call|video_metadata_call|video_read_call|program";
  // The last event repeats the whole response, so those that only build it up are skipped.
  const progress = `created queued in_progress failed compaction.compacting content_part.added content_part.done
    output_item.added output_text.annotation.added image_generation_call.partial_image shell_call_command.added
    reasoning_summary_part.added reasoning_summary_part.done`;
  const streamed = `audio audio.transcript code_interpreter_call_code custom_tool_call_input function_call_arguments
    mcp_call_arguments output_text reasoning_summary_text reasoning_text refusal shell_call_command shell_call_output_content`;
  const hosted = "code_interpreter_call|file_search_call|image_generation_call|mcp_call|mcp_list_tools|web_search_call";
  assertKnown(
    unions.flatMap((name) => typesOf(found, name)),
    "openai_responses.rs",
    {
      byShape: new RegExp(
        `^(message|(${calls})(_output)?|tool_search_(call|output)|response\\.(${hosted})\\.(in_progress|searching|interpreting|generating|completed|failed))$`,
      ),
      passed: [
        ...words(`file_search_call web_search_call code_interpreter_call mcp_call mcp_list_tools reasoning_deadline
        current_time_reminder compaction_trigger`),
        ...words(progress).map((name) => `response.${name}`),
        ...words(streamed).flatMap((name) => [`response.${name}.delta`, `response.${name}.done`]),
      ],
    },
  );
});

test("every block and streamed field of OpenAI's Chat Completions is handled or passed through", () => {
  const found = declarations("openai/src/resources/chat/completions/completions.ts");
  const types = [...typesOf(found, "ChatCompletionContentPart"), ...typesOf(found, "ChatCompletionMessageToolCall")];
  assertKnown([...types, ...fieldsOf(found, "ChatCompletionChunk.Choice.Delta")], "openai_chat.rs", {
    passed: ["refusal", "audio"],
  });
});

test("every field of a Gemini part is handled or passed through", () => {
  assertKnown(fieldsOf(declarations("@google/genai/dist/genai.d.ts"), "Part"), "gemini.rs", {
    passed:
      words(`toolCall toolResponse executableCode codeExecutionResult audioTranscription mediaResolution mediaProcessing
      partMetadata videoMetadata speechMetadata documentMetadata spreadsheetMetadata audioMetadata imageMetadata`),
  });
});
