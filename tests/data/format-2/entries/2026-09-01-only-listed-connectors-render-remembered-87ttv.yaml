format: 2
id: 2026-09-01-only-listed-connectors-render-remembered-87ttv
kind: hypothesis
date: '2026-09-01'
written: '2027-01-02T19:20:05.788683Z'
text: Only listed connectors render (remembered later)
