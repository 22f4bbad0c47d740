"""Have waiting or held deposits moved to the archive, with no note."""

import argparse

from retenu.cli.retry import ask


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ids", nargs="+", metavar="ID", help="as the status command shows it")


def main(arguments: argparse.Namespace) -> int:
    return ask("dismiss", arguments.ids)
