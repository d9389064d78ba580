# The tokens in saved logs of Claude Code and Codex, for jq -n. The last usage of each message
# stands, and the last running total of each rollout.
reduce inputs as $record ({};
  if $record.type == "assistant" then
    $record.message.usage as $usage
    | .[$record.message.id] = [
        $usage.input_tokens + $usage.cache_creation_input_tokens + $usage.cache_read_input_tokens,
        $usage.output_tokens
      ]
  elif $record.payload.type == "token_count" then
    .[input_filename] = ($record.payload.info.total_token_usage | [.input_tokens, .output_tokens])
  else . end)
| {input: (map(.[0]) | add), output: (map(.[1]) | add)}
