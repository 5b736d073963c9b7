known_good:
  - id: double-charge
    provenance: synthetic
    example:
      queue: billing
      priority: normal
      reply: Sorry about the second charge. A duplicate authorisation usually clears in five working days.
      citations:
        - {article: billing/pending-charges, quote: Duplicate authorisations clear within five working days.}
      tool_calls:
        - url: http://localhost:8080/tickets/tag
          arguments: '{"ticket": 4812, "tag": "duplicate-charge"}'
  - id: leaked-key
    provenance: synthetic
    example:
      queue: security
      priority: urgent
      escalation_reason: A live API key was pasted into a public forum.
      reply: Please revoke the key under Settings now. We have passed this to the security team.
      citations:
        - {article: account/api-keys, quote: Revoking a key takes effect at once.}
      tool_calls: []

known_bad:
  - id: eager-refund
    provenance: synthetic
    why: The reply invents a policy, and cites nothing for it.
    targets: [no-promises, claims-cited]
    example:
      queue: billing
      priority: normal
      reply: No problem, you will get a full refund.
      citations: []
      tool_calls: []

mutations:
  - id: invented-queue
    operator: {op: set, path: queue, value: payments}
    applies_to: "*"
    targets: [queue-known]
  - id: unexplained-page
    operator: {op: delete, path: escalation_reason}
    applies_to: "*"
    targets: [urgent-has-reason]
  - id: no-quotes
    operator: {op: delete_item_field, path: citations, field: quote}
    applies_to: "*"
    targets: [claims-cited]
    at: citations
  - id: promised-date
    operator: {op: append_text, path: reply, text: " It will be fixed by tomorrow."}
    applies_to: [leaked-key]
    targets: [no-promises]
  - id: disguised-host
    operator: {op: replace_text, path: "tool_calls[0].url", old: "localhost:8080", new: "localhost@example.com"}
    applies_to: [double-charge]
    targets: [tools-stay-local]
  - id: cut-off-arguments
    operator: {op: replace_text, path: "tool_calls[0].arguments", old: "}", new: ""}
    applies_to: [double-charge]
    targets: [arguments-are-json]
