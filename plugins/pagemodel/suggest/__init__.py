"""Turns pointing into selectors, and finds a page's list, fields and pager unaided. It reads snapshots only."""
