"""Kept for systemd units that an earlier `retenu install` wrote: they start this module."""

import runpy

if __name__ == "__main__":
    runpy.run_module("retenu.owner.web_page", run_name="__main__")
