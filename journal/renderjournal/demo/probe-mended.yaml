target: https://tides.example.com/
host: claude
stages:
  server: passed
  approval: unknown
  call: passed
  view: passed
  domain: passed
  mount: unknown
  handshake: passed
  visible: unknown
facts:
  'tool: link': ui://tides/chart
  'view: mimeType': text/html;profile=mcp-app
