# How each host differs from the MCP Apps specification. hosts.py explains the keys.
# Every key that a host sets has an entry in its `sources`.

- id: claude
  name: Claude
  mime_types: ['text/html;profile=mcp-app', text/html+mcp]
  domain: hash
  size_limits: true
  restricts_frames: true
  script_sources: ["'unsafe-eval'", 'blob:', 'data:']
  sandbox: allow-scripts allow-same-origin allow-forms
  user_agent: Claude-User
  sources:
    mime_types: Claude's shipped code
    domain: Claude's documentation; modelcontextprotocol/ext-apps#735
    size_limits: https://claude.com/docs/connectors/building/mcp-apps/troubleshooting; Claude's 5 MB banner
    restricts_frames: the build-mcp-app skill in anthropics/claude-plugins-official
    script_sources: console messages in public bug reports
    sandbox: public bug reports, such as anthropics/claude-ai-mcp#31
    user_agent: Skybridge servers give the hashed domain only to this agent

- id: spec
  name: the specification
  size_limits: true
  exact_csp: true
  sandbox: allow-scripts allow-same-origin
  sources:
    size_limits: the specification sets none, so the strictest known host's apply
    exact_csp: MCP Apps specification (SEP-1865, 2026-01-26)
    sandbox: MCP Apps specification (SEP-1865, 2026-01-26)

- id: chatgpt
  name: ChatGPT
  link_keys: [ui.resourceUri, ui/resourceUri, openai/outputTemplate]
  mime_types: ['text/html;profile=mcp-app', text/html+skybridge]
  domain: origin
  openai_bridge: true
  sources:
    link_keys: OpenAI Apps SDK, as described at https://mcpui.dev/guide/apps-sdk
    mime_types: OpenAI Apps SDK, as described at https://mcpui.dev/guide/apps-sdk
    domain: OpenAI Apps SDK
    openai_bridge: OpenAI Apps SDK, as described at https://mcp-use.com/docs/typescript/server/apps-sdk-resources

- id: mcpjam
  name: MCPJam
  link_keys: [ui.resourceUri, ui/resourceUri, openai/outputTemplate]
  mime_types: ['text/html;profile=mcp-app', text/html+skybridge, text/html]
  strict_handshake: false
  openai_bridge: true
  sources:
    link_keys: MCPJam/inspector#1495
    mime_types: ACCEPTED_WIDGET_MIMETYPES in MCPJam/inspector
    strict_handshake: it showed the widgets of cloud-finops-mcp, whose handshake is broken
    openai_bridge: MCPJam/inspector#1495

- id: copilotkit
  name: CopilotKit
  starts_commands: false
  notes: [server-id-unpinned]
  sources:
    starts_commands: '@ag-ui/mcp-apps-middleware 0.1.3 has the server types http and sse'
    notes: https://docs.copilotkit.ai/built-in-agent/generative-ui/mcp-apps

- id: open-webui
  name: Open WebUI
  mime_types: []
  strict_handshake: false
  starts_commands: false
  meta_from_list_only: true
  has_storage: false
  sources:
    mime_types: &bridge mcp-app-bridge 0.6.0 in Classic298/open-webui-plugins
    strict_handshake: *bridge
    starts_commands: *bridge
    meta_from_list_only: *bridge
    has_storage: its frames lack allow-same-origin by default
