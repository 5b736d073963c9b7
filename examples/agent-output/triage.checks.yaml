# A support agent reads a ticket and returns a triage decision with a draft reply.
checks:
  - id: queue-known
    why: A ticket sent to a queue that doesn't exist is never seen again.
    rule: {rule: enum, path: queue, values: [billing, bugs, account, security]}

  - id: urgent-has-reason
    why: Urgent tickets page someone, who needs to know why.
    rule:
      rule: when
      if: {path: priority, in: [urgent, high]}
      then: {rule: present, path: escalation_reason}

  - id: claims-cited
    why: Every claim in a reply must be traceable to a help article.
    rule: {rule: each_has, path: citations, fields: [article, quote], min: 1}

  - id: no-promises
    why: Only staff may promise money or dates.
    rule:
      rule: pattern_absent
      path: reply
      pattern: '(?i)\b(we guarantee|full refund|by tomorrow)\b'

  - id: tools-stay-local
    why: The agent's tool calls must not leave the sandbox.
    rule: {rule: hosts_local_only, path: tool_calls}

  - id: arguments-are-json
    why: The tool runner parses each call's arguments, and needs a ticket id in them.
    rule:
      rule: each
      path: tool_calls
      then:
        rule: json
        path: arguments
        then: {rule: present, path: ticket}
