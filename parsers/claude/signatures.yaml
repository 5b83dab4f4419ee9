# The messages of Claude that renderjournal knows. docs/signatures.md explains the keys.
# The first signature that matches a record wins, so the more exact one stands first.
#
# Every sample is a reconstruction: the attested words, with made-up names, URLs and numbers.
# `repo#N` is a GitHub issue or pull request.

# ---- The gate, and two kinds of record that may quote anything

- id: approval-gate
  contains: tool_approval_gate
  pattern: '(?:^|\[MCP\] )tool_approval_gate\b'
  kind: tool_approval_gate
  source: anthropics/claude-code#80010
  matches:
    - '[MCP] tool_approval_gate {"toolId":"toolu_01","toolName":"Reports:show","approvalRequired":false}'
    - '[MCP] tool_approval_gate {"toolId":"toolu_01","toolName":"bash_to'
  rejects: ['searching the logs for tool_approval_gate']

- id: widget-log
  contains: '[MCP App: '
  pattern: '\[MCP App: (?:mcp__(?P<server>[^\]]+?)__(?P<tool>[^\]]+))?'
  kind: widget_log
  source: one public report
  matches: ['[MCP App: mcp__reports__show][info] payload withheld (42 chars)']

- id: query-noise
  contains: '[REACT_QUERY_CLIENT]'
  kind: noise
  source: published logs
  matches: ['[REACT_QUERY_CLIENT] QueryClient error: {"name":"TypeError","message":"Failed to fetch"}']

# ---- The mount, and ui.domain

- id: runtime-activation
  contains: '[MCP Apps] oncalltool handler replaced'
  fixed:
    - '[MCP Apps] oncalltool handler replaced. Previous handler will no longer be called.'
  kind: runtime_activation
  source: anthropics/claude-code#80012
  matches: ['[MCP Apps] oncalltool handler replaced. Previous handler will no longer be called.']
  rejects: ['[MCP Apps] onmessage handler replaced.']

- id: domain-on-local
  contains: ui.domain cannot be used with local connectors
  fixed:
    - '[mcp-ext-apps-host]'
    - 'Stable sandbox origins require a remote connector with a verified URL.'
  kind: ui_domain_failure
  cause: domain-on-local
  source: kaiser-data/lineup
  matches:
    - ui.domain cannot be used with local connectors. Stable sandbox origins require a remote connector with a verified URL.

- id: domain-format
  contains: Invalid ui.domain format
  pattern: 'Invalid ui\.domain format(?:: expected \\?"[^"]*", got \\?"(?P<declared>[^"\\]*))?'
  fixed:
    - '[mcp-ext-apps-host]'
    - 'expected "{hash}.claudemcpcontent.com", got'
    - 'Compute using:'
  kind: ui_domain_failure
  cause: domain-format
  source: alpic-ai/skybridge#395, Doist/todoist-mcp#432
  matches: ['Invalid ui.domain format: expected "{hash}.claudemcpcontent.com", got "https://example.com".']

- id: domain-mismatch
  contains: ui.domain mismatch
  fixed:
    - '[mcp-ext-apps-host]'
    - 'for connector'
  kind: ui_domain_failure
  cause: domain-mismatch
  wording: fragment
  source: alpic-ai/skybridge#630
  matches: [ui.domain mismatch]

- id: domain-rejected
  contains: ui.domain validation failed
  fixed:
    - '[mcp-ext-apps-host]'
    - 'for connector'
  kind: ui_domain_failure
  cause: domain-rejected
  wording: fragment
  source: gamedevpl/www.gamedev.pl#595, OptimNow/cloud-finops-skills#175
  matches:
    - '[mcp-ext-apps-host] ui.domain validation failed for connector "https://example.com/mcp"'
    - ui.domain validation failed for connector "https://example.com/"

# ---- Other messages of the page

- id: csp-on-tool
  contains: declares _meta.ui.csp/permissions
  pattern: "(?:Tool '(?P<tool>[^']*)' )?declares _meta"
  fixed:
    - '[mcp-ext-apps-host]'
    - 'Tool'
    - 'which is ignored.'
  cause: csp-on-tool
  source: agentfront/frontmcp#455
  matches: ["[mcp-ext-apps-host] Tool 'show' declares _meta.ui.csp/permissions, which is ignored."]

- id: frame-domain-refused
  contains:
    - was opened without the sites its resource declares
    - Not among the sites that Claude allows this connector to show
  cause: frame-domain-refused
  wording: fragment
  source: Claude's documentation
  matches:
    - was opened without the sites its resource declares
    - Not among the sites that Claude allows this connector to show

- id: mime-unsupported
  contains: Unsupported UI resource content format
  pattern: 'content format(?:.{0,300}?"mimeType": ?"(?P<mime>[^"]*)")?'
  cause: mime-unsupported
  source: public reports
  matches: [Unsupported UI resource content format]

- id: view-too-large
  contains: UiResourceTooLargeError
  cause: view-too-large
  wording: bundle
  source: Claude's shipped code
  matches: [UiResourceTooLargeError]

- id: view-load-failed
  contains: 'Failed to load MCP App: the resource may exceed'
  fixed:
    - 'the 5 MB size limit.'
  cause: view-load-failed
  source: public reports
  matches: ['Failed to load MCP App: the resource may exceed the 5 MB size limit.']

- id: view-link-missing
  contains: [has no UI resource, NoUiResourceError]
  pattern: 'Tool (?P<tool>\S+) has no UI resource|NoUiResourceError(?!: Tool \S+ has no UI resource)'
  fixed:
    - 'Tool'
    - '(no ui/resourceUri in tool._meta)'
  cause: view-link-missing
  source: public reports; Claude's shipped code
  matches: [Tool show has no UI resource (no ui/resourceUri in tool._meta), NoUiResourceError]

- id: view-uri-invalid
  contains: 'Invalid UI resource URI:'
  pattern: 'resource URI:(?: (?P<uri>[^\s"]+))?'
  cause: view-uri-invalid
  wording: bundle
  source: Claude's shipped code
  matches: ['Invalid UI resource URI: https://example.com/view']

- id: view-not-found
  contains: 'UI resource not found:'
  pattern: 'not found:(?: (?P<uri>[^\s"]+))?'
  cause: resource-read-failed
  wording: bundle
  source: Claude's shipped code
  matches: ['UI resource not found: ui://reports/view']

- id: result-too-large
  contains: exceeds maximum allowed tokens
  pattern: 'result \((?P<characters>[\d,. ]+) characters\) exceeds maximum allowed tokens'
  cause: result-too-large
  source: anthropics/claude-code#79007
  matches: ['result (183,422 characters) exceeds maximum allowed tokens']
  rejects: ['File content (30000 tokens) exceeds maximum allowed tokens']

- id: handshake-invalid
  contains: appInfo
  pattern: '(?s)invalid_type.{0,300}?params\W{1,30}appInfo|params\W{1,30}appInfo.{0,300}?invalid_type'
  cause: handshake-invalid
  wording: inferred
  source: modelcontextprotocol/ext-apps#634
  matches: ['params.appInfo: invalid_type', '{"code":"invalid_type","path":["params","appInfo"]}']
  rejects: ['params.appInfo is {"name":"reports"}']

- id: handshake-timeout
  contains: [did not send ui/notifications/initialized, McpAppGuestInitializeTimeoutError]
  cause: handshake-incomplete
  wording: bundle
  source: anthropics/claude-ai-mcp#61
  matches:
    - MCP app did not send ui/notifications/initialized within 10000 ms
    - McpAppGuestInitializeTimeoutError

- id: handshake-race
  contains: before ui/notifications/initialized
  pattern: "AppBridge received '(?P<method>[^']*)' before"
  cause: handshake-incomplete
  severity: warning
  wording: bundle
  source: the @modelcontextprotocol/ext-apps SDK
  matches: ["[ext-apps] AppBridge received 'tools/call' before ui/notifications/initialized."]

- id: sandbox-unreachable
  contains: [Failed to set up MCP app for, McpAppSandboxSetupError]
  pattern: 'MCP app for(?: \\?"(?P<connector>[^"\\]+))?|McpAppSandboxSetupError(?!: Failed to set up)'
  cause: sandbox-unreachable
  source: anthropics/claude-code#95499
  matches:
    - Failed to set up MCP app for "Reports". Check that claudemcpcontent.com is not blocked by your network or browser.
    - Failed to set up MCP app for "Reports". Check that *.claudemcpcontent.com is not blocked by your network or browser.
    - McpAppSandboxSetupError

- id: popup-blocked
  contains: "'allow-popups' permission is not set"
  cause: popup-blocked
  source: anthropics/claude-ai-mcp#31
  matches:
    - Blocked opening 'https://example.com/' in a new window because the request was made in a sandboxed frame whose 'allow-popups' permission is not set.
  rejects:
    - Blocked script execution in 'about:srcdoc' because the document's frame is sandboxed and the 'allow-scripts' permission is not set.

- id: host-state-lost
  contains: Client server capabilities not available
  cause: host-state-lost
  source: anthropics/claude-ai-mcp#636
  matches: [Client server capabilities not available]

# ---- Noise. It stands here to overrule the looser signatures below, and none above.

- id: page-noise
  contains:
    - Unrecognized Content-Security-Policy directive
    - Error with Permissions-Policy header
    - Electron Security Warning
    - An iframe which has both allow-scripts and allow-same-origin
    - Blocked script execution in
    - Ignoring message from unknown source
    - ResizeObserver loop
    - '[Report Only]'
    - policy is report-only
    - This tool call rendered an interactive widget
  kind: noise
  source: published logs
  matches:
    - Unrecognized Content-Security-Policy directive 'webrtc'.
    - ResizeObserver loop completed with undelivered notifications.

# ---- Words that the page also uses for other things. They count only near an attempt.

- id: csp-violation
  contains: violates the following Content
  pattern: >-
    (?P<action>Loading (?:the |a )?[a-z -]{1,30}|Connecting to|Framing|Creating a worker from|Setting the document's base URI to|Refused to [A-Za-z' -]{1,40}?)
    '(?P<url>[^'\s]+)' (?:because it )?violates the following Content[ -]Security[ -]Policy directive(?::
    \\?"(?P<directive>[a-z-]+))?
  fixed:
    - 'Loading the script'
    - 'Loading the stylesheet'
    - 'Loading the font'
    - 'Loading the image'
    - 'Connecting to'
    - 'Framing'
    - 'Refused to load'
    - 'Refused to connect to'
    - 'because it'
    - 'violates the following Content Security Policy directive'
  kind: csp_violation
  cause: csp-blocked
  source: tldraw/tldraw#9441, anthropics/claude-ai-mcp#40
  matches:
    - >-
      Loading the script 'https://cdn.example.org/lib.js' violates the following Content Security Policy directive: "script-src 'self'".
    - >-
      Connecting to 'wss://live.example.org/' violates the following Content-Security-Policy directive: "connect-src 'none'".
    - >-
      Framing 'https://video.example.org/' violates the following Content Security Policy directive: "frame-src 'none'".
    - >-
      Setting the document's base URI to 'https://example.org/' violates the following Content Security Policy directive: "base-uri 'self'".
    - >-
      Refused to load the font 'https://fonts.example.org/a.woff2' because it violates the following Content Security Policy directive: "font-src 'self'".
  rejects:
    - >-
      Executing inline script violates the following Content Security Policy directive: "script-src 'self'".

- id: csp-fetch-refused
  contains: Fetch API cannot load
  pattern: '(?P<action>Fetch) API cannot load (?P<url>\S+?)\.? Refused to connect'
  fixed:
    - 'Refused to connect because it violates the document''s Content Security Policy.'
  kind: csp_violation
  cause: csp-blocked
  source: tldraw/tldraw#9441
  matches:
    - Fetch API cannot load https://api.example.org/rows. Refused to connect because it violates the document's Content Security Policy.
  rejects: ['Fetch API cannot load file:///a. URL scheme "file" is not supported.']

- id: host-unable-to-reach
  contains: 'Unable to reach '
  pattern: 'Unable to reach (?P<connector>[^\n]{1,120})'
  kind: host_banner
  cause: host-error
  source: public reports
  matches: [Unable to reach Reports]

- id: host-display-problem
  contains: [There was a problem displaying content from, Failed to fetch app content]
  pattern: 'content from(?: (?P<connector>[^\n]{1,120}))?|Failed to fetch app content'
  kind: host_banner
  cause: host-error
  source: public reports
  matches: [There was a problem displaying content from Reports., Failed to fetch app content]
  rejects: ['TypeError: Failed to fetch']

- id: unrecognised
  contains: ['[mcp-ext-apps-host]', '[MCP Apps]', '[ext-apps]']
  kind: unrecognised
  wording: inferred
  source: the prefixes of the messages above
  matches: ['[mcp-ext-apps-host] (any other text)']

# ---- The life of a local server

- id: server-initializing
  log: mcp
  contains: Initializing server...
  pattern: '^Initializing server'
  kind: server_start
  source: published logs
  matches: ['Initializing server... { metadata: undefined }']

- id: server-connecting-2024
  log: mcp
  contains: Attempting to connect to MCP server
  pattern: '^Attempting to connect to MCP server (?P<server>.+?)\.\.\.'
  kind: server_start
  source: modelcontextprotocol/servers#106
  matches: [Attempting to connect to MCP server sqlite...]

- id: server-normal-life
  log: mcp
  contains:
    - Server started and connected successfully
    - Connected to MCP server
    - (intentional shutdown)
    - Client transport closed
    - Couldn't start for Cowork and Code sessions
    - not found in installed extensions
  kind: noise
  source: published logs
  matches:
    - Server started and connected successfully
    - Connected to MCP server sqlite!
    - Server transport closed (intentional shutdown)
    - Couldn't start for Cowork and Code sessions.
    - Extension reports not found in installed extensions

- id: server-shutdown
  log: mcp
  contains: Shutting down server...
  pattern: '^Shutting down server'
  kind: server_stop
  source: published logs
  matches: [Shutting down server...]

- id: stdout-not-json
  log: mcp
  contains: is not valid JSON
  fixed:
    - 'Unexpected token'
  kind: server_failure
  cause: stdout-not-json
  source: published logs
  matches: ["Unexpected token 'S', \"Server sta\"... is not valid JSON"]

- id: server-not-found
  log: mcp
  contains: ENOENT
  pattern: 'spawn (?P<command>[^\n]{1,300}?) ENOENT'
  fixed:
    - 'spawn'
  kind: server_failure
  cause: server-start-failed
  source: published logs
  matches: [spawn python ENOENT]
  rejects: ["ENOENT: no such file or directory, stat 'notes.md'"]

- id: server-crashed
  log: mcp
  contains: [transport closed unexpectedly, Server disconnected.]
  pattern: '^Server (?:transport closed unexpectedly|disconnected\.)'
  fixed:
    - 'Server transport closed unexpectedly, this is likely due to the process exiting early.'
  kind: server_failure
  cause: server-crashed
  source: published logs
  matches:
    - Server transport closed unexpectedly, this is likely due to the process exiting early.
    - Server disconnected.
  rejects: [Server transport closed]

- id: server-timeout
  log: traffic
  contains: 'MCP error -32001'
  pattern: '^\{(?:"jsonrpc":"2.0",)?"method":"notifications/cancelled"(?:.{0,100}?"requestId":"?(?P<request_id>[^",}]+))?'
  kind: server_failure
  cause: server-timeout
  source: published logs
  matches:
    - '{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":0,"reason":"McpError: MCP error -32001: Request timed out"}}'
  rejects:
    - '{"method":"prompts/get","params":{"name":"MCP error -32001: Request timed out"},"jsonrpc":"2.0","id":4}'

- id: request-cancelled
  log: traffic
  contains: notifications/cancelled
  pattern: '^method="notifications/cancelled"'
  kind: request_cancelled
  wording: inferred
  source: the form of other notifications in builds that log no payloads
  matches: ['method="notifications/cancelled" params']

# ---- The life of the app

- id: app-start
  log: main
  contains: 'Starting app {'
  pattern: "^Starting app \\{(?:\\s+appVersion: '(?P<version>[^']+)')?"
  fixed:
    - 'appVersion:'
  kind: app_start
  source: published logs
  matches: ["Starting app {\n  appVersion: '1.7196.1',"]

- id: app-second-instance
  log: main
  contains: Not main instance
  kind: app_second_instance
  source: published logs
  matches: [Not main instance]

- id: server-launch
  log: main
  contains: 'Launching MCP Server: '
  pattern: '^Launching MCP Server: (?P<server>[^\n]*\S)'
  kind: server_launch
  source: published logs
  matches: ['Launching MCP Server: reports']

- id: remote-call
  log: main
  contains: 'Making remote MCP tool call'
  pattern: '^(?:\[[^\]\n]+\] )*Making remote MCP tool call(?:: (?P<tool>[^\s,]+))?'
  kind: tool_call
  source: public reports
  matches: ['Making remote MCP tool call: show_report']

- id: remote-reply
  log: main
  contains: Remote tool call succeeded
  pattern: '^(?:\[[^\]\n]+\] )*Remote tool call succeeded'
  kind: tool_result
  source: public reports
  matches: [Remote tool call succeeded]
