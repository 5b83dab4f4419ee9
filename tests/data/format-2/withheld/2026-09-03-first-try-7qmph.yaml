1: |-
  Server transport closed unexpectedly, this is likely due to the process exiting early.
  Its last stderr:
  ModuleNotFoundError: No module named 'tides'
2: 'ModuleNotFoundError: No module named ''tides'''
