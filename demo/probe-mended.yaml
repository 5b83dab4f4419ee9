# A probe of server.py with --render, relabelled with the story's made-up URL.
target: https://tides.example.com/
host: claude
stages:
  server: passed
  approval: unknown
  call: passed
  view: passed
  domain: passed
  mount: passed
  handshake: passed
  visible: passed
facts:
  'browser: handshake': completed in the browser
  'result: characters': under 1,000
  'result: content types': text
  'result: isError': 'false'
  'result: structuredContent': an object
  'server: capabilities': prompts, resources, tools
  'server: name': tides 1.0.0
  'server: protocol': '2025-11-25'
  'server: tools': show_tides
  'server: tools with a view': '1'
  'server: transport': stdio
  'tool show_tides: view': ui://tides/chart
  'tools: _meta keys': ui
  'tools: link keys': ui.resourceUri
  'tools: outputSchema': declared
  'tools: readOnlyHint': none
  'tools: visibility': none
  'view ui://tides/chart: bytes': '1167'
  'view ui://tides/chart: content hash': cbde417375a1
  'views: csp': none
  'views: domain': none
  'views: handshake in the HTML': both messages are in the code
  'views: in resources/list': 'true'
  'views: mimeType': text/html;profile=mcp-app
  'views: permissions': none
  'views: prefersBorder': none
  'views: sent as': text
tool: show_tides
rendered: true
