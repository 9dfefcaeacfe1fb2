"""The HTML report: findings become sections of plain data, and those are drawn on one page."""
