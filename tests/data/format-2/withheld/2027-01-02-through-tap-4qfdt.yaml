1: '{clientInfo: {name: "tides", version: "1.0.0"}, capabilities: {}, protocolVersion: "2026-01-26"}'
