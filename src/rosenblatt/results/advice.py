"""What a verdict means for a run or a fit that ended with rows still wrong."""

from rosenblatt.core.language import say
from rosenblatt.core.messages import through_origin
from rosenblatt.core.sample import Status


def advice(status: Status, intercept: bool = True, rows: str = "", joint: bool = False) -> str:
    words = {"origin": through_origin(intercept), "rows": rows or say("these rows")}
    if status == "separable":
        return say(
            "A hyperplane{origin} does separate {rows} (proved), so more passes could help.",
            **words,
        )
    if status == "inseparable":
        return say(
            "No hyperplane{origin} separates {rows} (proved), so no number of passes gets all "
            "right.",
            **words,
        )
    command = (
        "rosenblatt check" + " --no-intercept" * (not intercept) + " --multiclass joint" * joint
    )
    return say(
        "To learn whether more passes could get every row right, run `{command}`.", command=command
    )
