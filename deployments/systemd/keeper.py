"""Kept for systemd units that an earlier `retenu install` wrote: they start this module."""

import runpy

if __name__ == "__main__":
    runpy.run_module("retenu.install.acl_watcher", run_name="__main__")
