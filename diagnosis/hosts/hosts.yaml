# How each host differs from the MCP Apps specification. profiles.py explains the keys.
# Every key that a host sets has an entry in its `sources`.

- id: claude
  name: Claude
  mime_types: ['text/html;profile=mcp-app', text/html+mcp]
  domain: hash
  size_limits: true
  restricts_frames: true
  desktop_launch: true
  extra_sources:
    script: ["'unsafe-eval'", 'blob:', 'data:', 'https://assets.claude.ai']
    connect: ['blob:', 'data:']
  base_uri_caveat: Claude's documentation lists it, but a public report shows a build that ignored it.
  embedded_fetch_caveat: Claude allowed this on 2026-10-04, but its builds of May 2026 blocked it.
  sandbox: allow-scripts allow-same-origin allow-forms
  user_agent: Claude-User
  sources:
    mime_types: Claude's shipped code
    domain: Claude's documentation; modelcontextprotocol/ext-apps#735
    size_limits: https://claude.com/docs/connectors/building/mcp-apps/troubleshooting; Claude's 5 MB banner
    restricts_frames: the build-mcp-app skill in anthropics/claude-plugins-official
    desktop_launch: anthropics/claude-ai-mcp#898; a reading of the app's code
    extra_sources: console messages in public bug reports; agentfront/frontmcp#455; a copy of the header of 2026-10-04
    base_uri_caveat: lobu-ai/lobu#2915
    embedded_fetch_caveat: anthropics/claude-ai-mcp#375
    sandbox: public bug reports, such as anthropics/claude-ai-mcp#31
    user_agent: Skybridge servers give the hashed domain only to this agent

- id: spec
  name: the specification
  size_limits: true
  exact_csp: true
  connects_from_page: true
  sandbox: allow-scripts allow-same-origin
  sources:
    size_limits: the specification sets none, so the strictest known host's apply
    connects_from_page: the example host basic-host in modelcontextprotocol/ext-apps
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
