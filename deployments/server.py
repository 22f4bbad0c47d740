"""Kept for systemd units that an earlier `retenu install` wrote: they start this module."""

import runpy

if __name__ == "__main__":
    runpy.run_module("retenu.service.prefect_server", run_name="__main__")
