"""What checking a certificate found."""

from dataclasses import dataclass, field

from rosenblatt.core.files import Json
from rosenblatt.core.sample import Status


@dataclass(frozen=True)
class Verification:
    n_rows: int | None
    """None if the certificate is too damaged to say how the data are read."""
    status: Status | None = None
    """The verdict that is proved, if the certificate holds."""
    reason: str | None = None
    """Why it fails, if it does."""
    claim: str = field(default="", repr=False)
    intercept: bool | None = None
    """False if the verdict is about hyperplanes through the origin."""

    @property
    def valid(self) -> bool:
        return self.reason is None

    def __bool__(self) -> bool:
        return self.valid

    def to_dict(self) -> Json:
        """What `verify --json` prints."""
        names = "n_rows", "valid", "status", "intercept", "reason"
        return {name: getattr(self, name) for name in names}

    def __str__(self) -> str:
        return self.reason or self.claim
