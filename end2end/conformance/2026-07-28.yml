# What the conformance suite is expected to fail on, and why. A listed entry that passes fails the run too.
server:
  # An optional capability that we do not declare.
  - completion-complete

  # These call sample tools with fixed names, such as test_simple_text. A product has only its own.
  - tools-call-simple-text
  - tools-call-image
  - tools-call-audio
  - tools-call-embedded-resource
  - tools-call-mixed-content
  - tools-call-error
  - tools-call-with-progress

  # Checks that need a sample tool: test_missing_capability, test_streaming_elicitation or test_logging_tool.
  - server-stateless:sep-2575-server-rejects-undeclared-capability
  - server-stateless:sep-2575-missing-capability-http-400
  - server-stateless:sep-2575-http-server-no-independent-requests-on-stream
  - server-stateless:sep-2575-server-no-log-without-loglevel

  # These change a list by calling a sample tool. In clients.spec.ts an administrator changes it, and the notice arrives.
  - server-stateless:sep-2575-server-sends-prompts-list-changed-on-subscription
  - server-stateless:sep-2575-server-sends-tools-list-changed-on-subscription

  # These need sample tools and prompts that answer `input_required`. None of ours does.
  - input-required-result-basic-elicitation
  - input-required-result-basic-sampling
  - input-required-result-basic-list-roots
  - input-required-result-request-state
  - input-required-result-multiple-input-requests
  - input-required-result-multi-round
  - input-required-result-missing-input-response
  - input-required-result-non-tool-request
  - input-required-result-result-type
  - input-required-result-tampered-state
  - input-required-result-capability-check
  - input-required-result-ignore-extra-params

  # These read sample resources under test://. Ours are read in clients.spec.ts.
  - resources-read-text
  - resources-read-binary
  - resources-templates-read

  # These get sample prompts with fixed names. Ours are an agent's quick prompts, which are text with no arguments.
  - prompts-get-simple
  - prompts-get-with-args
  - prompts-get-embedded-resource
  - prompts-get-with-image
