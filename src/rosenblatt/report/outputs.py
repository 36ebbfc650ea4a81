"""Every page and notebook card. A page is one file, under 2 MB, that works offline."""

from rosenblatt.report.pages.cards import run_card, verdict_card
from rosenblatt.report.pages.check import check_page
from rosenblatt.report.pages.trace import trace_page
from rosenblatt.report.pages.train import train_page

__all__ = ["check_page", "run_card", "trace_page", "train_page", "verdict_card"]
