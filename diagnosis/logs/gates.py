"""Give each call the approval gate that Claude logged for it."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from math import inf

from ...core.events import Event
from ..names import ServerNames
from ..windows import APPROVAL, CALL_AT_GATE, NEAR, Near


def gate_key(gate: Event) -> Hashable:
    """Claude may log one gate several times."""
    tool_id = gate.fields.get("toolId")
    return str(tool_id) if tool_id else id(gate)


def asks_for_approval(gate: Event) -> bool:
    return gate.fields.get("approvalRequired") is True


def gates_by_server(
    calls: Sequence[Event], gates: Sequence[Event], names: ServerNames
) -> dict[int, Hashable]:
    """Return the key of each call's gate, by the call's `id()`. A remote call fits any server's."""
    groups: defaultdict[str | None, tuple[list[Event], list[Event]]] = defaultdict(lambda: ([], []))
    for side, events in enumerate((calls, gates)):
        for event in events:
            groups[event.server and names.resolve(event.server)][side].append(event)
    remote_calls, _ = groups.pop(None, ([], []))
    keys: dict[int, Hashable] = {}
    for own_calls, own_gates in groups.values():
        keys |= pair_gates(own_calls, own_gates)
    if remote_calls:
        taken = set(keys.values())
        keys |= pair_gates(remote_calls, [gate for gate in gates if gate_key(gate) not in taken])
    return keys


def pair_gates(calls: Sequence[Event], gates: Sequence[Event]) -> dict[int, Hashable]:
    """Return the key of each call's gate among these, by the call's `id()`."""
    keys: dict[int, Hashable] = {}
    if not (calls and gates):
        return keys
    taken: set[Hashable] = set()

    def waits_until(gate: Event) -> float:
        if gate_key(gate) in taken:
            return -inf
        return gate.seconds + (APPROVAL - CALL_AT_GATE.after if asks_for_approval(gate) else 0)

    near = Near(gates, CALL_AT_GATE, end=waits_until)
    for call in calls:
        if fitting := [gate for gate in near(call.seconds) if _is_same_tool(gate, call)]:
            key = keys[id(call)] = gate_key(fitting[0] if len(fitting) == 1 else _likeliest(fitting, call))
            taken.add(key)
    return keys


def _is_same_tool(gate: Event, call: Event) -> bool:
    if gate.tool and call.tool:
        return gate.tool == call.tool
    # Builds without payloads name no tool, so the server must do.
    return bool(gate.server and call.server)


def _likeliest(gates: list[Event], call: Event) -> Event:
    """Prompts are answered in order. Among other gates, one that has long waited yields to a later one."""
    earlier = [gate for gate in gates if gate.seconds <= call.seconds] or gates[:1]
    if all(map(asks_for_approval, earlier)):
        return earlier[0]
    return next((gate for gate in earlier if call.seconds - gate.seconds <= NEAR), earlier[-1])
