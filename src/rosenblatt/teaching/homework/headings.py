"""What the name of a column in an answer says that it holds."""

import re
from functools import lru_cache
from typing import Literal

from rosenblatt.teaching.homework.written import bare

Meaning = Literal[
    "weights",
    "bias",
    "alpha",
    "row",
    "rival",
    "counter",
    "score",
    "loss",
    "wrong",
    "label",
    "plane",
    "gradient",
]

STATE = frozenset[Meaning](["weights", "bias", "alpha"])

_WHEN = r"old|new|before|after|updated|next|current|prev(ious)?|更新[前后]的?|当前|[新旧]"
_DRESS = re.compile(rf"{_WHEN}|vector|向量|增广|augmented|hat|\([kt](\+1)?\)|_[kt](\+1)?$|[*'?]")
_INDEX = r"(\d+|\[.+\])?"
_NAMES: dict[Meaning, str] = {
    "weights": rf"(w|θ|ω|theta|weights?|coef|权[值重]?)+{_INDEX}|w,b|b,w",
    "bias": r"(b|bias|intercept|偏置项?|截距)+",
    "alpha": rf"(α|alphas?){_INDEX}|a\d+",
    "row": r"(chosen|selected|misclassified|wrong)?(row|point|sample|example|instance)(used|no\.?)?"
    r"|mistake|(选[取中择]的?|误分类?)?(点|样本点?|实例)",
    "rival": r"rival|对手|竞争类别?",
    "counter": r"[kt#]|no\.?|(step|update|iter|iteration|epoch|pass|round|visit)(no\.?|#|k)?"
    r"|(迭代|更新)(次数|序号)?k?|[轮次步]数|轮次?|步骤?|(检查)?序号",
    "score": r"y?(score|margin|activation)|lead|领先量?|(yi?\*?)?w[*.t]?xi?\+b|得分|函数间隔",
    "loss": r"loss|损失(函数)?",
    "wrong": r"misclassified|(rows)?wrong|mistakes|errors|update|correct"
    r"|误分类(点[数集]合?)?|所用样本|是否.*",
    "label": r"yi?|label|class|target|标签|类别",
    "plane": r"w\*?x\+b|(hyper)?plane|line|boundary|(分离)?超平面",
    "gradient": r"(grad(ient)?|∇|nabla|δ|delta|梯度)l?([wb]\d*)?l?|(dl/d|∂l/∂|d)[wb]\d*",
}


def key(name: str) -> str:
    return "".join(bare(name).split())


@lru_cache(2**12)
def meanings(name: str) -> frozenset[Meaning]:
    """A name may have several, as w·x + b is a score or a formula. The values then tell."""
    text = re.sub("[·×⋅]", "*", _DRESS.sub("", key(name)))
    text = re.sub(r"[()_^]", "", text)
    text = text[1:-1] if text.startswith("[") and text.endswith("]") else text
    found = {meaning for meaning, pattern in _NAMES.items() if re.fullmatch(pattern, text)}
    explained = re.fullmatch(r"(.+?) +\(.*\)", bare(name))  # As "w (bias first)"
    return meanings(explained[1]) if explained and not found else frozenset(found)


def index_in(name: str) -> int | None:
    found = re.search(r"(\d{1,6})[])]?$", key(name))
    return int(found[1]) if found else None
