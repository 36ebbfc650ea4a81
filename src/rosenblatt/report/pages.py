"""Every page and notebook card. A page is one file, under 2 MB, that works offline."""

from rosenblatt.report.cards import run_card, verdict_card
from rosenblatt.report.check_html import check_page
from rosenblatt.report.trace_html import trace_page
from rosenblatt.report.train_html import train_page

__all__ = ["check_page", "run_card", "trace_page", "train_page", "verdict_card"]
