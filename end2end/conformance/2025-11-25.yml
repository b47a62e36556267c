# What the conformance suite is expected to fail on, and why. A listed entry that passes fails the run too.
server:
  # Optional capabilities that we do not declare: logging, completions and subscribing to one resource.
  - logging-set-level
  - tools-call-with-logging
  - completion-complete
  - resources-subscribe
  - resources-unsubscribe

  # These call sample tools with fixed names, such as test_simple_text. A product has only its own.
  - tools-call-simple-text
  - tools-call-image
  - tools-call-audio
  - tools-call-embedded-resource
  - tools-call-mixed-content
  - tools-call-error
  - tools-call-with-progress

  # These need sample tools that ask the client for something. None of ours does.
  - tools-call-sampling
  - tools-call-elicitation
  - elicitation-sep1034-defaults
  - elicitation-sep1330-enums

  # These read sample resources under test://. Ours are read in clients.spec.ts.
  - resources-read-text
  - resources-read-binary
  - resources-templates-read

  # These get sample prompts with fixed names. Ours are an agent's quick prompts, which are text with no arguments.
  - prompts-get-simple
  - prompts-get-with-args
  - prompts-get-embedded-resource
  - prompts-get-with-image
