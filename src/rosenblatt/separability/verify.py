"""`verify`: check a certificate against the data, trusting nothing in it."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from rosenblatt.core.errors import DataError
from rosenblatt.core.files import Json, PathLike, is_path
from rosenblatt.core.labels import Label
from rosenblatt.core.matrix import Row
from rosenblatt.core.messages import counted, listed, log, plain, quoted, through_origin
from rosenblatt.core.sample import Block, Sample, Status
from rosenblatt.core.warnings import Warned, keeps_warnings
from rosenblatt.features.samples import read_sample, sides_of
from rosenblatt.io.options import OPTIONS, Reading
from rosenblatt.io.spelling import COMMON_MARKS, USUAL, MissingMarks
from rosenblatt.separability import verifier


@dataclass(frozen=True)
class Verification(Warned):
    """What `verification` returns."""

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
        """Whether the certificate holds."""
        return self.reason is None

    def __bool__(self) -> bool:
        return self.valid

    def to_dict(self) -> Json:
        """What `verify --json` prints."""
        names = "n_rows", "valid", "status", "intercept", "reason", "warnings"
        return {name: getattr(self, name) for name in names}

    def __str__(self) -> str:
        return self.reason or self.claim


MAX_CERTIFICATE = 2**28


def verify(
    certificate: object,
    X: object,
    y: object = None,
    *,
    positive: Label = None,
    drop_incomplete: bool | None = None,
    **reading: object,
) -> bool:
    """Whether the certificate, a dict or the path of a file, proves its verdict about this data.

    Without y, X is read with the options that the certificate records, unless you give others.
    `positive` requires that class to be the positive one.

    >>> from rosenblatt import check
    >>> X, y = [[1], [2]], [0, 1]
    >>> certificate = check(X, y).certificate
    >>> verify(certificate, X, y), verify(certificate, X, [1, 0])
    (True, False)
    """
    Reading.of(verify, reading)  # So that an unknown option is named as this function's.
    return verification(
        certificate, X, y, positive=positive, drop_incomplete=drop_incomplete, **reading
    ).valid


@keeps_warnings
def verification(
    certificate: object,
    X: object,
    y: object = None,
    *,
    positive: Label = None,
    drop_incomplete: bool | None = None,
    **reading: object,
) -> Verification:
    """Like `verify`, with what the certificate proves or why it fails."""
    if is_path(certificate) and (os.path.exists(certificate) or not isinstance(certificate, str)):
        certificate = _read_certificate(certificate)
    proof: Json = certificate if isinstance(certificate, dict) else {}
    options = _recorded(proof) if y is None else {}
    if options is None or (marks := _remembered(proof)) is None:
        return Verification(None, reason="The certificate fails: its reading options are damaged.")
    unusual = {} if marks == USUAL or "missing" not in proof else {"missing": list(marks.listed)}
    if stated := unusual | options:
        shown = listed([f"{name} = {value}" for name, value in stated.items()])
        log.info("The certificate reads the data with %s.", shown)
    recorded = options.pop("drop_incomplete", False)
    drop = recorded if drop_incomplete is None else drop_incomplete
    options |= Reading.of(verification, reading).to_dict()
    columns = proof["columns"] if isinstance(proof.get("columns"), list) else []
    sample = read_sample(X, y, Reading(**options, remembered=marks), drop, columns)
    chosen = None if positive is None else sample.label_text(sides_of(sample, positive).positive)

    if reason := _rejection(certificate, sample):
        if sample.origin.decimal and proof.get("numbers") == "exact":
            reason += " It was made from numbers in memory, which may differ from these decimals."
    elif chosen is not None and (
        _is_joint(proof) or proof.get("pairs") or proof["labels"]["positive"] != chosen
    ):
        reason = f"The certificate does not set {quoted(positive)} against the rest."
    if reason:
        return Verification(sample.n_rows, reason=reason)
    return Verification(
        sample.n_rows, proof["status"], None, _claim(proof, sample), proof["intercept"]
    )


def _rejection(certificate: object, sample: Sample) -> str | None:
    """Why the certificate fails, or None if it holds."""
    labels = list(map(sample.label_text, sample.classes))
    counts = dict(zip(labels, sample.counts, strict=True))

    def cited(rows: Iterable[int]) -> list[tuple[int, str, Row]]:
        return list(chain.from_iterable(sample.blocks.gather(_cited_rows, sorted(rows), labels)))

    try:
        verifier.require(len(counts) == len(labels), "two labels have the same text")
        for claim in verifier.read_claims(certificate, counts, sample.width, sample.names):
            if isinstance(claim, verifier.JointClaim) and claim.terms:
                verifier.check_contest(claim, cited({row for row, _, _ in claim.terms}))
            elif isinstance(claim, verifier.Claim) and claim.multipliers:
                verifier.check_meeting(claim, cited(claim.multipliers))
            else:
                for reason in sample.blocks.gather(_plane_fault, claim, labels):
                    verifier.require(reason is None, str(reason))
    except verifier.Rejected as reason:
        return f"The certificate fails: {reason}."
    return None


def _cited_rows(block: Block, numbers: list[int], labels: list[str]) -> list[tuple[int, str, Row]]:
    here = block.exact(block.among(np.array(numbers)))
    return [(number, labels[k], row) for number, k, row in here]


def _plane_fault(
    block: Block, claim: verifier.Claim | verifier.JointClaim, labels: list[str]
) -> str | None:
    covered = [isinstance(claim, verifier.JointClaim) or x in claim.labels for x in labels]
    rows = (
        (n, labels[k], x) for n, k, x in block.exact(np.flatnonzero(np.array(covered)[block.codes]))
    )
    try:
        if isinstance(claim, verifier.JointClaim):
            verifier.check_scores(claim, rows)
        else:
            verifier.check_plane(claim, rows)
    except verifier.Rejected as reason:
        return str(reason)
    return None


def _is_joint(proof: Json) -> bool:
    """Of one that holds."""
    return bool(proof["version"] == verifier.JOINT_VERSION)


def _claim(proof: Json, sample: Sample) -> str:
    status = proof["status"] + through_origin(proof["intercept"])
    if _is_joint(proof):
        claim = f"the rows are {status}, for one linear model with a score for each class"
    elif pairs := proof.get("pairs"):
        count = sum(pair["status"] == proof["status"] for pair in pairs)
        claim = f"of the {len(pairs)} pairs of classes, {count} proved {status}"
    else:
        claim = f"the rows are {status}, with {quoted(proof['labels']['positive'])} positive"
    size = f"{counted(sample.n_rows, 'row')} and {counted(sample.width, 'column')}"
    names = f": {listed(sample.names)}" if sample.names else ""
    lines = f"The certificate holds: {claim}.", f"It covers {size}{names}."
    return "\n".join([*lines, *sample.origin.caveats])


def _read_certificate(path: PathLike) -> Json:
    with open(path, "rb") as stream:  # A pipe has no size until it is read.
        text = stream.read(MAX_CERTIFICATE + 1)
    name = plain(path)
    if len(text) > MAX_CERTIFICATE:
        raise DataError(f"{name} is past the limit of {MAX_CERTIFICATE:,} bytes for a certificate")
    try:
        proof = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise DataError(f"{name} is damaged, or is not a certificate ({error})") from None
    if not isinstance(proof, dict):
        raise DataError(f"{name} is not a certificate")
    return proof


def _recorded(proof: Json) -> Json | None:
    """The reading options in a certificate. Those of a newer release are left to the verifier."""
    kinds = OPTIONS | {"drop_incomplete": bool}
    reading = proof.get("reading", {}) if proof.get("version") in verifier.VERSIONS else {}
    sound = isinstance(reading, dict) and all(type(v) is kinds.get(k) for k, v in reading.items())
    return dict(reading) if sound and _are_marks(reading.get("missing", [])) else None


def _remembered(proof: Json) -> MissingMarks | None:
    if "missing" not in proof or proof.get("version") not in verifier.VERSIONS:
        return MissingMarks(COMMON_MARKS)
    return MissingMarks(tuple(proof["missing"])) if _are_marks(proof["missing"]) else None


def _are_marks(marks: object) -> bool:
    return isinstance(marks, list) and all(isinstance(mark, str) for mark in marks)
