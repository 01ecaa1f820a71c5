"""Where a report goes: the terminal, the page, figures, and tables for a paper."""
