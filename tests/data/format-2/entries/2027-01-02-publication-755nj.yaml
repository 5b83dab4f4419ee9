format: 2
id: 2027-01-02-publication-755nj
kind: publication
date: '2027-01-02'
written: '2027-01-02T19:20:05.579459Z'
publishes:
  entry: 2026-09-03-first-try-7qmph
  pieces:
    1: |-
      Server transport closed unexpectedly, this is likely due to the process exiting early.
      Its last stderr:
      ModuleNotFoundError: No module named 'tides'
