# How each host differs from the MCP Apps specification. profiles.py explains the keys.
# Every key that a host sets has an entry in its `sources`, which starts with a date: the source's own, or else
# the day on which we read it.

- id: claude
  name: Claude
  welcome:
    name: Claude
    version: 1.0.0
    platform: desktop
    capabilities: [openLinks, downloadFile, serverTools, serverResources, logging, sandbox, updateModelContext, message]
    display_modes: [inline, fullscreen]
    max_height: 5000
    has_styles: true
  notifications: [host-context-changed, tool-input-partial]
  csp:
    default-src: "'self'"
    script-src: "'self' 'unsafe-inline' 'unsafe-eval' blob: data: https://assets.claude.ai resourceDomains"
    style-src: "'self' 'unsafe-inline' resourceDomains"
    img-src: "'self' data: blob: resourceDomains"
    font-src: "'self' data: https://assets.claude.ai resourceDomains"
    media-src: "'self' blob: data: resourceDomains"
    connect-src: "'self' blob: data: connectDomains"
    worker-src: "'self' blob:"
    frame-src: "'self' blob: data:"
    base-uri: "'self'"
    object-src: "'none'"
    form-action: "'self'"
  secure_origins_only: true
  embedded_fetch_caveat: Claude allowed this on 2026-10-04, but its builds of May 2026 blocked it.
  sandbox: allow-scripts allow-same-origin allow-forms
  mime_types: ['text/html;profile=mcp-app', text/html+mcp]
  domain: hash
  size_limits: true
  call_seconds: 240
  eras: [2025, 2026]
  pings: true
  desktop_launch: true
  user_agent: Claude-User
  sources:
    welcome: 2026-07-22, a run of alpic-ai/mcp-app-conformance in claude.ai; its name from Claude Desktop on 2026-11-16
    notifications: 2026-07-22, that run; the host catalogue of MCPJam/inspector
    csp: 2026-10-04, a third party's copy of the header; anthropics/claude-ai-mcp#40 and #54; agentfront/frontmcp#455
    secure_origins_only: 2027-01-04, the host catalogue of MCPJam/inspector; shauntrennery/hashdo 0088879
    embedded_fetch_caveat: 2027-01-02, anthropics/claude-ai-mcp#375
    sandbox: 2026-07-22, that run. The copy of the header says that the frame's origin was opaque on 2026-10-04.
    mime_types: 2027-01-02, Claude's shipped code
    domain: 2027-01-02, Claude's documentation; modelcontextprotocol/ext-apps#735
    size_limits: 2027-01-02, https://claude.com/docs/connectors/building/mcp-apps/troubleshooting; Claude's 5 MB banner
    call_seconds: 2027-01-04, published logs. Code sessions wait only 60 s.
    eras: 2027-01-04, anthropics/claude-ai-mcp#1060 for claude.ai, and #1042 for iOS
    pings: 2027-01-04, modelcontextprotocol/ext-apps#671, which is one report
    desktop_launch: 2027-01-02, anthropics/claude-ai-mcp#898; a reading of the app's code
    user_agent: 2027-01-02, Skybridge servers give the hashed domain only to this agent

- id: spec
  name: the specification
  csp: &specified
    default-src: "'none'"
    script-src: "'self' 'unsafe-inline' resourceDomains"
    style-src: "'self' 'unsafe-inline' resourceDomains"
    img-src: "'self' data: resourceDomains"
    media-src: "'self' data: resourceDomains"
    font-src: "'self' resourceDomains"
    connect-src: connectDomains
    frame-src: frameDomains
    base-uri: "'self' baseUriDomains"
  sandbox: allow-scripts allow-same-origin
  size_limits: true
  eras: [2025, 2026]
  connects_from_page: true
  sources:
    csp: &specification 2026-01-26, the MCP Apps specification (SEP-1865)
    sandbox: *specification
    size_limits: 2026-01-26, the specification sets none, so the strictest known host's apply
    eras: 2026-07-28, the MCP specification
    connects_from_page: 2027-01-02, the example host basic-host in modelcontextprotocol/ext-apps

- id: chatgpt
  name: ChatGPT
  csp: *specified
  is_csp_assumed: true
  link_keys: [ui.resourceUri, ui/resourceUri, openai/outputTemplate]
  mime_types: ['text/html;profile=mcp-app', text/html+skybridge]
  takes_twin: true
  domain: origin
  openai_bridge: true
  sources:
    csp: *specification
    is_csp_assumed: 2027-01-04, it adds origins of its own, which are not listed here
    link_keys: &apps-sdk 2027-01-02, the OpenAI Apps SDK, as described at https://mcpui.dev/guide/apps-sdk
    mime_types: *apps-sdk
    takes_twin: *apps-sdk
    domain: 2027-01-02, the OpenAI Apps SDK
    openai_bridge: 2027-01-02, https://mcp-use.com/docs/typescript/server/apps-sdk-resources

- id: mcpjam
  name: MCPJam
  csp: *specified
  is_csp_assumed: true
  link_keys: [ui.resourceUri, ui/resourceUri, openai/outputTemplate]
  mime_types: ['text/html;profile=mcp-app', text/html+skybridge, text/html]
  takes_twin: true
  handshake: lenient
  openai_bridge: true
  sources:
    csp: *specification
    is_csp_assumed: 2027-01-04, its policy depends on its settings
    link_keys: &jam 2027-01-02, MCPJam/inspector#1495
    mime_types: &jam-types 2027-01-02, ACCEPTED_WIDGET_MIMETYPES in MCPJam/inspector
    takes_twin: *jam-types
    handshake: 2027-01-02, it showed the widgets of cloud-finops-mcp, whose handshake is broken
    openai_bridge: *jam

- id: copilotkit
  name: CopilotKit
  welcome:
    name: CopilotKit MCP Apps Host
    version: 1.0.0
    capabilities: [openLinks, logging, message]
    tells_layout: false
    tells_tool: false
    display_modes: []
  csp:
    default-src: "'self'"
    script-src: >-
      'self' 'wasm-unsafe-eval' 'unsafe-inline' 'unsafe-eval' blob: data: http://localhost:* https://localhost:*
      resourceDomains
    style-src: "* blob: data: 'unsafe-inline'"
    img-src: "* data: blob: 'unsafe-inline'"
    media-src: "* blob: data:"
    font-src: "* blob: data:"
    connect-src: "*"
    frame-src: "* blob: data: http://localhost:* https://localhost:*"
    base-uri: "'self'"
  sandbox: allow-scripts allow-forms
  grants_permissions: false
  first_height: 100
  mime_types: []
  takes_twin: true
  domain: ignored
  starts_commands: false
  notes: [server-id-unpinned]
  sources:
    welcome: &copilotkit 2027-01-04, CopilotKit 1.83.0, read and run
    csp: *copilotkit
    sandbox: *copilotkit
    grants_permissions: *copilotkit
    first_height: *copilotkit
    mime_types: *copilotkit
    takes_twin: *copilotkit
    domain: *copilotkit
    starts_commands: 2027-01-02, @ag-ui/mcp-apps-middleware 0.1.3 has the server types http and sse
    notes: 2027-01-02, https://docs.copilotkit.ai/built-in-agent/generative-ui/mcp-apps

- id: open-webui
  name: Open WebUI
  welcome:
    name: Open WebUI
    version: 0.11.4
    capabilities: [openLinks, message, logging, serverTools, serverResources, sandbox]
  csp: *specified
  sandbox: allow-scripts allow-forms allow-popups allow-downloads
  grants_permissions: false
  first_height: 150
  fits_page: true
  handshake: optional
  mime_types: []
  takes_twin: true
  breaks_on_quot: true
  domain: ignored
  starts_commands: false
  sources:
    welcome: &bridge 2027-01-04, the MCP App Bridge 1.0.0 in Classic298/open-webui-plugins, for Open WebUI 0.11.4
    csp: *bridge
    sandbox: *bridge
    grants_permissions: *bridge
    first_height: *bridge
    fits_page: *bridge
    handshake: *bridge
    mime_types: *bridge
    takes_twin: *bridge
    domain: *bridge
    breaks_on_quot: 2027-01-04, a report of a run of both
    starts_commands: *bridge
