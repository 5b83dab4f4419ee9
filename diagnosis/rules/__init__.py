"""Every check, as a pure function from facts and a host to findings. There is one module for each subject."""
