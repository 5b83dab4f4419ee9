"""The probe marks its servers and its requests. It is no host, so a tap in its way stands aside."""

from typing import Final

PROBE_VARIABLE: Final = "RENDERJOURNAL_PROBE_ID"
PROBE_HEADER: Final = "x-renderjournal-probe"
