"""Why a file has no `Program`."""

from mlirfuzz.errors import UserError


class Unreadable(UserError):
    """The IR has something that a `Program` cannot express. `op` is where, if it parsed at all."""

    def __init__(self, reason: str = "", op: str = "") -> None:
        super().__init__(reason, op)
        self.reason = reason
        self.op = op

    def __str__(self) -> str:
        return ": ".join(filter(None, [f"cannot read {self.op or 'the IR'}", self.reason]))

    def at(self, op: str) -> "Unreadable":
        """The same complaint about `op`, unless it already names an op nearer its cause."""
        return self if self.op else Unreadable(self.reason, op)
