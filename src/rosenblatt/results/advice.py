"""What a verdict means for a run or a fit that ended with rows still wrong."""

from rosenblatt.core.messages import through_origin
from rosenblatt.core.sample import Status


def advice(
    status: Status, intercept: bool = True, rows: str = "these rows", joint: bool = False
) -> str:
    plane = f"hyperplane{through_origin(intercept)}"
    if status == "separable":
        return f"A {plane} does separate {rows} (proved), so more passes could help."
    if status == "inseparable":
        return f"No {plane} separates {rows} (proved), so no number of passes gets all right."
    command = (
        "rosenblatt check" + " --no-intercept" * (not intercept) + " --multiclass joint" * joint
    )
    return f"To learn whether more passes could get every row right, run `{command}`."
