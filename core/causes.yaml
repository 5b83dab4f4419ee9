# Every cause that the logs or the probe can name, in ladder order. docs/causes.md is generated from this.
# Severity is `error` unless stated. In a fix, a line of its own is meant to be pasted.
# `Cause` in findings.py explains the keys that steer diagnosis.
# `repo#N` is a GitHub issue or pull request.

- id: config-unreadable
  stage: server
  cleared_by: reply
  title: Claude cannot read its config
  explanation: >-
    With a byte order mark or invalid JSON in claude_desktop_config.json, Claude loads no local server.
  fix: >-
    Save the file as valid JSON in UTF-8 without a BOM, then quit and reopen Claude.
  sources: ['homeassistant-ai/ha-mcp#281']

- id: config-entry-invalid
  stage: server
  cleared_by: reply
  title: Claude skips an entry of its config
  explanation: >-
    An entry of claude_desktop_config.json needs a "command" that is a string. Claude skips one that has a
    "url" instead, and runs the rest.
  fix: >-
    Give the entry a "command". For a remote server, remove the entry and add its URL in Claude as a custom
    connector.
  sources: ['aaronsb/obsidian-mcp-plugin#124']

- id: config-shadowed
  stage: server
  severity: warning
  title: Claude reads another copy of its config
  explanation: >-
    The Store install of Claude reads the claude_desktop_config.json under LocalCache, while "Edit Config"
    opens the one in %APPDATA%.
  fix: |-
    Make your changes in this copy, then quit and reopen Claude:
    %LOCALAPPDATA%\Packages\FAMILY\LocalCache\Roaming\Claude\claude_desktop_config.json
  sources: ['anthropics/claude-code#26073']

- id: config-path-relative
  stage: server
  severity: warning
  title: An entry's arguments hold a relative path
  explanation: >-
    Claude does not start a server in your project's folder. Its working folder may be /, where the path
    leads nowhere.
  fix: Give each path in "args" as an absolute path, then quit and reopen Claude.
  sources: [MCP debugging guide]

- id: config-folder-protected
  stage: server
  severity: warning
  title: An entry runs a file from a folder that macOS protects
  explanation: >-
    macOS lets a program that Claude starts read Documents, Desktop and Downloads only with your permission.
    Without it the server fails with "Operation not permitted", although it works in a terminal.
  fix: >-
    Move it out of that folder, or give Claude access under Privacy & Security in System Settings. Then quit
    and reopen Claude.
  sources: ['Comfy-Org/comfy-mcp#72', 'hald/things-mcp#62']

- id: extension-unreadable
  stage: server
  severity: warning
  title: An extension's manifest cannot be read
  explanation: Its manifest.json does not say how to start a server.
  fix: Remove the extension in Claude's settings, and install it again.
  sources: [MCP Bundles specification]

- id: command-not-on-path
  stage: server
  effect: never-started
  cleared_by: reply
  title: The server's command is not on Claude's PATH
  explanation: >-
    Claude searches a shorter PATH than your shell does, so a command can work in a terminal and fail in
    Claude.
  fix: >-
    Give "command" as an absolute path in claude_desktop_config.json, then quit and reopen Claude.
  sources: ['imdinu/apple-mail-mcp#70']

- id: server-start-failed
  stage: server
  effect: never-started
  cleared_by: reply
  title: The server's command could not be started
  explanation: >-
    The program was not found or could not run. It may well work in a terminal, since Claude starts servers
    with a shorter PATH than your shell has.
  fix: |-
    Give "command" as an absolute path in claude_desktop_config.json, then quit and reopen Claude. This finds the path:
    renderjournal doctor
  variants:
    - when: {signature: built-in-node-failed}
      detail: Here it is Claude's built-in Node.js that did not start, so the server's own code never ran.
      fix: >-
        Quit and reopen Claude, then update or reinstall it. Or run the server on your own Node.js, from an
        entry of claude_desktop_config.json.
    - when: {signature: command-not-found, command: node}
      detail: The server's command was found, but it needs node, which is not on Claude's PATH.
      fix: |-
        Put the folder that `which node` prints on the entry's own PATH, then quit and reopen Claude:
        "env": {"PATH": "FOLDER:/usr/bin:/bin"}
    - when: {errno: EACCES}
      detail: It exists, but is a folder or may not be run.
      fix: >-
        Let "command" name the program itself, such as the absolute path of node or python, or make the file
        executable with chmod +x. Then quit and reopen Claude.
  sources: [published Claude Desktop logs, 'anthropics/claude-code#62617', 'imdinu/apple-mail-mcp#70', 'docker/mcp-servers#6']

- id: server-crashed
  stage: server
  effect: exited
  cleared_by: reply
  title: The server process exited
  explanation: It closed its connection unasked. What it last wrote to stderr usually says why.
  fix: Run the server's command in a terminal, fix the error that it prints, then quit and reopen Claude.
  sources: [published Claude Desktop logs]

- id: server-timeout
  stage: server
  effect: timed-out
  cleared_by: reply
  title: The server did not answer in time
  explanation: >-
    A request got no reply. Claude waits 60 seconds for the handshake, and 4 minutes for a tool. If the server's
    log has no tools/call for it, Claude never sent the call.
  fix: >-
    Answer the handshake before slow start-up work, install packages ahead of time instead of at launch,
    and see whether the server waits for a login or for input. Let a slow tool answer at once and finish later.
  sources: [published Claude Desktop logs]

- id: server-connect-failed
  stage: server
  vague: true
  effect: exited
  cleared_by: reply
  title: Claude could not connect to the server
  explanation: Claude shows this for any server that does not start or exits at once. The server's log says why.
  fix: |-
    Check the config, then read the logs:
    renderjournal doctor
    renderjournal scan
  sources: ['mims-harvard/ToolUniverse#36', 'modelcontextprotocol/mcpb#200']

- id: second-copy-failed
  stage: server
  severity: warning
  effect: second-copy
  cleared_by: clean-start
  title: Claude's second copy of the server failed
  explanation: >-
    Claude runs another copy of each local server for Cowork and Code sessions. Chat may still work.
  fix: >-
    Let two copies run at once, answer an unknown request such as server/discover with an error instead of
    exiting, and start within 30 seconds.
  sources: ['anthropics/claude-ai-mcp#898']

- id: unexplained-error
  stage: server
  severity: warning
  vague: true
  by_wording: true
  seldom_logged: true
  cleared_by: clean-start
  title: An error that renderjournal does not know
  explanation: >-
    The line is an error, and matches no known message. It may or may not be why the widget fails.
  fix: >-
    Read the error in the evidence, and search your server, your widget and their libraries for its wording.
  sources: [the line's own level]

- id: server-unreachable
  stage: server
  title: No MCP server answers at this URL
  explanation: The connection failed, or what answered does not speak MCP over streamable HTTP.
  fix: Check that the server is running, and that the URL has its scheme, port and path (often /mcp).
  sources: [MCP specification]

- id: tap-refused-client
  stage: server
  severity: warning
  title: The tap refused a request that may be your host's
  explanation: >-
    A tunnel makes the tap public, so it forwards only the MCP endpoint, the sign-in and the files that a view
    names, and keeps other sites' pages from the endpoint. A stranger's request is refused in the same way.
  fix: |-
    If the request was your host's or your sign-in's, start the tap again with the option that it printed:
    --forward PREFIX
    --allow-origin ORIGIN
  sources: [the tap, MCP specification]

- id: auth-required
  stage: server
  title: The server wants a login
  explanation: The server refused the probe's request. That is not a fault of the widget.
  fix: |-
    Sign in with your browser, or pass an access token, or probe your local build and name the connector's URL:
    renderjournal probe URL --login
    RENDERJOURNAL_TOKEN=TOKEN renderjournal probe URL
    renderjournal probe --connector-url URL -- COMMAND
  sources: [MCP specification]

- id: server-reply-invalid
  stage: server
  title: The server's reply is unusable
  explanation: It refused a request that every host makes, or its reply breaks the MCP schema or is far too large.
  fix: Fix the reply that the evidence names. A server built on an official MCP SDK gets the shapes right.
  sources: [MCP specification]

- id: server-list-endless
  stage: server
  title: The server's list does not end
  explanation: Every page carries a nextCursor, so a host that follows them never has the whole list.
  fix: Leave nextCursor out of the last page, and return the page after the cursor that the request names.
  sources: [MCP specification]

- id: transport-unsupported
  stage: server
  title: The host cannot start a local server
  explanation: This host reaches servers over HTTP only.
  fix: |-
    Serve it over streamable HTTP. To check a local build that is deployed that way, name its URL:
    renderjournal probe --host HOST --connector-url URL -- COMMAND
  sources: [the hosts' source code]

- id: stdout-not-json
  stage: server
  severity: warning
  cleared_by: clean-start
  title: The server prints text to stdout
  explanation: Over stdio, stdout is for JSON-RPC only. The connection often survives other text, but not always.
  fix: |-
    Log to stderr instead:
    console.error(...) in JavaScript, print(..., file=sys.stderr) in Python
  sources: [published Claude Desktop logs]

- id: session-expiry-status
  stage: server
  severity: warning
  title: An unknown session gets HTTP 400, not 404
  explanation: >-
    Only a 404 tells a client to start a new session. After each restart of the server, Claude keeps its old
    session id and every call fails.
  fix: Answer 404 when Mcp-Session-Id names no live session. Keep 400 for a request without that header.
  sources: [MCP specification]

- id: cors-missing
  stage: server
  severity: note
  title: The server does not allow cross-origin requests
  explanation: A host that connects from a web page needs an answer to its preflight. Claude does not.
  fix: |-
    For such a host, answer OPTIONS with these headers, and send them on every reply:
    Access-Control-Allow-Origin: HOST_ORIGIN
    Access-Control-Allow-Headers: content-type, authorization, mcp-session-id, mcp-protocol-version
    Access-Control-Expose-Headers: mcp-session-id
  sources: [Fetch standard]

- id: server-id-unpinned
  stage: server
  severity: note
  title: The host may know this server only by its URL
  explanation: >-
    Without a serverId, CopilotKit identifies a server by a hash of its settings, so saved widgets are lost
    when the URL changes. The probe cannot see whether you set one.
  fix: |-
    Pin the id in the middleware's mcpServers:
    {type: "http", url: "https://example.com/mcp", serverId: "my-server"}
  sources: [CopilotKit's documentation]

- id: call-not-dispatched
  stage: call
  severity: warning
  cleared_by: own-stage
  title: Claude never sent the call to the server
  explanation: >-
    The call passed Claude's approval gate while the server was up and logging, but no tools/call arrived.
    If Claude asked for approval, it may have been denied.
  fix: >-
    Send the prompt again, and wait until the call has finished streaming before you allow it. If it keeps
    happening, update or restart Claude, or try the tool without its outputSchema.
  sources: ['anthropics/claude-code#79986', 'anthropics/claude-code#80105', 'anthropics/claude-code#92014']

- id: output-schema-dialect
  stage: call
  seldom_logged: true
  title: Claude rejects the dialect of the tool's outputSchema
  explanation: >-
    The schema's $schema names a dialect that Claude does not support, such as draft-07.
  fix: |-
    Remove "$schema" from the outputSchema, or declare JSON Schema 2020-12:
    "$schema": "https://json-schema.org/draft/2020-12/schema"
  sources: ['sweetrb/apple-mail-mcp#147']

- id: call-failed
  stage: call
  cleared_by: own-stage
  title: The tool call ended in an error
  explanation: The server answered the call with an error, so there is no result for a widget to show.
  fix: |-
    Repeat the call outside Claude to read the whole error:
    renderjournal probe --server NAME --tool TOOL --args '{}'
  sources: [MCP specification]

- id: result-too-large
  stage: call
  title: The tool's result is too large
  explanation: Claude drops a result of more than about 150,000 characters, so the widget gets no data.
  fix: Return a summary or the first page, and let the widget fetch the rest through an app-only tool.
  sources: ['anthropics/claude-code#79007']

- id: result-invalid
  stage: call
  title: The tool's result breaks the MCP schema
  explanation: A client that validates results rejects this one, so the widget gets no data.
  fix: |-
    Return a result of this shape:
    {"content": [{"type": "text", "text": "A summary"}], "structuredContent": {"rows": []}}
  sources: [MCP specification]

- id: structured-content-invalid
  stage: call
  title: The result's structuredContent is rejected
  explanation: >-
    It must fit the tool's outputSchema, and before protocol 2026-07-28 it must be a JSON object.
  fix: |-
    Make it fit the outputSchema, and wrap a list, a string or a number in an object:
    "structuredContent": {"items": [1, 2, 3]}
  sources: [MCP specification]

- id: structured-content-missing
  stage: call
  severity: warning
  title: The result has no structuredContent
  explanation: Most widgets draw from structuredContent. One that parses the text content does not need it.
  fix: |-
    Return the widget's data beside the text:
    {"content": [{"type": "text", "text": "A summary"}], "structuredContent": {"rows": []}}
  sources: [MCP Apps specification (SEP-1865)]

- id: result-resource-link
  stage: call
  severity: warning
  title: The result holds a resource_link
  explanation: Claude has been reported to show no widget for a result with such a content block.
  fix: Drop the resource_link block from content, and pass its URI in structuredContent.
  sources: ['anthropics/claude-ai-mcp#753']

- id: view-link-missing
  stage: view
  title: The tool links no view
  explanation: >-
    A host shows a widget only for a tool whose metadata names one. If yours does, Claude probably holds an
    older tool list.
  fix: |-
    Add this to the tool, then choose "Refresh tools list" in Claude or add the connector again:
    "_meta": {"ui": {"resourceUri": "ui://my-app/view"}}
  sources: [MCP Apps specification (SEP-1865)]

- id: view-link-conditional
  stage: view
  severity: warning
  title: The view is linked only for clients that advertise MCP Apps
  explanation: At times claude.ai does not advertise the extension, and then it gets a tool without a view.
  fix: Set _meta.ui.resourceUri whatever the client's capabilities are. Hosts without apps ignore it.
  sources: [public bug reports]

- id: view-uri-invalid
  stage: view
  title: The view's URI is not a ui:// URI
  explanation: A view is a resource of the server itself, and hosts refuse every other scheme.
  fix: |-
    Register the HTML as a resource under a ui:// URI, and link that from the tool:
    "_meta": {"ui": {"resourceUri": "ui://my-app/view"}}
  sources: [MCP Apps specification (SEP-1865)]

- id: view-never-read
  stage: view
  severity: warning
  title: The host never read the view
  explanation: >-
    A tool that links a view was called, but the host did not ask for the view, and no widget reported.
  fix: >-
    Refresh the host's tool list or add the connector again, then repeat the test in a new chat.
  sources: [MCP Apps specification]

- id: view-stale
  stage: view
  severity: warning
  title: The host shows an older copy of the view
  explanation: >-
    The page that ran is not the one that the server serves now. Hosts cache a view by its URI.
  fix: >-
    Change the view's URI, or quit and reopen the host.
  sources: [public reports]

- id: resource-read-failed
  stage: view
  cleared_by: own-stage
  title: The view could not be read
  explanation: >-
    resources/read gave no page. Either nothing is registered under the URI that the tool links, or the
    handler throws, often because the built page is missing from the deployment.
  fix: >-
    Register the resource under exactly the URI in the tool's _meta.ui.resourceUri, return one content item,
    and ship the built HTML with the server.
  sources: [MCP Apps specification (SEP-1865)]

- id: mime-unsupported
  stage: view
  title: The host does not accept the view's MIME type
  explanation: Claude compares the type exactly, so text/html, text/html+skybridge and an added space all fail.
  fix: |-
    Set this on the resource and on the item that resources/read returns:
    "mimeType": "text/html;profile=mcp-app"
  sources: [MCP Apps specification (SEP-1865)]

- id: view-too-large
  stage: view
  title: The view is larger than 5 MB
  explanation: Claude refuses to load a larger page.
  fix: Move large scripts, fonts and images to an origin listed in _meta.ui.csp.resourceDomains, or minify them.
  sources: [Claude's shipped code]

- id: view-load-failed
  stage: view
  title: Claude could not load the view
  explanation: The message blames the 5 MB limit, but Claude also shows it for a wrong MIME type.
  fix: |-
    Check the MIME type first, and the size only then:
    "mimeType": "text/html;profile=mcp-app"
  sources: [public bug reports]

- id: domain-rejected
  stage: domain
  fixed_by_hash: true
  title: Claude rejected the view's ui.domain
  explanation: &domain-rule >-
    In Claude, a view's domain must be the first 32 hex digits of the SHA-256 of the connector's URL,
    exactly as entered in Claude, followed by .claudemcpcontent.com. Declaring none is fine.
  fix: &domain-fix |-
    Remove _meta.ui.domain from the view: it is optional. If the app needs a stable origin, this prints the value:
    renderjournal domain CONNECTOR_URL
  sources: ['gamedevpl/www.gamedev.pl#595', 'OptimNow/cloud-finops-skills#175', 'modelcontextprotocol/ext-apps#735']

- id: domain-format
  stage: domain
  fixed_by_hash: true
  title: The view's ui.domain is not in Claude's format
  explanation: *domain-rule
  fix: *domain-fix
  sources: ['alpic-ai/skybridge#395', 'Doist/todoist-mcp#432']

- id: domain-mismatch
  stage: domain
  fixed_by_hash: true
  title: The view's ui.domain is the hash of another URL
  explanation: *domain-rule
  fix: *domain-fix
  sources: ['alpic-ai/skybridge#630']

- id: domain-on-local
  stage: domain
  title: A local server declares a ui.domain
  explanation: >-
    Only a remote connector has a URL to hash. A server that Claude starts itself, also through mcp-remote,
    may declare no domain.
  fix: Remove _meta.ui.domain from the view, or declare it only when the server is reached over HTTP.
  sources: [kaiser-data/lineup]

- id: sandbox-unreachable
  stage: mount
  absorbs: [csp-blocked]
  title: Claude could not reach its widget sandbox
  explanation: >-
    Widgets run on a subdomain of claudemcpcontent.com. A company proxy, a DNS filter or a browser extension
    is blocking it, so no widget of any server can show.
  fix: |-
    Allow this in the proxy, DNS filter or content blocker, or try another network:
    *.claudemcpcontent.com
  sources: ['anthropics/claude-code#95499']

- id: host-state-lost
  stage: mount
  title: Claude lost its record of the server
  explanation: The fault is the host's, not the server's.
  fix: Reload Claude (Cmd+R or Ctrl+R) and send the prompt again.
  sources: ['anthropics/claude-ai-mcp#636']

- id: host-error
  stage: mount
  vague: true
  title: Claude reported a failure without a cause
  explanation: This banner covers many faults. Despite its words, the server is usually up.
  fix: |-
    Ask the server what is wrong with its view:
    renderjournal probe
  sources: [public bug reports]

- id: handshake-missing
  stage: handshake
  seldom_logged: true
  title: The widget never starts the handshake
  explanation: Claude keeps the frame hidden until the widget has sent ui/initialize and confirmed the answer.
  fix: |-
    Send ui/initialize, then ui/notifications/initialized. With @modelcontextprotocol/ext-apps that is:
    const app = new App({name: "my-app", version: "1.0.0"});
    app.ontoolresult = (result) => draw(result.structuredContent);
    await app.connect();
  sources: [Claude's documentation, 'anthropics/claude-ai-mcp#61']

- id: handshake-invalid
  stage: handshake
  seldom_logged: true
  title: The widget's ui/initialize is rejected
  explanation: >-
    The request needs appInfo, appCapabilities and protocolVersion. An example in the specification's prose
    says clientInfo, which hosts reject. A widget that waits for the answer then stays hidden.
  fix: |-
    Send these as the params of ui/initialize:
    {appInfo: {name: "my-app", version: "1.0.0"}, appCapabilities: {}, protocolVersion: "2026-01-26"}
  sources: ['modelcontextprotocol/ext-apps#634']

- id: handshake-incomplete
  stage: handshake
  seldom_logged: true
  title: The widget does not finish the handshake
  explanation: >-
    Claude shows the frame and sends the tool's input and result only after ui/notifications/initialized.
  fix: |-
    When the answer to ui/initialize arrives, and before any other message, send:
    window.parent.postMessage({jsonrpc: "2.0", method: "ui/notifications/initialized", params: {}}, "*");
  sources: ['anthropics/claude-ai-mcp#61']

- id: csp-on-tool
  stage: visible
  severity: warning
  title: The CSP is declared on the tool, where it is ignored
  explanation: Hosts read csp and permissions from the view's resource, so the origins stay blocked.
  fix: Move _meta.ui.csp and _meta.ui.permissions from the tool to the item that resources/read returns.
  sources: ['agentfront/frontmcp#455']

- id: csp-blocked
  stage: visible
  title: The widget loads from an origin that it does not declare
  explanation: >-
    The sandbox blocks every origin that the view's resource does not list. A blocked script or frame is an
    error. A blocked fetch, image or font is a warning, since widgets often survive those.
  fix: >-
    List the origin in the resource's _meta.ui.csp: under resourceDomains for scripts, styles, images, fonts
    and media, connectDomains for fetch and WebSocket, frameDomains for frames, baseUriDomains for <base>.
  sources: ['tldraw/tldraw#9441', 'anthropics/claude-ai-mcp#40']

- id: asset-unreachable
  stage: visible
  title: A file that the widget needs does not load
  explanation: >-
    The host gets the page alone and serves it from a sandbox origin, so a relative URL never reaches your
    server. An absolute URL must answer from the user's browser.
  fix: >-
    Inline the file into the page (with Vite, vite-plugin-singlefile), or load it from an absolute URL that
    answers and is listed in _meta.ui.csp.
  sources: [MCP Apps specification (SEP-1865)]

- id: tap-refused-load
  stage: visible
  absorbs: [handshake-missing, handshake-incomplete, script-error, zero-height]
  title: The tap refused something that the widget loads
  explanation: >-
    A tunnel makes the tap public, so it forwards only the MCP endpoint, the sign-in and the files that a view
    names. This is not a fault of the widget.
  fix: |-
    Start the tap again with the option that it printed:
    --forward PREFIX
  sources: [the tap]

- id: frame-domain-refused
  stage: visible
  title: Claude refused a site that the widget embeds
  explanation: Claude lets a connector frame only the sites that it allows for it, whatever frameDomains lists.
  fix: Draw the content in the widget itself, or open the site with ui/open-link.
  sources: [Claude's documentation]

- id: widget-unresponsive
  stage: visible
  title: The widget froze its page
  explanation: A script runs without end, floods the host with messages or crashed the page.
  fix: Look for a loop without an exit, or for a handler that triggers itself, in the code that ran last.
  sources: [the probe's browser]

- id: script-error
  stage: visible
  seldom_logged: true
  title: The widget throws an uncaught exception
  explanation: The code after it does not run, which often leaves the frame empty or on its loading text.
  fix: >-
    Fix the exception in the evidence. For a SyntaxError, check how the build inlines the script: a
    </script> in it, or a $& in the replacement of String.replace, breaks it. For a value that is undefined,
    compare the keys that the widget reads with those of the result.
  sources: [the probe's browser]

- id: zero-height
  stage: visible
  title: The widget shows nothing after the result
  explanation: Its frame has no height, or nothing in it can be seen.
  fix: |-
    Draw when the result arrives, and give the content a height of its own: height: 100%, 100vh and position: absolute give it none. The SDK's App reports the height by itself. Without it, send:
    window.parent.postMessage({jsonrpc: "2.0", method: "ui/notifications/size-changed", params: {height: document.documentElement.scrollHeight}}, "*");
  sources: [Claude's documentation]

- id: cors-blocked
  stage: visible
  seldom_logged: true
  title: The widget's API does not allow its origin
  explanation: >-
    The widget runs on an origin of its own, so the browser hides an API's reply unless the API allows that
    origin.
  fix: |-
    Send this header from the API, also in answer to OPTIONS:
    Access-Control-Allow-Origin: *
  sources: [Fetch standard]

- id: widget-tool-unknown
  stage: visible
  title: The widget calls a tool that it cannot reach
  explanation: >-
    A host refuses a widget's call to a tool that the server does not list, or whose visibility lacks app.
  fix: |-
    Correct the name in the widget, or list the tool and let the widget call it:
    "_meta": {"ui": {"visibility": ["model", "app"]}}
  sources: [MCP Apps specification]

- id: widget-request-failed
  stage: visible
  title: A request of the widget failed
  explanation: >-
    The widget asked its server or an API for data, and got an error.
  fix: >-
    Fix the server's error in the evidence, or the widget's request.
  sources: [MCP Apps specification]

- id: widget-call-refused
  stage: visible
  severity: warning
  title: The probe refused a call that the widget needs
  explanation: >-
    The tool is not marked read-only, so the probe did not call it, and cannot say what the widget would
    have drawn.
  fix: >-
    If the call is safe, allow it with --allow-tool NAME, or give the tool the annotation readOnlyHint.
  sources: [the probe's own rule]

- id: console-error
  stage: visible
  severity: warning
  seldom_logged: true
  title: The widget logged an error
  explanation: >-
    Its script wrote an error to the console. A widget that catches its errors often shows an error screen
    instead of its data.
  fix: >-
    Fix the error in the evidence.
  sources: [the browser's console]

- id: result-not-delivered
  stage: visible
  title: The result never reached the widget
  explanation: >-
    The handshake finished and the server answered, but the widget got no ui/notifications/tool-result.
  fix: >-
    Send the prompt again in a new chat. If it keeps happening, try a smaller result, and report it to the
    host's makers.
  sources: [MCP Apps specification]

- id: result-stripped
  stage: visible
  severity: warning
  title: The host removed structuredContent from the result
  explanation: >-
    The server sent structuredContent, and the widget got none. Some builds of Claude Desktop do that for
    local servers.
  fix: >-
    Also put the data in a text block as JSON and let the widget fall back on it, or let the widget fetch it
    with a tool call of its own.
  sources: ['modelcontextprotocol/ext-apps#696']

- id: frame-hidden
  stage: visible
  severity: warning
  title: The widget's frame was never in view
  explanation: >-
    The handshake finished, but the frame was never painted or on screen. You may have scrolled away or
    switched tabs.
  fix: >-
    Repeat the test with the reply in view. If the frame stays hidden, report a height with
    ui/notifications/size-changed.
  sources: ['anthropics/claude-ai-mcp#61']

- id: widget-unchanged
  stage: visible
  title: The widget does not react to the call
  explanation: >-
    Its picture is the same with the tool's input and result as without them. A spinner or a clock is not a
    change.
  fix: >-
    Draw when ui/notifications/tool-result arrives, and check that the widget reads the keys that the result
    has. Set the handler before you connect. The SDK silently catches what a handler throws; to see it, set
    app.onerror = console.error.
  sources: [MCP Apps specification]

- id: blank-picture
  stage: visible
  title: The widget's picture is blank
  explanation: >-
    The page has content, but every pixel has the same colour: text in the colour of its background, say, or
    a canvas that nothing draws on.
  fix: >-
    Look at the screenshot and the console. Set both the text colour and the background, for the light and
    the dark theme.
  sources: [the screenshot]

- id: error-screen
  stage: visible
  severity: note
  title: The widget shows what reads like an error message
  explanation: >-
    After the call it displays words such as "failed" or "undefined" and no value from the result, so the
    probe cannot say that it drew its data.
  fix: Read the message in the evidence. If it is what you want to see, name it with --expect-text.
  sources: [the screenshot]

- id: size-never-reported
  stage: visible
  severity: warning
  title: The widget is taller than its frame, and does not report that height
  explanation: >-
    Claude is reported to clip a widget that does not send ui/notifications/size-changed. One report
    disagrees.
  fix: |-
    Leave autoResize on in the SDK's App. Without the SDK, send this after each change:
    window.parent.postMessage({jsonrpc: "2.0", method: "ui/notifications/size-changed", params: {height: document.documentElement.scrollHeight}}, "*");
  sources: [public reports, 'anthropics/claude-ai-mcp#69']

- id: size-runaway
  stage: visible
  severity: warning
  title: The widget's frame grows without end
  explanation: >-
    Its content is as tall as its frame plus a margin. So each height that it reports makes it taller again,
    until the host's limit.
  fix: >-
    Remove height and min-height of 100vh or 100% from the outermost elements, or give them a height in pixels.
  sources: [the probe's browser]

- id: expectation-failed
  stage: visible
  title: The widget does not show what the check expects
  explanation: >-
    A text that the check expects, or a control that it clicks, is not among what the widget displays.
  fix: >-
    Compare the screenshot with the check, and correct the widget or the check.
  sources: [your own check]

- id: popup-blocked
  stage: visible
  severity: warning
  title: The widget opens links in a way that the sandbox blocks
  explanation: The widget can render, but target="_blank" and window.open do nothing in its sandbox.
  fix: |-
    Ask the host to open the link with the ui/open-link request:
    app.openLink({url: "https://example.com"})
  sources: ['anthropics/claude-ai-mcp#31']

- id: storage-blocked
  stage: visible
  severity: warning
  title: The widget uses storage that this host's sandbox denies
  explanation: In a frame without allow-same-origin, even reading localStorage throws an exception.
  fix: Wrap each use in try and catch, or turn on the host's same-origin setting for its frames.
  sources: [HTML standard]
